/* The portable sum of a tile's terms, which is the reference for the tuned ones, and the kernels
 * that square and check its output. See tiles.h. */
#include "workloads/orbital/tiles.h"

#include <headroom/kernel.h>

enum { PLANES = 8, THREADS = PLANES * TILE, CHUNK = 16 };

HR_FUNCTION float term_in_plane(const orbital_args *args, const orbital_tile *tile, int32_t term,
                                int32_t x, int32_t y) {
    const orbital_term one = args->terms[term];
    float sum = 0;
    for (int32_t part = one.first_part; part < one.first_part + one.parts; part++)
        sum = fmaf(orbital_row(args, tile, 0, part)[x], orbital_row(args, tile, 1, part)[y], sum);
    return sum;
}

/* A block for each tile, which it takes PLANES values of x at a time. Thread (x, i) first computes
 * W(x, i) for a chunk of terms, and then adds them to its TILE points (x, any y, i). */
HR_BLOCK_KERNEL(orbital_sum, orbital_args, args, block, THREADS) {
    HR_SHARED(float, w, [CHUNK][THREADS]);
    float sums[HR_SLOTS][TILE];
    const orbital_tile tile = orbital_tile_at(args, block);
    for (int32_t x = 0; x < tile.size[0]; x += PLANES) {
        HR_THREADS(t) {
            HR_UNROLL
            for (int32_t y = 0; y < TILE; y++)
                sums[HR_SLOT(t)][y] = 0;
        }
        for (int32_t first = 0; first < tile.kept_count; first += CHUNK) {
            const int32_t count = HR_MIN(CHUNK, tile.kept_count - first);
            HR_THREADS(t) {
                for (int32_t k = 0; k < count; k++)
                    w[k][t] =
                        term_in_plane(args, &tile, tile.kept[first + k], x + t / TILE, t % TILE);
            }
            HR_THREADS(t) {
                if (x + t / TILE >= tile.size[0] || t % TILE >= tile.size[2])
                    continue;
                for (int32_t k = 0; k < count; k++) {
                    const float z = orbital_row(args, &tile, 2, tile.kept[first + k])[t % TILE];
                    HR_UNROLL
                    for (int32_t y = 0; y < TILE; y++)
                        sums[HR_SLOT(t)][y] =
                            fmaf(w[k][t / TILE * TILE + y], z, sums[HR_SLOT(t)][y]);
                }
            }
        }
        HR_THREADS(t) {
            if (x + t / TILE >= tile.size[0] || t % TILE >= tile.size[2])
                continue;
            HR_UNROLL
            for (int32_t y = 0; y < TILE; y++)
                if (y < tile.size[1])
                    tile.values[(x + t / TILE) * tile.plane + y * args->pitch + t % TILE] =
                        sums[HR_SLOT(t)][y];
        }
    }
}

HR_KERNEL(orbital_square, orbital_square_args, args, i) {
    const float value = ((const float *)args->orbital)[i];
    float *density = (float *)args->density + i;
    *density = (args->adds ? *density : 0) + (float)args->weight * value * value;
}

HR_KERNEL(orbital_gather, orbital_gather_args, args, i) {
    args->gathered[i] = args->values[args->offsets[i]];
}

/* An index for each row of the grid. */
HR_REDUCE_KERNEL(orbital_count_unwritten, orbital_scan_args, args, row, int64_t, HR_SUM, 0) {
    return orbital_unwritten_in_row(args, row);
}
