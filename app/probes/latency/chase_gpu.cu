/* One thread follows the chain, timed by its SM's cycle counter.
 *
 * A lap of a large chain takes one thread most of a second. So the whole block first touches the
 * lines in the chain's order, which leaves the caches as a lap would, in a few milliseconds. */
#include "probes/latency/chain_kernels.h"

static __device__ __forceinline__ const char *follow(const char *node) {
    asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(node)::"memory");
    return node;
}

static __device__ __forceinline__ int64_t nanoseconds(void) {
    int64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
    return now;
}

extern "C" __global__ void __launch_bounds__(CHASE_THREADS) chase(chain_args chain) {
    if (blockIdx.x != chain.block)
        return;
    const int64_t began = nanoseconds(), first_cycle = clock64();
    for (uint32_t k = 0; k < chain.nodes; k += CHASE_THREADS) {
        const bool broken =
            k + threadIdx.x < chain.nodes && !follow(chain_node(&chain, k + threadIdx.x));
        if (__syncthreads_or(broken))
            return;
    }
    if (threadIdx.x != 0)
        return;
    const char *node = chain_node(&chain, 0);
    int64_t start = 0;
    /* The first round fetches the instructions, and is not timed. */
#pragma unroll 1
    for (uint32_t done = 0; done <= chain.steps; done += CHASE_UNROLL) {
#pragma unroll
        for (int k = 0; k < CHASE_UNROLL; k++)
            node = follow(node);
        start = done == 0 ? clock64() : start;
    }
    const int64_t stop = clock64();
    *chain.result = {node, stop - start, stop - first_cycle, nanoseconds() - began};
}
