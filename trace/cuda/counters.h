/* Reads a GPU's counters through CUPTI's range profiler, which runs each kernel several times and
 * restores its memory in between. The profile and the energy probe share this. One thread at a
 * time may call, with the context current. */
#ifndef TRACE_CUDA_COUNTERS_H
#define TRACE_CUDA_COUNTERS_H

#include "counts.h"

#include <stdbool.h>

typedef struct counters counters;

enum { MAX_COUNTED_KERNELS = 32 };

/* For the calling thread's current context. NULL if counters cannot be had. From the first reading
 * until it rests or is closed, no other process can read that GPU's counters. */
counters *counters_open(void);
void counters_rest(counters *reader);
void counters_close(counters *reader);

/* `sum` is over the kernels launched between the two, at most MAX_COUNTED_KERNELS. */
bool counters_begin(counters *reader);
bool counters_end(counters *reader, kernel_counts *sum);

/* Replay empties the caches. This instead runs each kernel once, with the caches as they are, and
 * reads only its time, its instructions and its bytes from DRAM, L2 and L1. The first
 * such reading after a full one sets the counters up anew, which also disturbs the caches. */
bool counters_begin_in_place(counters *reader);

/* Puts such a reading into a full one, if the two are of the same work by their instructions. */
bool counts_amend(kernel_counts *all, const kernel_counts *in_place);

/* Why the last call failed, as a sentence for the user. */
const char *counters_failure(void);

#endif
