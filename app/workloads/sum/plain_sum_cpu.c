/* Each thread sums one contiguous share into eight vectors, which hides the adder's latency. It
 * fetches ahead as the exact sum does. The limit is memory. */
#include "probes/common/vector.h"

#include "workloads/sum/plain_sum_kernels.h"

enum { SUMS = 8, LANES = VECTOR_BYTES / 8, STEP = SUMS * LANES };

HR_BLOCK_KERNEL(plain_sum_on_cpu, plain_sum_args, args, block, 1) {
    const int64_t share = args->count / args->blocks / 64 * 64;
    const int64_t end = block + 1 == args->blocks ? args->count : (block + 1) * share;
    vector_f64 sums[SUMS] = {{0}};
    double total = 0;
    int64_t i = block * share;
    for (; i + STEP <= end; i += STEP) {
        HR_UNROLL
        for (int k = 0; k < SUMS; k++) {
            if (k * LANES % 8 == 0)
                __builtin_prefetch(args->values + i + k * LANES + 512);
            sums[k] += *(const vector_f64 *)(args->values + i + k * LANES);
        }
    }
    for (; i < end; i++)
        total += args->values[i];
    HR_UNROLL
    for (int k = 0; k < STEP; k++)
        total += sums[k / LANES][k % LANES];
    hr_atomic_add(args->total, total);
}
