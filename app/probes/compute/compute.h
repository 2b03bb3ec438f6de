/* The compute probe's work, for a borrower. */
#ifndef APP_PROBES_COMPUTE_COMPUTE_H
#define APP_PROBES_COMPUTE_COMPUTE_H

#include "machine/hardware.h"
#include "measure/task.h"

/* Times and verifies `steps` steps of `words` words, and gives the multiply-adds of one repeat.
 * `words` is a multiple of CHAIN_BLOCK_WORDS, or on the CPU of CHAIN_CPU_WORDS for each thread. */
outcome compute_time_chains(task *work, arithmetic type, int32_t steps, int64_t words,
                            double *multiply_adds);

#endif
