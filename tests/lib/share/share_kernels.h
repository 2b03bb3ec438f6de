#ifndef TESTS_LIB_SHARE_SHARE_KERNELS_H
#define TESTS_LIB_SHARE_SHARE_KERNELS_H

#include <headroom/kernel_abi.h>

typedef struct orbit_args {
    const double *from;
    double *to;
    int64_t first;
    int32_t steps;
} orbit_args;

/* A chaotic map, so that one wrong bit shows. */
HR_DECLARE_KERNEL(orbit);

#endif
