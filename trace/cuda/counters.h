/* Reads a GPU's counters through CUPTI's range profiler, which runs each kernel several times and
 * restores its memory in between. The profile and the energy probe share this. One thread at a
 * time may call, with the context current. */
#ifndef TRACE_CUDA_COUNTERS_H
#define TRACE_CUDA_COUNTERS_H

#include "counts.h"

#include <stdbool.h>

typedef struct counters counters;

enum { MAX_COUNTED_KERNELS = 32 };

/* For the calling thread's current context. NULL if counters cannot be had. */
counters *counters_open(void);
void counters_close(counters *reader);

/* `sum` is over the kernels launched between the two, at most MAX_COUNTED_KERNELS. */
bool counters_begin(counters *reader);
bool counters_end(counters *reader, kernel_counts *sum);

/* Why the last call failed, as a sentence for the user. */
const char *counters_failure(void);

#endif
