/* Reads a process's ring. The process can write anything there, so nothing in it is trusted. */
#ifndef APP_PROFILE_RING_READER_H
#define APP_PROFILE_RING_READER_H

#include "spool.h"

/* A writer that has died, or jumped out of a signal handler, leaves a record that is never whole.
 * The reader passes over it once other writers have napped this often for want of room. */
enum { PATIENCE_NAPS = 2000 };

/* Zeroed, it is at the start. */
typedef struct ring_reader {
    uint64_t position;
    uint64_t stuck_at;    /* one more than the position of a record that is not yet whole, or 0 */
    uint32_t waits_then;  /* the ring's count when that was first seen */
    uint64_t passed_over; /* records that were never finished */
} ring_reader;

typedef void record_taker(void *state, record_type type, const void *body, size_t bytes);

/* Gives `take` the records that are there now. After the `last` call, none can come. */
void ring_read(ring_reader *reader, spool_file *file, bool last, record_taker *take, void *state);

#endif
