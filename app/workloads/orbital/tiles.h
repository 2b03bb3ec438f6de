/* What the host and the kernels of the separable method agree on.
 *
 * An orbital is a sum of terms, and a term is Z(z) W(x, y), where W is a sum of a few parts
 * X(x) Y(y). X, Y and Z are factors: a polynomial times a Gaussian, tabulated along their axis. The
 * grid is cut into tiles of TILE^3 points, and each tile sums only the terms that matter in it.
 * Tiles that share x and y form a column, and columns that share x form a layer. z runs fastest, as
 * in a cube file. */
#ifndef APP_WORKLOADS_ORBITAL_TILES_H
#define APP_WORKLOADS_ORBITAL_TILES_H

#include "support/bits.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

/* At no point do the terms that are left out add up to more than this, in bohr^-1.5. */
#define SCREENING_ERROR 1e-6
#define DOUBLE_SCREENING_ERROR 1e-12

enum {
    TILE = 32,
    MAX_PARTS = 6,       /* of a term, and the most coefficients in a factor */
    ROW_ALIGNMENT = 16,  /* floats; rows that start on such a boundary are stored as vectors */
    SCREEN_GROUP = 1024, /* terms are screened this many at a time */
};

/* exp(-u^2) times a polynomial in u, where u = scale * (position - centre). */
typedef struct orbital_factor {
    double centre, scale;
    double polynomial[MAX_PARTS];
} orbital_factor;

/* A factor is zero beyond u^2 = 80, where it has fallen below 1e-30 of its coefficients. */
#define REACH_SQUARED 80.0

/* Terms are sorted by their number of parts. Term k has Z factor k, and part p has X and Y factors
 * p. */
typedef struct orbital_term {
    int32_t first_part, parts;
} orbital_term;

typedef struct orbital_axis {
    const orbital_factor *factors;
    float *table;       /* [factor][tiles * TILE], zero past the last point */
    float *peaks;       /* [tile][peak_stride]: no less than the factor's largest magnitude there */
    double *wide_table; /* the same table in double precision, where that is wanted */
    double origin, spacing;
    int32_t first; /* the axis may be part of a longer one, and start at this point of it */
    int32_t points, tiles, factor_count, peak_stride;
} orbital_axis;

/* A factor's u at point i of an axis, and its polynomial there. */
HOST_AND_DEVICE double orbital_u(const orbital_factor *factor, const orbital_axis *axis,
                                 int32_t i) {
    return factor->scale * (axis->origin + (axis->first + i) * axis->spacing - factor->centre);
}

HOST_AND_DEVICE double orbital_polynomial(const orbital_factor *factor, double u) {
    const double *c = factor->polynomial;
    return ((((c[5] * u + c[4]) * u + c[3]) * u + c[2]) * u + c[1]) * u + c[0];
}

/* The arguments of every kernel. Those after the tables work on one batch of columns. */
typedef struct orbital_args {
    orbital_axis axes[3];
    const orbital_term *terms;
    int32_t term_count;
    int32_t slots; /* term_count, rounded up to whole groups */
    double error;  /* what screening may leave out at a point */

    int64_t first_column;
    float *column_peaks;  /* [column of the batch][slots]: bounds on W */
    int32_t *kept;        /* [tile of the batch][term_count]: its terms, in order */
    int32_t *kept_counts; /* [tile of the grid] */

    /* Floats, or doubles. A row's padding may be written. The steps are in values: from one y, x,
     * column and layer to the next. `skipped` is how many would come before `values`. */
    void *values;
    int64_t pitch, plane, column_step, layer_step, skipped;
} orbital_args;

/* Adds weight * orbital^2 to a density, or begins one with it. */
typedef struct orbital_square_args {
    const void *orbital;
    void *density;
    double weight;
    int32_t adds;
} orbital_square_args;

typedef struct orbital_gather_args {
    const float *values;
    const int64_t *offsets;
    float *gathered;
} orbital_gather_args;

typedef struct orbital_scan_args {
    const float *values;
    int64_t pitch;
    int32_t points;
} orbital_scan_args;

/* How many values in a row are not finite, as poison is not. */
HOST_AND_DEVICE int64_t orbital_unwritten_in_row(const orbital_scan_args *args, int64_t row) {
    const float *values = args->values + row * args->pitch;
    int32_t count = 0;
    for (int32_t z = 0; z < args->points; z++)
        count += !(fabsf(values[z]) <= FLT_MAX);
    return count;
}

/* One tile of a batch. */
typedef struct orbital_tile {
    int32_t index[3], size[3];
    const int32_t *kept;
    int32_t kept_count;
    int64_t offset; /* of its first point among the values */
    float *values;  /* that point, in single precision */
    int64_t plane;  /* floats from one x to the next */
} orbital_tile;

HOST_AND_DEVICE int32_t orbital_tile_size(const orbital_axis *axis, int32_t tile) {
    const int32_t left = axis->points - tile * TILE;
    return left < TILE ? left : TILE;
}

HOST_AND_DEVICE orbital_tile orbital_tile_at(const orbital_args *args, int64_t block) {
    orbital_tile tile;
    const int32_t column = (int32_t)args->first_column + (int32_t)block / args->axes[2].tiles;
    tile.index[0] = column / args->axes[1].tiles;
    tile.index[1] = column % args->axes[1].tiles;
    tile.index[2] = (int32_t)block % args->axes[2].tiles;
    for (int32_t axis = 0; axis < 3; axis++)
        tile.size[axis] = orbital_tile_size(&args->axes[axis], tile.index[axis]);
    tile.kept = args->kept + block * args->term_count;
    tile.kept_count = args->kept_counts[args->first_column * args->axes[2].tiles + block];
    tile.plane = args->plane;
    tile.offset = tile.index[0] * args->layer_step + tile.index[1] * args->column_step +
                  tile.index[2] * TILE - args->skipped;
    tile.values = (float *)args->values + tile.offset;
    return tile;
}

/* The TILE values of a factor in a tile. */
HOST_AND_DEVICE const float *orbital_row(const orbital_args *args, const orbital_tile *tile,
                                         int32_t axis, int32_t factor) {
    const orbital_axis *along = &args->axes[axis];
    return along->table + ((int64_t)factor * along->tiles + tile->index[axis]) * TILE;
}

/* The shape of a block of the CUDA kernel. Three fit on a Hopper multiprocessor. */
enum { CUDA_THREADS = 128, CUDA_ROWS = 552, CUDA_SHARED_BYTES = CUDA_ROWS * TILE * sizeof(float) };

#endif
