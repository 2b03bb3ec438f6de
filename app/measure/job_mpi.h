/* The part of the job that talks to MPI. It also defines job.h's collective calls. */
#ifndef APP_MEASURE_JOB_MPI_H
#define APP_MEASURE_JOB_MPI_H

#include "measure/job.h"

/* Starts MPI, makes the communicator, and takes the ranks from it if it connects this process to
 * others. */
void job_mpi_start(job *self);

/* For connected ranks alone. */
void job_mpi_broadcast(void *data, int bytes, int root);

#endif
