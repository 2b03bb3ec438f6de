/* Times one instruction in one arrangement, and checks every sum of the last launch. */
#ifndef APP_PROBES_MATRIX_TRIAL_H
#define APP_PROBES_MATRIX_TRIAL_H

#include "probes/matrix/operands.h"

typedef struct arrangement {
    int32_t blocks, warps, chains; /* a block is an SM, or a thread of the CPU */
} arrangement;

typedef struct bench {
    task *work;
    operands *host;
    struct stored_operands *stored; /* the rest are on the device */
    double *expected;
    void *sums;
    block_time *times; /* [MAX_SAMPLES][blocks], used in turn */
    arrangement shape;
    int32_t last_rounds;
    size_t samples_begun;
} bench;

typedef struct trial {
    const instruction *op;
    arrangement shape;
    timing measured;   /* of one round; its clock is, on a GPU, the kernel's own cycles a second */
    double operations; /* of one round */
    double cycles;     /* of one step of every chain; 0 if not known */
} trial;

/* bench_close is due either way. */
outcome bench_open(task *work, bench *made);
void bench_close(bench *made);

outcome bench_load(bench *table, const instruction *op, bool zeros);

/* For the instruction loaded. `plan` gives only how long to sample. */
outcome bench_time(bench *table, arrangement shape, timing_plan plan, trial *result);

/* Part of bench_time. OUTCOME_WRONG_ANSWER unless the sums are those of that many rounds. */
outcome bench_verify(bench *table, int32_t rounds);

/* task_time, keeping on a GPU only the last third of a long series: a card takes a tenth of a
 * second or more to find the clock that its power cap allows. */
outcome time_settled(task *work, const timing_plan *plan, timing *measured);

/* Operations of one SM or core in one cycle; 0 if not known. */
double trial_per_clock(const trial *result);

#endif
