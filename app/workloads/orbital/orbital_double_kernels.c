/* The tables and the sums of tiles.h in double precision. Screening still works on the floats. */
#include "workloads/orbital/tiles.h"

#include <headroom/kernel.h>

enum { TABLE_THREADS = 128 };

HR_FUNCTION double wide_value(const orbital_factor *factor, const orbital_axis *axis, int32_t i) {
    const double u = orbital_u(factor, axis, i);
    const bool inside = u * u < REACH_SQUARED && i < axis->points;
    return inside ? orbital_polynomial(factor, u) * exp(-u * u) : 0;
}

/* A block for each factor of x, then of y, then of z. */
HR_BLOCK_KERNEL(orbital_tabulate_double, orbital_args, args, block, TABLE_THREADS) {
    const int64_t parts = args->axes[0].factor_count;
    const int32_t which = (block >= parts) + (block >= 2 * parts);
    const orbital_axis axis = args->axes[which];
    const int64_t row = block - which * parts, length = (int64_t)axis.tiles * TILE;
    HR_THREADS(t) {
        for (int32_t i = t; i < length; i += TABLE_THREADS)
            axis.wide_table[row * length + i] = wide_value(&axis.factors[row], &axis, i);
    }
}

HR_FUNCTION const double *wide_row(const orbital_args *args, const orbital_tile *tile, int32_t axis,
                                   int32_t factor) {
    const orbital_axis *along = &args->axes[axis];
    return along->wide_table + ((int64_t)factor * along->tiles + tile->index[axis]) * TILE;
}

/* A block for each plane of each tile. For each term, thread i first computes W(x, i), and then
 * adds the term to its points (x, any y, i). */
HR_BLOCK_KERNEL(orbital_sum_double, orbital_args, args, block, TILE) {
    HR_SHARED(double, w, [TILE]);
    double sums[TILE][HR_SLOTS];
    const orbital_tile tile = orbital_tile_at(args, block / TILE);
    const int32_t x = (int32_t)(block % TILE);
    if (x >= tile.size[0])
        return;
    HR_THREADS(t) {
        HR_UNROLL
        for (int32_t y = 0; y < TILE; y++)
            sums[y][HR_SLOT(t)] = 0;
    }
    for (int32_t k = 0; k < tile.kept_count; k++) {
        const orbital_term term = args->terms[tile.kept[k]];
        for (int32_t part = 0; part < term.parts; part++) {
            const double along_x = wide_row(args, &tile, 0, term.first_part + part)[x];
            const double *along_y = wide_row(args, &tile, 1, term.first_part + part);
            HR_THREADS(t)
                w[t] = (part > 0 ? w[t] : 0) + along_x * along_y[t];
        }
        const double *along_z = wide_row(args, &tile, 2, tile.kept[k]);
        HR_THREADS(t) {
            const double z = along_z[t];
            HR_UNROLL
            for (int32_t y = 0; y < TILE; y++)
                sums[y][HR_SLOT(t)] += w[y] * z;
        }
    }
    double *plane = (double *)args->values + tile.offset + x * tile.plane;
    HR_THREADS(t) {
        HR_UNROLL
        for (int32_t y = 0; y < TILE; y++)
            if (y < tile.size[1] && t < tile.size[2])
                plane[y * args->pitch + t] = sums[y][HR_SLOT(t)];
    }
}

HR_KERNEL(orbital_square_double, orbital_square_args, args, i) {
    const double value = ((const double *)args->orbital)[i];
    double *density = (double *)args->density + i;
    *density = (args->adds ? *density : 0) + args->weight * value * value;
}
