/* One mode, timed and verified; and the records of all the modes that were tried. */
#ifndef APP_WORKLOADS_ATMOSPHERE_TRIAL_H
#define APP_WORKLOADS_ATMOSPHERE_TRIAL_H

#include "support/text.h"
#include "workloads/atmosphere/verify.h"

typedef struct mode_trial {
    exchange_mode mode;
    timing measured;
    double slower_round; /* in a comparison: the median seconds of the round that was not kept */
    int64_t timed_steps; /* in one sample */
    tracer_errors errors;
    const char *kernel;
    phrase transport, transport_reason;
    double ghosts;    /* of all parts */
    double redundant; /* ghosts computed for each owned cell, on average over the stages */
} mode_trial;

/* Collective. */
outcome mode_trial_run(const scenario *s, const problem *p, exchange_mode mode, mode_trial *trial);

/* Takes one trial for each of the scenario's modes. Rank 0 writes for those that share the case. */
outcome mode_trials_record(const scenario *s, const mode_trial *trials);

#endif
