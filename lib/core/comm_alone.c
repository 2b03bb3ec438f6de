/* The communicator of one process with no MPI. */
#include "core/comm.h"
#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct alone {
    hr_comm comm;
    void *awaited; /* where the next message goes */
} alone;

static hr_status keep_words(hr_comm *comm, int64_t *words, int64_t count) {
    (void)comm, (void)words, (void)count;
    return HR_OK;
}

static hr_status broadcast(hr_comm *comm, void *memory, int64_t bytes, int32_t root) {
    (void)comm, (void)memory, (void)bytes, (void)root;
    return HR_OK;
}

static hr_status receive(hr_comm *comm, const hr_message *message, void *request) {
    (void)request;
    ((alone *)comm)->awaited = message->memory;
    return HR_OK;
}

static hr_status send(hr_comm *comm, const hr_message *message, void *request) {
    (void)request;
    memcpy(((alone *)comm)->awaited, message->memory, (size_t)message->bytes);
    return HR_OK;
}

static hr_status test(hr_comm *comm, void *requests, int32_t count, bool *done) {
    (void)comm, (void)requests, (void)count;
    *done = true;
    return HR_OK;
}

static hr_status find_node(hr_comm *comm) {
    (void)comm;
    return HR_OK;
}

static bool on_node(const hr_comm *comm, int32_t rank) {
    return rank == comm->rank;
}

static hr_status window_open(hr_comm *comm, int64_t bytes, hr_window **window) {
    (void)comm;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *window = aligned_alloc(page, bytes > 0 ? (size_t)bytes : page);
    return *window ? HR_OK : HR_OUT_OF_MEMORY();
}

static char *window_part(const hr_comm *comm, hr_window *window, int32_t rank) {
    (void)comm, (void)rank;
    return (char *)window;
}

static void window_close(hr_window *window) {
    free(window);
}

static const char *doubt_of_gpu_memory(void) {
    return "there is no MPI communicator";
}

static void destroy(hr_comm *comm) {
    free(comm);
}

hr_comm *hr_comm_alone(void) {
    static const hr_comm_calls calls = {.add_words = keep_words,
                                        .max_words = keep_words,
                                        .broadcast = broadcast,
                                        .request_bytes = 1,
                                        .receive = receive,
                                        .send = send,
                                        .test = test,
                                        .find_node = find_node,
                                        .on_node = on_node,
                                        .window_open = window_open,
                                        .window_part = window_part,
                                        .window_close = window_close,
                                        .doubt_of_gpu_memory = doubt_of_gpu_memory,
                                        .destroy = destroy};
    alone *made = malloc(sizeof *made);
    if (made)
        *made = (alone){.comm = {&calls, .ranks = 1}};
    return (hr_comm *)made;
}
