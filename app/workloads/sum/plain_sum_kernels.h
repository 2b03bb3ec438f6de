/* The plain sums that the exact one is timed beside: as fast as they can be, in any order. */
#ifndef APP_WORKLOADS_SUM_PLAIN_SUM_KERNELS_H
#define APP_WORKLOADS_SUM_PLAIN_SUM_KERNELS_H

#include <headroom/kernel_abi.h>

typedef struct plain_sum_args {
    const double *values;
    double *total; /* CPU: added to */
    int64_t count, blocks;
} plain_sum_args;

HR_DECLARE_KERNEL(plain_sum);
HR_DECLARE_KERNEL(plain_sum_on_cpu);
HR_DECLARE_KERNEL(sum_of_magnitudes);

#endif
