/* Kernels that the harness and several probes use. */
#ifndef APP_MEASURE_COMMON_KERNELS_H
#define APP_MEASURE_COMMON_KERNELS_H

#include "support/bits.h"
#include "support/random.h"

#include <headroom/kernel_abi.h>

typedef struct empty_args {
    int64_t *counter; /* if not NULL, it is raised by one */
} empty_args;

HR_DECLARE_KERNEL(empty_kernel);

/* Element `index` of the test array `seed`: in [1, 2), with every bit of the fraction random. */
HOST_AND_DEVICE uint64_t pattern_bits(uint64_t seed, int64_t index) {
    return 0x3ff0000000000000U | random_bits(seed, (uint64_t)index) >> 12;
}

HOST_AND_DEVICE double pattern_value(uint64_t seed, int64_t index) {
    return double_from_bits(pattern_bits(seed, index));
}

typedef struct pattern_args {
    double *values;
    uint64_t seed;
    int64_t first; /* index i of the launch is element first + i */
} pattern_args;

HR_DECLARE_KERNEL(pattern_fill);
/* A reduction to an int64_t: how many elements differ from the pattern. */
HR_DECLARE_KERNEL(pattern_count_wrong);
/* A reduction to a uint32_t: the sum of the pattern's 32-bit halves, worked out without reading
 * `values`. A kernel that reads the array must find the same. */
HR_DECLARE_KERNEL(pattern_checksum);

#endif
