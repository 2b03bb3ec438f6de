/* One run of the sum workload on one device: this rank's part of the terms. */
#ifndef APP_WORKLOADS_SUM_SUMMING_H
#define APP_WORKLOADS_SUM_SUMMING_H

#include "measure/task.h"
#include "support/npy.h"
#include "workloads/sum/strays.h"

typedef struct summing {
    task *work;
    const npy_file *input;       /* NULL for the built-in terms */
    int64_t total, first, count; /* of all ranks; and this rank's part */

    /* A part larger than memory passes through in turns, and the last turn is what is timed. */
    double *values; /* on the device */
    int64_t capacity, resident;
    strays *all, *last_turn;
    hr_sum exact; /* of the part */

    struct {
        hr_sum sum;
        double rounded, plain;
    } * scratch; /* on the device */
} summing;

/* What every record of the run has. */
record summing_record(const summing *s, const char *name, const char *unit);

/* Times and verifies both sums of the resident terms, and records their speeds. Collective. */
outcome summing_record_rates(summing *s);

/* The exact sum over all ranks, and how far the other methods are from it. Collective. */
outcome summing_record_values(summing *s);

#endif
