#include "cuda/turns.h"

#include "cuda/counters.h"

#include <stdlib.h>

enum {
    MAX_KERNELS = 1 << 16, /* by the number of the name */
    MAX_SHAPES = 8192,
    SHAPES_OF_KERNEL = 8,
    READINGS_IN_PLACE = 2,
    TRIES_IN_PLACE = 5, /* launches of one shape can do different work */
    LAUNCHES_TO_REFILL_CACHES = 2
};

struct shape {
    shape *next;
    uint64_t sizes;
    kernel_counts replayed;
    bool was_replayed;
    int tries, readings;
};

static shape *shapes_of[MAX_KERNELS];
static size_t shape_count;
static uint64_t quiet_launches; /* since the caches were last disturbed */
static bool last_was_replay;

/* NULL if there is no room for another. */
static shape *shape_for(uint32_t kernel, uint64_t sizes, bool *is_new) {
    shape **link = &shapes_of[kernel];
    int known = 0;
    for (; *link && (*link)->sizes != sizes; link = &(*link)->next)
        known++;
    *is_new = !*link && known < SHAPES_OF_KERNEL && shape_count < MAX_SHAPES &&
              (*link = calloc(1, sizeof **link));
    if (*is_new) {
        (*link)->sizes = sizes;
        shape_count++;
    }
    return *link;
}

/* Changing between the two kinds of reading is slow. So those in place wait until about a whole
 * iteration has brought no new shape. */
static bool is_settled(void) {
    return quiet_launches >= (last_was_replay ? shape_count : LAUNCHES_TO_REFILL_CACHES);
}

turn turns_take(uint32_t kernel, uint64_t sizes, shape **taken) {
    bool is_new = false;
    shape *own = *taken = kernel < MAX_KERNELS ? shape_for(kernel, sizes, &is_new) : NULL;
    const bool wanted = own && own->was_replayed && own->readings < READINGS_IN_PLACE &&
                        own->tries < TRIES_IN_PLACE && is_settled();
    if (is_new || (wanted && last_was_replay)) {
        quiet_launches = 0;
        last_was_replay = is_new;
        return is_new ? TURN_REPLAY : TURN_CHANGE;
    }
    quiet_launches++;
    if (wanted)
        own->tries++;
    return wanted ? TURN_IN_PLACE : TURN_NONE;
}

bool turns_complete(shape *taken, turn kind, kernel_counts *counts) {
    if (kind == TURN_REPLAY) {
        taken->replayed = *counts;
        taken->was_replayed = true;
        return true;
    }
    const kernel_counts in_place = *counts;
    *counts = taken->replayed;
    const bool useful = kind == TURN_IN_PLACE && counts_amend(counts, &in_place);
    taken->readings += useful;
    return useful;
}
