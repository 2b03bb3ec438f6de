#include "profile/ring_reader.h"

enum { RELEASED_AT_ONCE = 16 << 10 };

/* The record at the reader's position if it is whole, with the size that was checked. */
static const spool_record *whole_record(const ring_reader *reader, const spool_file *file,
                                        uint64_t size, uint64_t head, uint32_t *bytes) {
    const spool_record *record = (const void *)(file->records + (reader->position & (size - 1)));
    if (atomic_load_explicit(&record->stamp, memory_order_acquire) !=
        record_stamp(reader->position))
        return NULL;
    *bytes = record->bytes;
    const uint64_t span = record_span(*bytes);
    return span <= MAX_RECORD_BYTES && span <= head - reader->position ? record : NULL;
}

static bool out_of_patience(ring_reader *reader, const spool_ring *ring) {
    const uint32_t waits = atomic_load(&ring->waits);
    if (reader->stuck_at != reader->position + 1) {
        reader->stuck_at = reader->position + 1;
        reader->waits_then = waits;
    }
    return waits - reader->waits_then > PATIENCE_NAPS;
}

/* Its length may never have been written, so look for the next stamp. */
static void pass_over(ring_reader *reader, const spool_file *file, uint64_t size, uint64_t head) {
    uint32_t bytes = 0;
    reader->passed_over++;
    do
        reader->position += 8;
    while (reader->position < head && !whole_record(reader, file, size, head, &bytes));
}

void ring_read(ring_reader *reader, spool_file *file, bool last, record_taker *take, void *state) {
    spool_ring *ring = &file->ring;
    const uint64_t claimed = atomic_load(&ring->head), size = ring_bytes(ring);
    const uint64_t head = claimed - reader->position <= size ? claimed : reader->position + size;
    uint64_t released = reader->position;
    while (reader->position < head) {
        uint32_t bytes = 0;
        const spool_record *record = whole_record(reader, file, size, head, &bytes);
        if (record) {
            take(state, (record_type)record->type, record + 1, bytes);
            reader->position += record_span(bytes);
        } else if (last || out_of_patience(reader, ring)) {
            pass_over(reader, file, size, head);
        } else {
            break;
        }
        if (reader->position - released >= RELEASED_AT_ONCE)
            atomic_store_explicit(&ring->tail, released = reader->position, memory_order_release);
    }
    atomic_store_explicit(&ring->tail, reader->position, memory_order_release);
}
