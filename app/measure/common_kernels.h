/* Kernels that the harness and several probes use. */
#ifndef APP_MEASURE_COMMON_KERNELS_H
#define APP_MEASURE_COMMON_KERNELS_H

#include "support/random.h"

#include <headroom/kernel_abi.h>

typedef struct empty_args {
    int64_t *counter; /* if not NULL, it is raised by one */
} empty_args;

HR_DECLARE_KERNEL(empty_kernel);

/* Element `index` of the test array `seed`: in [1, 2), with every bit of the fraction random. */
HOST_AND_DEVICE double pattern_value(uint64_t seed, int64_t index) {
    return 1 + (double)(int64_t)(random_bits(seed, (uint64_t)index) >> 12) * 0x1p-52;
}

typedef struct pattern_args {
    double *values;
    uint64_t seed;
} pattern_args;

HR_DECLARE_KERNEL(pattern_fill);
/* A reduction to an int64_t: how many elements differ from the pattern. */
HR_DECLARE_KERNEL(pattern_count_wrong);

#endif
