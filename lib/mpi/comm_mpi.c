/* An hr_comm on an MPI communicator: its making, collectives and messages. */
#include "mpi/comm_mpi.h"

#include <headroom/mpi.h>
#include <limits.h>
#include <stdlib.h>

hr_status hr_mpi_check(int code) {
    if (code == MPI_SUCCESS)
        return HR_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return hr_comm_fail_(HR_ERROR_COMM, text);
}

static MPI_Comm own_of(const hr_comm *comm) {
    return ((const hr_mpi_comm *)comm)->own;
}

static hr_status reduce_words(hr_comm *comm, int64_t *words, int64_t count, MPI_Op operation) {
    if (count > INT_MAX)
        return hr_comm_fail_(HR_ERROR_COMM, "too many values for one all-reduce");
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): MPI_IN_PLACE is such a cast */
    void *in_place = MPI_IN_PLACE;
    return hr_mpi_check(
        MPI_Allreduce(in_place, words, (int)count, MPI_INT64_T, operation, own_of(comm)));
}

static hr_status add_words(hr_comm *comm, int64_t *words, int64_t count) {
    return reduce_words(comm, words, count, MPI_SUM);
}

static hr_status max_words(hr_comm *comm, int64_t *words, int64_t count) {
    return reduce_words(comm, words, count, MPI_MAX);
}

static hr_status broadcast(hr_comm *comm, void *memory, int64_t bytes, int32_t root) {
    return hr_mpi_check(MPI_Bcast(memory, (int)bytes, MPI_BYTE, root, own_of(comm)));
}

static hr_status trade_counts(hr_comm *comm, const int32_t *sent, int32_t *received) {
    return hr_mpi_check(MPI_Alltoall(sent, 1, MPI_INT32_T, received, 1, MPI_INT32_T, own_of(comm)));
}

static hr_status trade(hr_comm *comm, size_t record_bytes, const void *sent,
                       const int32_t *sent_list, void *received, const int32_t *received_list) {
    MPI_Datatype record = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)record_bytes, MPI_BYTE, &record);
    MPI_Type_commit(&record);
    const int code =
        MPI_Alltoallv(sent, sent_list, sent_list + comm->ranks, record, received, received_list,
                      received_list + comm->ranks, record, own_of(comm));
    MPI_Type_free(&record);
    return hr_mpi_check(code);
}

static hr_status receive(hr_comm *comm, const hr_message *message, void *request) {
    return hr_mpi_check(MPI_Irecv(message->memory, (int)(message->bytes / 8), MPI_INT64_T,
                                  message->rank, message->tag, own_of(comm), request));
}

static hr_status send(hr_comm *comm, const hr_message *message, void *request) {
    return hr_mpi_check(MPI_Isend(message->memory, (int)(message->bytes / 8), MPI_INT64_T,
                                  message->rank, message->tag, own_of(comm), request));
}

/* MPICH's MPI_STATUSES_IGNORE is the address 1, which GCC takes for an array that is too short. */
static hr_status test(hr_comm *comm, void *requests, int32_t count, bool *done) {
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE, *unread = MPI_STATUS_IGNORE;
    /* NOLINTEND(performance-no-int-to-ptr) */
    int flag = 0;
    const int code = count > 0 ? MPI_Testall(count, requests, &flag, ignored)
                               : MPI_Iprobe(comm->rank, 0, own_of(comm), &flag, unread);
    *done = flag || count == 0;
    return hr_mpi_check(code);
}

static void destroy(hr_comm *comm) {
    int ended = 0;
    MPI_Finalized(&ended);
    if (!ended) {
        hr_mpi_forget_node((hr_mpi_comm *)comm);
        MPI_Comm_free(&((hr_mpi_comm *)comm)->own);
    }
    free(comm);
}

static const hr_comm_calls calls = {
    .add_words = add_words,
    .max_words = max_words,
    .broadcast = broadcast,
    .trade_counts = trade_counts,
    .trade = trade,
    .request_bytes = sizeof(MPI_Request),
    .receive = receive,
    .send = send,
    .test = test,
    .find_node = hr_mpi_find_node,
    .on_node = hr_mpi_on_node,
    .window_open = hr_mpi_window_open,
    .window_part = hr_mpi_window_part,
    .window_close = hr_mpi_window_close,
    .doubt_of_gpu_memory = hr_mpi_doubt_of_gpu_memory,
    .destroy = destroy,
};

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
        return hr_mpi_check(code);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    hr_mpi_comm *made = comm ? malloc(sizeof *made) : NULL;
    const int ready = made != NULL;
    int all_ready = 0;
    code = MPI_Allreduce(&ready, &all_ready, 1, MPI_INT, MPI_MIN, own);
    if (made && all_ready && code == MPI_SUCCESS) {
        *made = (hr_mpi_comm){.comm.call = &calls, .own = own, .node = MPI_COMM_NULL};
        MPI_Comm_rank(own, &made->comm.rank);
        MPI_Comm_size(own, &made->comm.ranks);
        *comm = &made->comm;
        return HR_OK;
    }
    free(made);
    MPI_Comm_free(&own);
    if (code != MPI_SUCCESS)
        return hr_mpi_check(code);
    return hr_comm_fail_(HR_ERROR_COMM,
                         "hr_comm_from_mpi: on some rank `comm` is NULL, or memory ran out");
}
