/* Each thread reads its own part in the widest vectors, into eight sums, so that in L1 the load
 * ports are the limit and not the adder's latency. */
#include "probes/common/vector.h"

#include "probes/cache/reread.h"
#include "probes/common/checksum.h"

enum { SUMS = 8, STEP = CPU_STEP_BYTES / VECTOR_BYTES };

HR_BLOCK_KERNEL(reread_on_cpu, reread_args, args, block, 1) {
    const vector_u32 *begin = (const vector_u32 *)(args->buffer + block * args->stride);
    const vector_u32 *end = begin + (int64_t)args->steps * STEP;
    vector_u32 sums[SUMS] = {{0}}, total = {0};
    for (uint32_t pass = 0; pass < args->passes; pass++) {
        for (const vector_u32 *at = begin; at < end; at += STEP) {
            HR_UNROLL
            for (int k = 0; k < STEP; k++) {
                sums[k % SUMS] += at[k];
                OPAQUE(sums[k % SUMS]);
            }
        }
    }
    HR_UNROLL
    for (int k = 0; k < SUMS; k++)
        total += sums[k];
    hr_atomic_add(CHECKSUM_SLOT(args->checksum, block), vector_sum(total));
}
