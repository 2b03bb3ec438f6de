#include "core/comm.h"

#include <headroom/mpi.h>
#include <limits.h>
#include <stdlib.h>

typedef struct mpi_comm {
    hr_comm calls;
    MPI_Comm own;
} mpi_comm;

static const char *text_of(int code) {
    static _Thread_local char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    return text;
}

static const char *add_words(hr_comm *comm, int64_t *words, int64_t count) {
    if (count > INT_MAX)
        return "too many values for one all-reduce";
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): MPI_IN_PLACE is such a cast */
    const int code = MPI_Allreduce(MPI_IN_PLACE, words, (int)count, MPI_INT64_T, MPI_SUM,
                                   ((mpi_comm *)comm)->own);
    return code == MPI_SUCCESS ? NULL : text_of(code);
}

static void destroy(hr_comm *comm) {
    int ended = 0;
    MPI_Finalized(&ended);
    if (!ended)
        MPI_Comm_free(&((mpi_comm *)comm)->own);
    free(comm);
}

static const char *why_unusable(MPI_Comm mpi) {
    int started = 0, ended = 0, between_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return "hr_comm_from_mpi: MPI is not running";
    if (mpi == MPI_COMM_NULL || MPI_Comm_test_inter(mpi, &between_groups) != MPI_SUCCESS ||
        between_groups)
        return "hr_comm_from_mpi: it takes an intracommunicator";
    return NULL;
}

hr_status hr_comm_from_mpi(MPI_Comm mpi, hr_comm **comm) {
    if (why_unusable(mpi))
        return hr_comm_fail_(HR_ERROR_ARGUMENT, why_unusable(mpi));
    MPI_Comm own = MPI_COMM_NULL;
    int code = MPI_Comm_dup(mpi, &own);
    if (code != MPI_SUCCESS)
        return hr_comm_fail_(HR_ERROR_COMM, text_of(code));
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    mpi_comm *made = comm ? malloc(sizeof *made) : NULL;
    const int ready = made != NULL;
    int all_ready = 0;
    code = MPI_Allreduce(&ready, &all_ready, 1, MPI_INT, MPI_MIN, own);
    if (made && all_ready && code == MPI_SUCCESS) {
        *made = (mpi_comm){{add_words, destroy}, own};
        *comm = &made->calls;
        return HR_OK;
    }
    free(made);
    MPI_Comm_free(&own);
    return hr_comm_fail_(HR_ERROR_COMM,
                         code != MPI_SUCCESS
                             ? text_of(code)
                             : "hr_comm_from_mpi: on some rank `comm` is NULL, or memory ran out");
}
