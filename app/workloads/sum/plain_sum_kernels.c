#include "workloads/sum/plain_sum_kernels.h"

#include <headroom/kernel.h>

HR_REDUCE_KERNEL(plain_sum, plain_sum_args, args, i, double, HR_SUM, 0) {
    return args->values[i];
}

HR_REDUCE_KERNEL(sum_of_magnitudes, plain_sum_args, args, i, double, HR_SUM, 0) {
    return fabs(args->values[i]);
}
