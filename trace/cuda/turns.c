#include "cuda/turns.h"

#include "cuda/counters.h"
#include "events.h"

#include <stdlib.h>

enum {
    MAX_KERNELS = 1 << 16, /* by the number of the name */
    MAX_SHAPES = 8192,
    SHAPES_OF_KERNEL = 8,
    READINGS_IN_PLACE = 2,
    TRIES_IN_PLACE = 5, /* launches of one shape can do different work */
    LAUNCHES_TO_REFILL_CACHES = 2,
    LAUNCHES_TO_REST = 2048
};

struct shape {
    shape *next;
    uint64_t sizes;
    uint32_t device;
    kernel_counts replayed;
    bool was_replayed;
    int tries, readings;
};

static shape *shapes_of[MAX_KERNELS];
static size_t shape_count;

static struct gpu {
    uint64_t shapes;
    uint64_t undisturbed, unread; /* launches since the caches were emptied, and since a reading */
    bool set_in_place;
} gpus[MAX_TRACED_DEVICES];

/* NULL if there is no room for another. */
static shape *shape_for(uint32_t device, uint32_t kernel, uint64_t sizes, bool *is_new) {
    shape **link = &shapes_of[kernel];
    int known = 0;
    for (; *link && ((*link)->sizes != sizes || (*link)->device != device); link = &(*link)->next)
        known += (*link)->device == device;
    *is_new = !*link && known < SHAPES_OF_KERNEL && shape_count < MAX_SHAPES &&
              (*link = calloc(1, sizeof **link));
    if (*is_new) {
        **link = (shape){.sizes = sizes, .device = device};
        shape_count++;
        gpus[device].shapes++;
    }
    return *link;
}

/* Changing between the two kinds of reading is slow. So those in place wait until about a whole
 * iteration has brought no new shape. */
static bool wants_reading(const struct gpu *gpu, const shape *own) {
    return own && own->was_replayed && own->readings < READINGS_IN_PLACE &&
           own->tries < TRIES_IN_PLACE &&
           gpu->undisturbed >= (gpu->set_in_place ? LAUNCHES_TO_REFILL_CACHES : gpu->shapes);
}

turn turns_take(uint32_t device, uint32_t kernel, uint64_t sizes, shape **taken) {
    struct gpu *gpu = &gpus[device];
    bool is_new = false;
    *taken = kernel < MAX_KERNELS ? shape_for(device, kernel, sizes, &is_new) : NULL;
    const bool wanted = wants_reading(gpu, *taken);
    if (is_new || (wanted && !gpu->set_in_place)) {
        *gpu = (struct gpu){.shapes = gpu->shapes, .set_in_place = !is_new};
        return is_new ? TURN_REPLAY : TURN_CHANGE;
    }
    gpu->undisturbed++;
    gpu->unread = wanted ? 0 : gpu->unread + 1;
    if (wanted) {
        (*taken)->tries++;
        return TURN_IN_PLACE;
    }
    gpu->set_in_place &= gpu->unread != LAUNCHES_TO_REST;
    return gpu->unread == LAUNCHES_TO_REST ? TURN_REST : TURN_NONE;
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
