/* Arrays that no cache can hold, and a window that moves through them.
 *
 * Several times a large CPU's last cache takes one core a good part of a second to read. So a
 * sample covers one window, and the next sample the next: data still comes back only after all the
 * rest. */
#ifndef APP_PROBES_COMMON_FOOTPRINT_H
#define APP_PROBES_COMMON_FOOTPRINT_H

#include "measure/task.h"

/* All the cache that the task's units have at the last level. */
uint64_t last_cache_bytes(const task *work);

typedef struct footprint {
    uint64_t bytes; /* of one array: a multiple of the grain */
    bool cramped;   /* memory was too short for an array that dwarfs the cache */
} footprint;

/* Sizes each of `arrays` arrays: `wanted` bytes or four times the last cache, whichever is more,
 * within a part of the free memory. OUTCOME_UNAVAILABLE if even one grain does not fit. */
outcome footprint_choose(task *work, int arrays, uint64_t wanted, uint64_t grain,
                         footprint *chosen);

/* The warning for a record whose arrays were cramped, or NULL. */
const char *footprint_warning(const footprint *chosen);

/* Where the next window of `size` elements begins in an array of `count`. Moves the cursor on. */
int64_t window_next(int64_t *cursor, int64_t size, int64_t count);

#endif
