/* Which launches of a kernel have their counters read. A shape is a kernel with one grid and block.
 * Its first launch is replayed, for its operations; a few later ones are read in place, for its
 * traffic. One thread at a time may call. */
#ifndef TRACE_CUDA_TURNS_H
#define TRACE_CUDA_TURNS_H

#include "counts.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum turn {
    TURN_NONE,
    TURN_REPLAY,
    TURN_CHANGE, /* the first in place after a replay or a rest; its counts are not used */
    TURN_IN_PLACE,
    TURN_REST /* no reading has been due for long, so the counters may be let go */
} turn;

typedef struct shape shape;

/* For every launch, in order. `sizes` is a hash of the grid and block. */
turn turns_take(uint32_t device, uint32_t kernel, uint64_t sizes, shape **taken);

/* Gives false if the reading is of no use. Otherwise `counts` is then complete. */
bool turns_complete(shape *taken, turn kind, kernel_counts *counts);

#endif
