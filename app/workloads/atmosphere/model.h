/* The model on one rank's device, in one mode: its fields, its exchanges and its steps. */
#ifndef APP_WORKLOADS_ATMOSPHERE_MODEL_H
#define APP_WORKLOADS_ATMOSPHERE_MODEL_H

#include "workloads/atmosphere/layout.h"

typedef struct tracer_model {
    const scenario *s;
    exchange_mode mode;
    double step;
    part_layout layout;
    solution_args data;
    const hr_kernel *kernel;

    hr_halo *plans[2]; /* for a stage's result, and if the depth needs it for the state too */
    void **pointers;   /* room for a plan's list of fields */
    void *blocks[STAGES + 3]; /* all of its device memory */
    size_t block_count;

    int64_t steps_done;
    int32_t fresh_rings, state_rings; /* that are up to date, in the last result and in the state */
} tracer_model;

/* Each is collective. The caller destroys the model, even after a failure. */
outcome tracer_model_create(const scenario *s, const problem *p, exchange_mode mode,
                            tracer_model *made);
void tracer_model_destroy(tracer_model *m);

/* The list that a plan of `count` fields takes: field `first`, and then the state. It lasts until
 * the next call. */
void *const *tracer_model_fields(const tracer_model *m, int first, int count);

/* The fastest kernel for a stage on that kind of device. */
const hr_kernel *tracer_model_kernel_for(hr_device_kind kind, const field_shape *shape);

/* These queue their work on the task's stream. Steps are collective. */
outcome tracer_model_restart(tracer_model *m);
outcome tracer_model_advance(tracer_model *m, int64_t steps);

#endif
