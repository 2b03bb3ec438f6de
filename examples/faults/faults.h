/* A field of cells decays, and is driven by frames of forcing that come from the host. Each step is
 *     cell = cell * decay + gain(step) * frame
 * and a new frame arrives for every period of steps. */
#ifndef EXAMPLES_FAULTS_H
#define EXAMPLES_FAULTS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PERIOD = 10, FRAMES = 3, CELLS_PER_FORCING = 4 };

typedef enum fault {
    HEALTHY,
    PARALLELISM,
    LAUNCHES,
    PAGEABLE,
    TINY_COPIES,
    REPEATED_COPIES,
    PAGING,
    WAITS,
    HOST,
    ROOF,
    IMBALANCE,
    FAULT_COUNT
} fault;

/* One rank's part of the field, in host memory. */
typedef struct problem {
    fault fault;
    int periods, ranks, local_rank;
    size_t first, count; /* cells; both are multiples of CELLS_PER_FORCING */
    float *cells, *decay, *frames[FRAMES];
} problem;

float gain_of(const problem *part, int step);
void meet_other_ranks(void);
double seconds_now(void);

/* Takes every step, leaves the result in `cells`, and gives the seconds of the loop. */
double run_on_gpu(const problem *part);

#ifdef __cplusplus
}
#endif

#endif
