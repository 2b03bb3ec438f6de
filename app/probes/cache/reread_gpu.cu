/* A kernel for each level, since no one kernel measures both truly. */
#include "probes/cache/reread.h"
#include "probes/common/checksum.h"

/* One block on each SM goes round the whole buffer, 16 bytes a thread with eight loads in flight.
 * No two threads of a block read the same bytes, so only the buffer's size decides what L1 holds.
 * The limit is L1's 128 bytes a clock. `passes` is a multiple of the depth. */
extern "C" __global__ void __launch_bounds__(L1_THREADS) reread_through_l1(reread_args args) {
    const char *own = args.buffer + 16 * threadIdx.x;
    const uint32_t bytes = args.steps * L1_STEP_BYTES;
    uint32_t offset = blockIdx.x % args.steps * L1_STEP_BYTES, sum = 0;
    for (uint32_t left = args.steps * (args.passes / L1_DEPTH); left > 0; left--) {
        uint4 words[L1_DEPTH];
#pragma unroll
        for (int k = 0; k < L1_DEPTH; k++) {
            words[k] = __ldca((const uint4 *)(own + offset));
            offset = offset + L1_STEP_BYTES == bytes ? 0 : offset + L1_STEP_BYTES;
        }
#pragma unroll
        for (int k = 0; k < L1_DEPTH; k++)
            sum += sum_of_words(words[k]);
        /* Left alone, a few warps would run ahead, and keep their part of a larger buffer in L1. */
        if (args.in_step)
            __syncthreads();
    }
    checksum_add(args.checksum, sum);
}

/* Block b reads step b of the buffer, wrapping round, and bypasses L1. Blocks start in order, so
 * each byte comes back only after all the others, to whichever SM is free. */
extern "C" __global__ void __launch_bounds__(L2_THREADS) reread_past_l1(reread_args args) {
    const uint4 *own =
        (const uint4 *)(args.buffer + (size_t)(blockIdx.x % args.steps) * L2_STEP_BYTES);
    uint4 words[L2_DEPTH];
    uint32_t sum = 0;
#pragma unroll
    for (int k = 0; k < L2_DEPTH; k++)
        words[k] = __ldcg(own + k * L2_THREADS + threadIdx.x);
#pragma unroll
    for (int k = 0; k < L2_DEPTH; k++)
        sum += sum_of_words(words[k]);
    checksum_add(args.checksum, sum);
}
