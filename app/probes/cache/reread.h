/* Kernels that read one buffer over and over, and add up its words. */
#ifndef APP_PROBES_CACHE_REREAD_H
#define APP_PROBES_CACHE_REREAD_H

#include <headroom/kernel_abi.h>

enum {
    CPU_STEP_BYTES = 1024,
    L1_THREADS = 1024,
    L1_STEP_BYTES = L1_THREADS * 16,
    L1_DEPTH = 8,
    L2_THREADS = 256,
    L2_DEPTH = 8,
    L2_STEP_BYTES = L2_THREADS * 16 * L2_DEPTH
};

typedef struct reread_args {
    const char *buffer;
    uint32_t *checksum;
    int64_t stride; /* CPU: bytes from one thread's part to the next */
    uint32_t steps; /* in the buffer, or in a thread's part */
    uint32_t passes;
    uint32_t in_step; /* GPU: the buffer may not fit in L1 */
} reread_args;

HR_DECLARE_KERNEL(reread_on_cpu);
HR_DECLARE_MODULE(reread_gpu);

#endif
