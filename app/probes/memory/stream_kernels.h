/* The four streaming operations, as every device's kernels do them. */
#ifndef APP_PROBES_MEMORY_STREAM_KERNELS_H
#define APP_PROBES_MEMORY_STREAM_KERNELS_H

#include <headroom/kernel_abi.h>

/* read: sum of b    write: a[i] = bits that vary with i    copy: a = b    triad: a = b + s c */
enum { STREAM_READ, STREAM_WRITE, STREAM_COPY, STREAM_TRIAD, STREAM_OPERATIONS };
enum { STREAM_SEED_B = 1, STREAM_SEED_C = 2 };

/* A power of two, so that the product is exact and fusing it changes nothing. */
#define STREAM_SCALAR 0.25
/* Element i of a write holds i times this, which keeps every data line switching. */
#define STREAM_WRITE_STEP 0x9e3779b97f4a7c15U

/* How a CPU thread goes through its share, which is a multiple of the grain. */
typedef struct stream_way {
    int32_t streaming; /* non-temporal stores */
    int32_t streams;   /* equal parts of the share, taken in step: 1 to 8, a power of two */
    int32_t prefetch;
} stream_way;

enum { STREAM_CPU_GRAIN = 256 };

typedef struct stream_args {
    double *a;
    const double *b, *c;
    uint32_t *checksum;
    int64_t first, count; /* the window, in elements */
    int64_t share;        /* CPU: elements that one thread takes at a time */
    int32_t operation;
    int32_t blocks; /* CPU: one a thread */
    stream_way way;
} stream_args;

/* A reduction over the window to an int64_t: the elements of `a` that are wrong. It spoils each as
 * it goes, so that the next measurement must write it again. */
HR_DECLARE_KERNEL(stream_count_wrong);

HR_DECLARE_KERNEL(stream_on_cpu);
HR_DECLARE_MODULE(stream_gpu);

#endif
