/* A sample is the whole run if that is short. A long one is timed leg by leg as it goes. */
#include "workloads/atmosphere/trial.h"

#include <headroom/sum.h>
#include <sys/param.h>

enum { LEAST_LEG_STEPS = 20 };

typedef struct timed_run {
    tracer_model model;
    int64_t leg; /* steps */
} timed_run;

static int64_t leg_steps(const scenario *s) {
    const double updates = s->work->on_gpu ? 0x1p32 : 0x1p27;
    const double steps = scenario_max(s, updates * s->ranks / scenario_values(s));
    return (int64_t)fmin((double)s->steps, fmax(steps, LEAST_LEG_STEPS));
}

static outcome restart_if_spent(void *state) {
    timed_run *self = state;
    const bool spent = self->model.steps_done + self->leg > self->model.s->steps;
    return spent ? tracer_model_restart(&self->model) : OUTCOME_OK;
}

static outcome run_leg(void *state, int64_t repeats) {
    timed_run *self = state;
    return tracer_model_advance(&self->model, repeats * self->leg);
}

static outcome run_to_the_end(timed_run *self) {
    const scenario *s = self->model.s;
    while (self->model.steps_done < s->steps) {
        TRY(scenario_agree(s, task_check_stop(s->work)));
        TRY(tracer_model_advance(&self->model, MIN(self->leg, s->steps - self->model.steps_done)));
        TRY_HR(hr_stream_wait(s->work->stream));
    }
    return OUTCOME_OK;
}

static outcome time_legs(timed_run *self, timing *measured) {
    const scenario *s = self->model.s;
    const bool on_debug = s->work->info.kind == HR_DEVICE_DEBUG;
    const timing_plan plan = {.body = run_leg,
                              .before = restart_if_spent,
                              .state = self,
                              .clock = CLOCK_OF_HOST,
                              .seconds = on_debug ? 1e-9 : 0.3,
                              .min_samples = on_debug ? 1 : 3,
                              .watch_clock = s->work->on_gpu,
                              .collective = s->ranks > 1,
                              .due_repeats = s->steps / self->leg};
    return task_time(s->work, &plan, measured);
}

static outcome count_ghosts(const tracer_model *m, mode_trial *trial) {
    const int64_t *ends = m->layout.ends;
    double counts[2] = {(double)(ends[m->mode.depth] - ends[0]), 0};
    hr_sum sums[2] = {0};
    for (int32_t ring = 0; ring < m->mode.depth; ring++)
        counts[1] += (double)(ends[ring] - ends[0]);
    for (int i = 0; i < 2; i++)
        TRY_HR(hr_sum_add(NULL, &sums[i], &counts[i], 1));
    TRY_HR(hr_sum_allreduce(m->s->comm, sums, 2));
    TRY_HR(hr_sum_round(NULL, sums, 2, counts));
    trial->ghosts = counts[0];
    trial->redundant = counts[1] / m->mode.depth / (double)m->s->cells;
    return OUTCOME_OK;
}

static outcome describe(const tracer_model *m, mode_trial *trial) {
    hr_halo_info plan = {.size = sizeof plan};
    TRY_HR(hr_halo_describe(m->plans[0], &plan));
    trial->kernel = m->kernel->name;
    trial->transport = text_format("%s", plan.transport);
    trial->transport_reason = text_format("%s", plan.reason);
    return count_ghosts(m, trial);
}

static outcome time_and_verify(timed_run *self, mode_trial *trial) {
    trial->timed_steps = self->leg = leg_steps(self->model.s);
    TRY(time_legs(self, &trial->measured));
    TRY(run_to_the_end(self));
    TRY(tracer_model_verify(&self->model, &trial->errors));
    return describe(&self->model, trial);
}

outcome mode_trial_run(const scenario *s, const problem *p, exchange_mode mode, mode_trial *trial) {
    timed_run self;
    *trial = (mode_trial){.mode = mode};
    outcome result = tracer_model_create(s, p, mode, &self.model);
    if (result == OUTCOME_OK)
        result = time_and_verify(&self, trial);
    tracer_model_destroy(&self.model);
    return result;
}
