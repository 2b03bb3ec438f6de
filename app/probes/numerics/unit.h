/* A matrix unit as a black box, which gives inner products. */
#ifndef APP_PROBES_NUMERICS_UNIT_H
#define APP_PROBES_NUMERICS_UNIT_H

#include "numerics/formats.h"
#include "support/outcome.h"

#include <math.h>
#include <stddef.h>

enum { UNIT_MAX_K = 128, UNIT_MAX_BATCH = 8000 };

/* Case i is c[i] plus the products of the k values that start at a[i * k] and b[i * k]. They are
 * floats, but for an FP64 unit, where they and the answers are doubles. */
typedef struct batch {
    size_t count, k;
    const void *a, *b, *c;
} batch;

typedef outcome unit_function(void *state, const batch *cases, void *d);

typedef struct matrix_unit {
    number_format format;
    size_t depth; /* products in one instruction; it divides UNIT_MAX_K, and every batch's k */
    unit_function *evaluate;
    void *state;
} matrix_unit;

/* One inner product, with zeros where nothing is set. */
typedef struct trial {
    float a[UNIT_MAX_K], b[UNIT_MAX_K], c;
} trial;

static inline outcome unit_try(const matrix_unit *unit, const trial *one, size_t k, float *d) {
    return unit->evaluate(unit->state, &(batch){1, k, one->a, one->b, &one->c}, d);
}

/* Answers match if their bits do, or if both are NaN. */
static inline bool same_answer(double x, double y) {
    return bits_of_double(x) == bits_of_double(y) || (isnan(x) && isnan(y));
}

#endif
