/* The tables of the separable method, and the choice of terms for each tile. See tiles.h. */
#include "workloads/orbital/tiles.h"

#include <headroom/kernel.h>
#include <string.h>

enum { TABLE_THREADS = 128, LANES = 32, PER_LANE = SCREEN_GROUP / LANES };

/* Raising a peak keeps it a bound, and keeps the product of three from being subnormal. */
#define LEAST_PEAK 1e-12F

/* exp(-q) as exp(-q / 256)^256, to 1e-8 within reach. Unlike exp(), it vectorises, and gives the
 * same bits on every device. */
HR_FUNCTION double decay(double q) {
    const double r = q * (-1.0 / 256);
    double value = 1.0 / 40320;
    value = ((value * r + 1.0 / 5040) * r + 1.0 / 720) * r + 1.0 / 120;
    value = ((value * r + 1.0 / 24) * r + 1.0 / 6) * r + 1.0 / 2;
    value = (value * r + 1) * r + 1;
    HR_UNROLL
    for (int32_t i = 0; i < 8; i++)
        value *= value;
    return value;
}

HR_FUNCTION float factor_value(const orbital_factor *factor, const orbital_axis *axis, int32_t i) {
    const double u = orbital_u(factor, axis, i);
    const double value = orbital_polynomial(factor, u) * decay(HR_MIN(u * u, REACH_SQUARED));
    const int32_t inside = (u * u < REACH_SQUARED) & (i < axis->points);
    return (float)(inside ? value : 0);
}

/* Bounds on terms are stored with each group transposed, so that a lane of the screen owns
 * consecutive terms while the lanes read consecutive floats. */
HR_FUNCTION int32_t slot_of(int32_t term) {
    return term / SCREEN_GROUP * SCREEN_GROUP + term % PER_LANE * LANES + term / PER_LANE % LANES;
}

/* A block for each factor of x, then of y, then of z. */
HR_BLOCK_KERNEL(orbital_tabulate, orbital_args, args, block, TABLE_THREADS) {
    const int32_t parts = args->axes[0].factor_count;
    const int32_t which = (block >= parts) + (block >= 2 * parts);
    const int32_t row = (int32_t)block - which * parts;
    const orbital_axis axis = args->axes[which];
    const orbital_factor factor = axis.factors[row];
    float *table = axis.table + (int64_t)row * axis.tiles * TILE;
    for (int32_t first = 0; first < axis.tiles * TILE; first += TABLE_THREADS) {
        HR_THREADS(t) {
            if (first + t < axis.tiles * TILE)
                table[first + t] = factor_value(&factor, &axis, first + t);
        }
    }
    float *peaks = axis.peaks + (which == 2 ? slot_of(row) : row);
    HR_THREADS(t) {
        for (int32_t tile = t; tile < axis.tiles; tile += TABLE_THREADS) {
            /* On a GPU each thread starts in a different bank of the cache. */
            const int32_t turn = HR_ON_GPU ? tile : 0;
            float peak = LEAST_PEAK;
            HR_UNROLL
            for (int32_t i = 0; i < TILE; i++)
                peak = HR_MAX(peak, fabsf(table[tile * TILE + ((i + turn) & (TILE - 1))]));
            peaks[(int64_t)tile * axis.peak_stride] = peak;
        }
    }
}

HR_FUNCTION float bound_on_w(orbital_term term, const float *x_peaks, const float *y_peaks) {
    float bound = 0;
    for (int32_t part = term.first_part; part < term.first_part + term.parts; part++)
        bound += x_peaks[part] * y_peaks[part];
    return bound;
}

/* A block for each column in the batch. */
HR_BLOCK_KERNEL(orbital_bound_columns, orbital_args, args, block, SCREEN_GROUP) {
    const orbital_axis *x = &args->axes[0], *y = &args->axes[1];
    const int32_t column = (int32_t)(args->first_column + block);
    const float *x_peaks = x->peaks + (int64_t)(column / y->tiles) * x->peak_stride;
    const float *y_peaks = y->peaks + (int64_t)(column % y->tiles) * y->peak_stride;
    float *bounds = args->column_peaks + block * args->slots;
    HR_THREADS(t) {
        for (int32_t term = t; term < args->slots; term += SCREEN_GROUP)
            bounds[slot_of(term)] =
                term < args->term_count ? bound_on_w(args->terms[term], x_peaks, y_peaks) : 0;
    }
}

/* Bins of an eighth of an octave: the bits of a positive float rise with it. */
enum { BINS = 128, BIN_SHIFT = 20 };

HR_FUNCTION int32_t bin_of(float bound, float negligible) {
    int32_t bits, first;
    memcpy(&bits, &bound, sizeof bits);
    memcpy(&first, &negligible, sizeof first);
    return (bits - first) >> BIN_SHIFT;
}

HR_FUNCTION float bin_start(int32_t bin, float negligible) {
    int32_t bits;
    memcpy(&bits, &negligible, sizeof bits);
    bits += bin << BIN_SHIFT;
    memcpy(&negligible, &bits, sizeof bits);
    return negligible;
}

HR_FUNCTION int32_t count_bits(uint32_t mask) {
    mask -= mask >> 1 & 0x55555555U;
    mask = (mask & 0x33333333U) + (mask >> 2 & 0x33333333U);
    return (int32_t)(((mask + (mask >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

HR_FUNCTION int32_t lowest_bit(uint32_t mask) {
#if HR_ON_GPU
    return __ffs((int)mask) - 1;
#else
    return __builtin_ctz(mask);
#endif
}

/* Bit j is set if the bound of the lane's term j is at least `least`. */
HR_FUNCTION uint32_t reaching(const float *w, const float *z, int32_t first_slot, float least) {
    uint32_t mask = 0;
    HR_UNROLL
    for (int32_t j = 0; j < PER_LANE; j++)
        mask |= w[first_slot + j * LANES] * z[first_slot + j * LANES] >= least ? 1U << j : 0;
    return mask;
}

/* The least bound that a tile must keep, if every term in a bin is as large as the bin's end. */
HR_FUNCTION float least_kept(const int32_t *counts, float negligible, float budget) {
    int32_t dropped = 0;
    float spent = 0;
    for (int32_t bin = 0; bin < BINS; bin++) {
        spent += (float)counts[bin] * bin_start(bin + 1, negligible);
        dropped += spent <= budget;
    }
    return bin_start(dropped, negligible);
}

/* A block for each tile in the batch. It drops the smallest terms while the sum of their bounds
 * stays within the error. Of that, 3% pays for all the negligible terms unseen, and 1% for
 * rounding in the bounds. A histogram stands in for a sort, and its counts do not depend on the
 * order of the threads. */
HR_BLOCK_KERNEL(orbital_screen, orbital_args, args, block, LANES) {
    HR_SHARED(int32_t, counts, [BINS]);
    HR_SHARED(int32_t, lane_counts, [LANES]);
    uint32_t mask[HR_SLOTS];
    int32_t start[HR_SLOTS];
    const int32_t tiles = args->axes[2].tiles;
    const float *w = args->column_peaks + (int64_t)((int32_t)block / tiles) * args->slots;
    const float *z = args->axes[2].peaks + (int64_t)((int32_t)block % tiles) * args->slots;
    const float negligible = (float)(0.03 * args->error) / (float)args->slots;
    for (int32_t first = 0; first < BINS; first += LANES) {
        HR_THREADS(t)
            counts[first + t] = 0;
    }
    for (int32_t group = 0; group < args->slots; group += SCREEN_GROUP) {
        HR_THREADS(t)
            mask[HR_SLOT(t)] = reaching(w, z, group + t, negligible);
        HR_THREADS(t) {
            for (uint32_t left = mask[HR_SLOT(t)]; left; left &= left - 1) {
                const int32_t slot = group + lowest_bit(left) * LANES + t;
                const int32_t bin = bin_of(w[slot] * z[slot], negligible);
                if (bin < BINS)
                    hr_atomic_add(&counts[bin], 1);
            }
        }
    }
    const float least = least_kept(counts, negligible, (float)(0.96 * args->error));
    int32_t *kept = args->kept + block * args->term_count, total = 0;
    for (int32_t group = 0; group < args->slots; group += SCREEN_GROUP) {
        HR_THREADS(t) {
            mask[HR_SLOT(t)] = reaching(w, z, group + t, least);
            lane_counts[t] = count_bits(mask[HR_SLOT(t)]);
        }
        HR_THREADS(t) {
            int32_t before = total;
            HR_UNROLL
            for (int32_t lane = 0; lane < LANES; lane++)
                before += lane < t ? lane_counts[lane] : 0;
            start[HR_SLOT(t)] = before;
        }
        for (int32_t lane = 0; lane < LANES; lane++)
            total += lane_counts[lane];
        HR_THREADS(t) {
            for (uint32_t left = mask[HR_SLOT(t)]; left; left &= left - 1)
                kept[start[HR_SLOT(t)]++] = group + t * PER_LANE + lowest_bit(left);
        }
    }
    HR_THREADS(t) {
        if (t == 0)
            args->kept_counts[args->first_column * tiles + block] = total;
    }
}
