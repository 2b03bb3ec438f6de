/* One source for the CPU, the debug device and the GPU. */
#include "heat.h"

#include <headroom/kernel.h>

HR_FUNCTION double diffuse(double left, double centre, double right, double rate) {
    return fma(rate, left - 2 * centre + right, centre);
}

/* A body for one index. */
HR_KERNEL(heat_step, heat_args, a, i) {
    a->next[i + 1] = diffuse(a->now[i], a->now[i + 1], a->now[i + 2], a->rate);
}

/* The same step as a body for one block: load a tile into shared memory, then use it. */
HR_BLOCK_KERNEL(heat_step_tiled, heat_args, a, block, TILE) {
    HR_SHARED(double, tile, [TILE + 2]);
    const int64_t first = block * TILE;
    HR_THREADS(t) {
        for (int32_t k = t; k < TILE + 2 && first + k < a->points + 2; k += TILE)
            tile[k] = a->now[first + k];
    }
    HR_THREADS(t) {
        if (first + t < a->points)
            a->next[first + t + 1] = diffuse(tile[t], tile[t + 1], tile[t + 2], a->rate);
    }
}

/* A reduction. */
HR_REDUCE_KERNEL(heat_total, heat_args, a, i, double, HR_SUM, 0) {
    return a->now[i + 1];
}
