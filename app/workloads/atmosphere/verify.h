/* The last state, held against the scheme's own solution and against the true one. */
#ifndef APP_WORKLOADS_ATMOSPHERE_VERIFY_H
#define APP_WORKLOADS_ATMOSPHERE_VERIFY_H

#include "workloads/atmosphere/model.h"

typedef struct tracer_errors {
    double departure;    /* the largest, from the scheme's own solution */
    double l1, l2, linf; /* relative, from the true solution */
    double mass_drift;   /* relative */
    uint64_t checksum;
} tracer_errors;

/* After all of the scenario's steps. OUTCOME_WRONG_ANSWER if any value departs by more than
 * rounding explains. Overwrites the stages' fields. Collective. */
outcome tracer_model_verify(tracer_model *m, tracer_errors *found);

#endif
