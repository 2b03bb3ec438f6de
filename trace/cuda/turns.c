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
static uint64_t launches_since_replay;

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

turn turns_take(uint32_t kernel, uint64_t sizes, shape **taken) {
    bool is_new = false;
    shape *own = *taken = kernel < MAX_KERNELS ? shape_for(kernel, sizes, &is_new) : NULL;
    if (is_new) {
        launches_since_replay = 0;
        return TURN_REPLAY;
    }
    if (launches_since_replay++ < LAUNCHES_TO_REFILL_CACHES || !own || !own->was_replayed ||
        own->readings >= READINGS_IN_PLACE || own->tries >= TRIES_IN_PLACE)
        return TURN_NONE;
    own->tries++;
    return TURN_IN_PLACE;
}

bool turns_complete(shape *taken, turn kind, kernel_counts *counts) {
    if (kind == TURN_REPLAY) {
        taken->replayed = *counts;
        taken->was_replayed = true;
        return true;
    }
    const kernel_counts in_place = *counts;
    *counts = taken->replayed;
    const bool same_work = counts_amend(counts, &in_place);
    taken->readings += same_work;
    return same_work;
}
