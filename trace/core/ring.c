/* Writing to the ring. Taking room is one compare-and-swap; all else happens a few times a lap. */
#include "internal.h"

#include <errno.h>

static void settle_capacity(spool_ring *ring) {
    const bool grown =
        file_extend(offsetof(spool_file, records), FULL_RING_BYTES + MAX_RECORD_BYTES);
    atomic_compare_exchange_strong(&ring->capacity, &(uint32_t){0},
                                   grown ? FULL_RING_BYTES : FIRST_RING_BYTES);
}

/* Raises the limit past `end` if there is room. It goes only a little further, so that writers
 * come back in time to wake the profiler before the ring is full. */
static bool raise_limit(spool_ring *ring, uint64_t end) {
    /* Within the first ring, a position has the same place under either capacity. */
    if (end > FIRST_RING_BYTES && !atomic_load(&ring->capacity))
        settle_capacity(ring);
    const uint64_t tail = atomic_load(&ring->tail), capacity = atomic_load(&ring->capacity);
    const uint64_t most = capacity ? tail + capacity : FIRST_RING_BYTES;
    if (end > most)
        return false;
    if (capacity && end + capacity / 4 * 3 > most)
        session_ring_bell(trace_session);
    const uint64_t next = capacity ? end + capacity / 8 : most;
    atomic_store(&ring->limit, next < most ? next : most);
    return true;
}

__attribute__((noinline)) static bool find_room(spool_ring *ring, uint64_t end, bool may_wait) {
    const int error = errno;
    bool found = false;
    for (unsigned naps = 0; !(found = raise_limit(ring, end)) && may_wait; naps++) {
        atomic_fetch_add(&ring->waits, 1);
        if (!profiler_wait(naps))
            break;
    }
    errno = error;
    return found;
}

/* NULL, or a record that the caller fills and stamps with its `position`. */
static inline spool_record *reserve(record_type type, size_t bytes, bool may_wait,
                                    uint64_t *position) {
    spool_file *file = atomic_load_explicit(&trace_file, memory_order_acquire);
    if (!file)
        return NULL;
    spool_ring *ring = &file->ring;
    uint64_t start = atomic_load_explicit(&ring->head, memory_order_relaxed), end = 0;
    do {
        end = start + record_span(bytes);
        if (end > atomic_load_explicit(&ring->limit, memory_order_acquire) &&
            !find_room(ring, end, may_wait)) {
            atomic_fetch_add(&file->unsent, 1);
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&ring->head, &start, end));
    spool_record *record = (spool_record *)(file->records + (start & (ring_bytes(ring) - 1)));
    record->type = type;
    record->bytes = (uint32_t)bytes;
    *position = start;
    return record;
}

/* Not memcpy: a program's AddressSanitizer would check the copying of a stack, and object. */
static void copy(char *to, const char *from, size_t bytes) {
    typedef char chunk __attribute__((vector_size(16), aligned(1), may_alias));
    size_t at = 0;
    for (; at + sizeof(chunk) <= bytes; at += sizeof(chunk))
        *(volatile chunk *)(to + at) = *(const chunk *)(from + at);
    for (; at < bytes; at++)
        ((volatile char *)to)[at] = from[at];
}

bool trace_put(record_type type, const void *head, size_t head_bytes, const void *payload,
               size_t payload_bytes, bool may_wait) {
    uint64_t position = 0;
    if (record_span(head_bytes + payload_bytes) > MAX_RECORD_BYTES)
        return false;
    spool_record *record = reserve(type, head_bytes + payload_bytes, may_wait, &position);
    if (!record)
        return false;
    copy((char *)(record + 1), head, head_bytes);
    copy((char *)(record + 1) + head_bytes, payload, payload_bytes);
    atomic_store_explicit(&record->stamp, record_stamp(position), memory_order_release);
    return true;
}

void hr_trace_send(const trace_event *event) {
    uint64_t position = 0;
    spool_record *record = reserve(RECORD_EVENT, sizeof *event, true, &position);
    if (!record)
        return;
    memcpy(record + 1, event, sizeof *event);
    atomic_store_explicit(&record->stamp, record_stamp(position), memory_order_release);
}
