/* The message of each persistent request, for as long as the program keeps the request. */
#include "layer.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKET_BITS = 12 };

typedef struct remembered {
    MPI_Request request;
    uint64_t bytes;
    struct remembered *next;
} remembered;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static remembered *buckets[1 << BUCKET_BITS];

static MPI_Request request_in(const invocation *call, int position, int index) {
    const void *requests = pointer_at(call, position);
    return !requests ? 0
           : call->from == FROM_FORTRAN
               ? FROM_FORTRAN_HANDLE(Request, ((const MPI_Fint *)requests)[index])
               : ((const MPI_Request *)requests)[index];
}

/* Takes the lock. Gives the link that leads to the request, or the null one at its list's end. */
static remembered **lock_place_of(MPI_Request request) {
    const uint64_t hash = (uint64_t)(uintptr_t)request * UINT64_C(0x9e3779b97f4a7c15);
    remembered **place = &buckets[hash >> (64 - BUCKET_BITS)];
    pthread_mutex_lock(&lock);
    while (*place && (*place)->request != request)
        place = &(*place)->next;
    return place;
}

void request_remember(const invocation *call, int position, mpi_volume volume) {
    if (!volume.is_message)
        return;
    MPI_Request request = request_in(call, position, 0);
    remembered **place = lock_place_of(request);
    if (*place || (*place = calloc(1, sizeof **place)))
        **place = (remembered){request, volume.bytes, (*place)->next};
    else
        hr_trace_notice(NOTICE_DROPPED, "sizes of persistent MPI requests", 1);
    pthread_mutex_unlock(&lock);
}

void request_forget(const invocation *call, int position) {
    remembered **place = lock_place_of(request_in(call, position, 0)), *found = *place;
    if (found)
        *place = found->next;
    pthread_mutex_unlock(&lock);
    free(found);
}

mpi_volume request_volume(const invocation *call, int position, int index) {
    const remembered *found = *lock_place_of(request_in(call, position, index));
    const mpi_volume volume = {found ? found->bytes : 0, found != NULL};
    pthread_mutex_unlock(&lock);
    return volume;
}
