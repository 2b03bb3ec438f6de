/* The solutions as kernels see them. Each is a few factors for a cell times a few for a level, so
 * the host works those out, and every device starts from the same bits. */
#ifndef APP_WORKLOADS_ATMOSPHERE_SOLUTION_H
#define APP_WORKLOADS_ATMOSPHERE_SOLUTION_H

#include "workloads/atmosphere/stage.h"

#include <headroom/kernel_abi.h>

/* The scheme's own solution in a column is mean + Im((real + i imaginary) e^(i phase)) / 2. */
typedef struct wave {
    double mean, real, imaginary;
} wave;

typedef struct cell_factors {
    double area;
    double first_hill, last_hill; /* the true solution's, at the start and the end */
    wave last_wave;
} cell_factors;

typedef struct level_factors {
    double sine, cosine; /* of the phase at the start */
    double last_profile; /* the true solution's, at the end */
} level_factors;

/* Each is a term times its cell's area. They are written in these pairs. */
typedef enum term_kind {
    ERROR_SIZE,
    TRUE_SIZE,
    ERROR_SQUARE,
    TRUE_SQUARE,
    LAST_MASS,
    FIRST_MASS,
    TERM_KINDS
} term_kind;

typedef struct solution_args {
    double *fields[STAGES]; /* the state, and the stages' two */
    field_shape shape;
    const stencil *stencils;
    const cell_factors *cells;
    const level_factors *levels; /* [tracer][level] */
    int64_t owned;               /* the stencils of so many come first */
    int32_t term;                /* the first of the pair to write */
} solution_args;

/* The largest departure from the scheme's own solution, and its index in the field. */
typedef struct departure {
    double size;
    int64_t at;
} departure;

typedef struct extremes {
    double error, truth;
} extremes;

/* For each of the shape's cells times its pitch: starts the state, and spoils the other two. */
HR_DECLARE_KERNEL(atmosphere_start);

/* These are for each owned cell times the levels. The first packs a pair of terms into the stages'
 * fields, and the others are reductions. */
HR_DECLARE_KERNEL(atmosphere_terms);
HR_DECLARE_KERNEL(atmosphere_departure);
HR_DECLARE_KERNEL(atmosphere_extremes);

#endif
