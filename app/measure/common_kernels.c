#include "measure/common_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(empty_kernel, empty_args, args, i) {
    if (args->counter)
        hr_atomic_add(args->counter, (int64_t)1);
}

HR_KERNEL(pattern_fill, pattern_args, args, i) {
    args->values[args->first + i] = pattern_value(args->seed, args->first + i);
}

HR_REDUCE_KERNEL(pattern_count_wrong, pattern_args, args, i, int64_t, HR_SUM, 0) {
    return args->values[args->first + i] != pattern_value(args->seed, args->first + i);
}

HR_REDUCE_KERNEL(pattern_checksum, pattern_args, args, i, uint32_t, HR_SUM, 0) {
    const uint64_t bits = pattern_bits(args->seed, args->first + i);
    return (uint32_t)bits + (uint32_t)(bits >> 32);
}
