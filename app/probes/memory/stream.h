/* Three arrays, and one verified measurement of a kernel that streams through them. */
#ifndef APP_PROBES_MEMORY_STREAM_H
#define APP_PROBES_MEMORY_STREAM_H

#include "probes/common/footprint.h"
#include "probes/memory/stream_kernels.h"

typedef struct stream_arrays {
    task *work;
    stream_args args;
    footprint size;
    int64_t cursor;
} stream_arrays;

/* Allocates and fills the arrays. On the CPU each thread first touches what it will work on in
 * windows of `window` elements, of which the arrays hold a whole number. */
outcome stream_arrays_create(task *work, uint64_t wanted_bytes, int64_t window,
                             stream_arrays *arrays);
void stream_arrays_destroy(stream_arrays *arrays);

typedef struct stream_shape {
    hr_kernel kernel;
    int64_t blocks, window; /* of one launch */
    stream_way way;
    double seconds; /* to spend on samples */
    size_t min_samples;
} stream_shape;

/* OUTCOME_WRONG_ANSWER if any element that the timed launches touched is wrong. */
outcome stream_measure(stream_arrays *arrays, int operation, const stream_shape *shape,
                       timing *measured);

/* A record with all that the operation and the window settle. */
record stream_record(const stream_arrays *arrays, int operation, int64_t window,
                     const timing *measured);

/* The probe, on each kind of device. */
outcome memory_on_cpu(task *work);
outcome memory_on_gpu(task *work);

#endif
