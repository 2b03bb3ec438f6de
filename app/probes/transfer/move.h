/* A copy done by a kernel, for memory that kernels reach across the link. */
#ifndef APP_PROBES_TRANSFER_MOVE_H
#define APP_PROBES_TRANSFER_MOVE_H

#include <headroom/kernel_abi.h>

enum { MOVE_THREADS = 512 };

typedef struct move_args {
    void *to;
    const void *from;
    uint64_t bytes; /* a multiple of 16 */
} move_args;

HR_DECLARE_MODULE(move_gpu);

#endif
