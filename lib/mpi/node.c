/* The ranks of one node, and the memory that they share. */
#include "mpi/comm_mpi.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct hr_window {
    MPI_Win handle;
};

hr_status hr_mpi_find_node(hr_comm *comm) {
    hr_mpi_comm *mpi = (hr_mpi_comm *)comm;
    if (mpi->node != MPI_COMM_NULL)
        return HR_OK;
    const int code =
        MPI_Comm_split_type(mpi->own, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &mpi->node);
    if (code == MPI_SUCCESS) {
        MPI_Comm_set_errhandler(mpi->node, MPI_ERRORS_RETURN);
        MPI_Comm_group(mpi->own, &mpi->all);
        MPI_Comm_group(mpi->node, &mpi->neighbours);
    }
    return hr_mpi_check(code);
}

void hr_mpi_forget_node(hr_mpi_comm *comm) {
    if (comm->node == MPI_COMM_NULL)
        return;
    MPI_Group_free(&comm->all);
    MPI_Group_free(&comm->neighbours);
    MPI_Comm_free(&comm->node);
}

static int node_rank(const hr_comm *comm, int rank) {
    const hr_mpi_comm *mpi = (const hr_mpi_comm *)comm;
    int found = MPI_UNDEFINED;
    MPI_Group_translate_ranks(mpi->all, 1, &rank, mpi->neighbours, &found);
    return found;
}

bool hr_mpi_on_node(const hr_comm *comm, int32_t rank) {
    return node_rank(comm, rank) != MPI_UNDEFINED;
}

/* An MPI that finds /dev/shm too small may hang, or die at the first touch. Containers have 64 MB.
 * The margin is for MPI's own use of it. */
static bool node_has_room(MPI_Comm node, int64_t bytes, bool ready) {
    int64_t total = 0;
    struct statvfs space;
    MPI_Allreduce(&bytes, &total, 1, MPI_INT64_T, MPI_SUM, node);
    const int own = ready && (statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0 ||
                              (uint64_t)total <= space.f_bavail * space.f_frsize / 4 * 3);
    int all = 0;
    MPI_Allreduce(&own, &all, 1, MPI_INT, MPI_MIN, node);
    return all;
}

hr_status hr_mpi_window_open(hr_comm *comm, int64_t bytes, hr_window **window) {
    MPI_Comm node = ((hr_mpi_comm *)comm)->node;
    const MPI_Aint padded = (MPI_Aint)bytes + sysconf(_SC_PAGESIZE);
    hr_window *made = malloc(sizeof *made);
    if (!node_has_room(node, padded, made != NULL) || !made) {
        free(made);
        return hr_comm_fail_(HR_ERROR_UNAVAILABLE, "/dev/shm is too small for the buffers");
    }
    void *own = NULL;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    const int code = MPI_Win_allocate_shared(padded, 1, info, node, &own, &made->handle);
    MPI_Info_free(&info);
    if (code != MPI_SUCCESS) {
        free(made);
        hr_mpi_check(code);
        return HR_ERROR_UNAVAILABLE;
    }
    MPI_Win_lock_all(MPI_MODE_NOCHECK, made->handle);
    *window = made;
    return HR_OK;
}

/* Mappings start on pages, so every rank rounds to the same byte. */
char *hr_mpi_window_part(const hr_comm *comm, hr_window *window, int32_t rank) {
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    MPI_Aint bytes = 0;
    int unit = 0;
    char *part = NULL;
    MPI_Win_shared_query(window->handle, node_rank(comm, rank), &bytes, &unit, &part);
    return part + (page - (uintptr_t)part % page) % page;
}

void hr_mpi_window_close(hr_window *window) {
    MPI_Win_unlock_all(window->handle);
    MPI_Win_free(&window->handle);
    free(window);
}
