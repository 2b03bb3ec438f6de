/* One stage of a step, out = base + step * tendency(in), as every kernel for it sees it.
 *
 * A field is q[tracer][cell][level], with columns `pitch` apart. The cells of all of a rank's parts
 * lie end to end, so that one launch serves them all. Kernels may compute on a column's padding,
 * but none of it reaches a level. Every kernel rounds in the order of stage_value. */
#ifndef APP_WORKLOADS_ATMOSPHERE_STAGE_H
#define APP_WORKLOADS_ATMOSPHERE_STAGE_H

#include "support/bits.h"

#include <math.h>
#include <stdbool.h>

enum { SIDES = 6, STAGES = 3 };

/* What a step counts for each cell, level and tracer. The first stage's `base` is its `in`. */
enum { STEP_BYTES = 16 + 24 + 24, STEP_OPERATIONS = STAGES * (2 + 3 * SIDES + 2) };

/* Pitches are multiples of these: a cache line of the CPU, and a sector of the GPU. */
enum { CPU_GRAIN = 8, GPU_GRAIN = 4 };

enum { CUDA_PATCH = 16, CUDA_LANES = 16, CUDA_THREADS = CUDA_PATCH * CUDA_LANES };

/* A pentagon's sixth neighbour is itself, with no weight. */
typedef struct __attribute__((aligned(16))) stencil {
    int32_t cell, neighbours[SIDES], unused;
    double weights[SIDES];
} stencil;

typedef struct field_shape {
    int64_t cells; /* ghosts included */
    int32_t levels, pitch, tracers;
} field_shape;

typedef struct stage_args {
    const stencil *stencils;
    const double *in, *base;
    double *out; /* may be `base`, but not `in` */
    field_shape shape;
    double step;
    int32_t count;     /* of stencils */
    int32_t blocks;    /* the tuned kernels': how many share one tracer's stencils */
    bool beyond_cache; /* the CPU then stores past its caches */
} stage_args;

HOST_AND_DEVICE int64_t column_start(const field_shape *shape, int64_t tracer, int64_t cell) {
    return (tracer * shape->cells + cell) * shape->pitch;
}

/* The upward wind is 1, so this is w / (2 dz). */
HOST_AND_DEVICE double vertical_weight(const field_shape *shape) {
    return 0.5 * shape->levels;
}

/* Each side carries the mean of its two cells; the half is in its weight. */
HOST_AND_DEVICE double stage_value(const stage_args *a, const double weights[SIDES], double base,
                                   double own, double below, double above,
                                   const double beside[SIDES]) {
    double tendency = vertical_weight(&a->shape) * (below - above);
    for (int side = 0; side < SIDES; side++)
        tendency = fma(weights[side], own + beside[side], tendency);
    return fma(a->step, tendency, base);
}

#endif
