/* One random cycle through a buffer's cache lines. Each line begins with the address of the next.
 * The order is a formula, so it is built in parallel, and where a chase must end is known. */
#ifndef APP_PROBES_LATENCY_CHAIN_KERNELS_H
#define APP_PROBES_LATENCY_CHAIN_KERNELS_H

#include "support/bits.h"

#include <headroom/kernel_abi.h>

enum { CHASE_UNROLL = 64, CHASE_THREADS = 1024 };

/* What a chase on a GPU leaves. */
typedef struct chase_result {
    const char *end;
    int64_t cycles;                          /* of the timed steps */
    int64_t whole_cycles, whole_nanoseconds; /* of all the kernel, which give the clock */
} chase_result;

typedef struct chain_args {
    char *buffer;
    uint32_t nodes, line_bytes;
    uint32_t bits;  /* the fewest that count every node */
    uint32_t block; /* GPU: the one that chases */
    uint32_t steps; /* GPU: a multiple of CHASE_UNROLL */
    chase_result *result;
} chain_args;

/* The line at place `k` of the cycle. Each round permutes the numbers of that many bits, and going
 * on until the number is a node's permutes the nodes. */
HOST_AND_DEVICE char *chain_node(const chain_args *chain, uint32_t k) {
    const uint32_t mask = (1U << chain->bits) - 1, shift = (chain->bits + 1) / 2;
    do {
        for (int round = 0; round < 3; round++) {
            k = (k * 0x9e3779b1U + 0x7f4a7c15U) & mask;
            k ^= k >> shift;
        }
    } while (k >= chain->nodes);
    return chain->buffer + (uint64_t)k * chain->line_bytes;
}

HR_DECLARE_KERNEL(chain_link);
HR_DECLARE_MODULE(chase_gpu);

#endif
