/* Counts loads with the GPU's counters, as `headroom profile --counters` counts kernels. */
#ifndef APP_PROBES_ENERGY_COUNTING_H
#define APP_PROBES_ENERGY_COUNTING_H

#include "cuda/counters.h"
#include "probes/energy/loads.h"

/* OUTCOME_UNAVAILABLE, with the reason, where counters cannot be had. */
outcome counting_open(const task *work, counters **reader);
void counting_close(const task *work, counters *reader);

/* Runs the load once more, and sets its counts. */
outcome counting_count(const task *work, counters *reader, load_result *result);

#endif
