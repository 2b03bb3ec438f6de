#ifndef TESTS_LIB_DEVICE_KERNELS_H
#define TESTS_LIB_DEVICE_KERNELS_H

#include <headroom/kernel_abi.h>

typedef struct vector_args {
    const double *x;
    double *y;
    double a;
    int64_t count;
} vector_args;

typedef struct place {
    double value;
    int64_t index;
} place;

typedef struct tally {
    int32_t add32, min32, max32, winners;
    uint32_t add_unsigned, max_unsigned, lock, padding;
    int64_t add64, min64;
    uint64_t max_unsigned64, swapped;
    double add_double;
    float add_float;
} tally;

typedef struct tally_args {
    tally *totals;
} tally_args;

enum { SCAN_THREADS = 96, HISTOGRAM_BINS = 16 };

typedef struct scan_args {
    const int32_t *in;
    int32_t *out;
} scan_args;

HR_DECLARE_KERNEL(fused);
HR_DECLARE_KERNEL(unfused);
HR_DECLARE_KERNEL(weigh_by_table);
HR_DECLARE_KERNEL(sum_values);
HR_DECLARE_KERNEL(sum_indices);
HR_DECLARE_KERNEL(find_least);
HR_DECLARE_KERNEL(use_atomics);
HR_DECLARE_KERNEL(scan_blocks);
HR_DECLARE_KERNEL(histogram);

#endif
