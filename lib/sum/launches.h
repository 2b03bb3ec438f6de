/* The kernels behind headroom/sum.h, and their arguments. */
#ifndef LIB_SUM_LAUNCHES_H
#define LIB_SUM_LAUNCHES_H

#include <headroom/sum.h>

/* What the terms are. */
enum { DOUBLES, FLOATS, DOUBLE_PRODUCTS, FLOAT_PRODUCTS };

/* A GPU block takes at most TILES_A_BLOCK tiles, in each of which a thread has a batch. That bounds
 * how often a slice or a digit is added to, and so how much room it needs. */
enum { SUM_THREADS = 256, BATCH = 16, TILES_A_BLOCK = 16 };

#define ELEMENTS_A_BATCH(terms) ((terms) == DOUBLE_PRODUCTS ? BATCH / 2 : BATCH)

typedef struct accumulate_args {
    hr_sum *sum;
    const void *x, *y;
    int64_t count, blocks;
    int32_t terms;
} accumulate_args;

HR_DECLARE_KERNEL(hr_accumulate_on_cpu);
HR_DECLARE_KERNEL(hr_accumulate_doubles);
HR_DECLARE_KERNEL(hr_accumulate_floats);
HR_DECLARE_KERNEL(hr_accumulate_double_products);
HR_DECLARE_KERNEL(hr_accumulate_float_products);

typedef struct finish_args {
    const hr_sum *from;
    void *to;      /* sums, doubles or floats */
    int32_t width; /* of a rounded result, in bits */
} finish_args;

HR_DECLARE_KERNEL(hr_merge_sums);
HR_DECLARE_KERNEL(hr_round_sums);

/* Each column's exactly rounded sum goes to its first row. */
typedef struct rows_args {
    double *rows;
    int64_t pitch;
    int32_t count;
    double one, least; /* 1 and 2^-1074, which the compiler must not know */
} rows_args;

HR_DECLARE_KERNEL(hr_add_rows);

typedef struct bins_args {
    hr_bin *bins;
    int64_t bin_count;
    const int64_t *index;
    const double *values;
    double *totals;
    int64_t *faults;
    int32_t scale;
} bins_args;

HR_DECLARE_KERNEL(hr_scatter_to_bins);
HR_DECLARE_KERNEL(hr_total_bins);

#endif
