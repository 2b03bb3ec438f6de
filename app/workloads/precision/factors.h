/* The two matrices to multiply, in host memory. */
#ifndef APP_WORKLOADS_PRECISION_FACTORS_H
#define APP_WORKLOADS_PRECISION_FACTORS_H

#include "workloads/precision/forms.h"

/* A by rows, or B by columns: `lines` runs of k values, every one finite. */
typedef struct factor {
    double *values;
    int64_t lines;
    double largest; /* magnitude */
} factor;

typedef struct factors {
    factor side[SIDES];
    int64_t k;
    phrase name;
} factors;

/* factors_destroy is due whether or not these succeed. */
outcome factors_read(const char *a_path, const char *b_path, factors *pair);
/* Seeded standard normal values: A is `lines` by k, and B is k by `lines`. */
outcome factors_make(int64_t lines, int64_t k, factors *pair);
void factors_destroy(factors *pair);

static inline const double *factors_line(const factors *pair, int side, int64_t line) {
    return pair->side[side].values + line * pair->k;
}

/* "B[3, 7]", counted from 0, for an index into that side's values. */
phrase factors_position(const factors *pair, int side, int64_t index);

#endif
