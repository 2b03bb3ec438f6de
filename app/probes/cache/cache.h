/* The cache probe's work, for a borrower. */
#ifndef APP_PROBES_CACHE_CACHE_H
#define APP_PROBES_CACHE_CACHE_H

#include "measure/task.h"

/* Up to here a GPU's reads go through L1: twice the largest L1 there is. */
enum { L1_KERNEL_LIMIT = 512 << 10 };

/* Times and verifies the rereading of `bytes`, and gives the bytes read in one repeat. `bytes` is a
 * multiple of L2_STEP_BYTES, or on the CPU of CPU_STEP_BYTES for each thread. */
outcome cache_time_rereading(task *work, uint64_t bytes, double *read);

#endif
