/* Stands in for the driver and the CUDA layer, as far as a call's site goes. Built as libcuda. */
#include "trace.h"

int descend(int depth);
int __wrap___cudaLaunchKernel(void);
int __wrap_cudaLaunchKernel(void);

/* Calls from `depth` frames down, each of 256 bytes or more. */
int descend(int depth) { /* NOLINT(misc-no-recursion) */
    volatile char frame[256] = {0};
    if (depth > 0)
        return descend(depth - 1) + frame[0];
    const int64_t now = trace_now();
    hr_trace_send_with_site(&(trace_event){.kind = EVENT_CALL, .start = now, .end = now});
    return frame[0];
}

/* The runtime's entry for <<<>>>, in CUDA 13 and in CUDA 12. */
int __wrap___cudaLaunchKernel(void) {
    return descend(3);
}

int __wrap_cudaLaunchKernel(void) {
    return descend(3);
}
