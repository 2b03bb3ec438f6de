/* The parts of libheadroom_mpi. */
#ifndef LIB_MPI_COMM_MPI_H
#define LIB_MPI_COMM_MPI_H

#include "core/comm.h"

#include <mpi.h>

typedef struct hr_mpi_comm {
    hr_comm comm;
    MPI_Comm own, node;        /* `node` is null until it is needed, and so are the groups */
    MPI_Group all, neighbours; /* of `own` and `node` */
} hr_mpi_comm;

/* Turns an MPI code into a status and a message. */
hr_status hr_mpi_check(int code);

/* In node.c. */
hr_status hr_mpi_find_node(hr_comm *comm);
void hr_mpi_forget_node(hr_mpi_comm *comm);
bool hr_mpi_on_node(const hr_comm *comm, int32_t rank);
hr_status hr_mpi_window_open(hr_comm *comm, int64_t bytes, hr_window **window);
char *hr_mpi_window_part(const hr_comm *comm, hr_window *window, int32_t rank);
void hr_mpi_window_close(hr_window *window);

/* In gpu_aware.c. */
const char *hr_mpi_doubt_of_gpu_memory(void);

#endif
