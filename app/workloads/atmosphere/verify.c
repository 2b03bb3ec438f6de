#include "workloads/atmosphere/verify.h"

#include <float.h>
#include <headroom/sum.h>
#include <inttypes.h>

/* Values are below 1.5 and the scheme is stable, so each step adds about one rounding to each of
 * the two solutions. A step moves the hill's side by 1e-3 even on a grid of millions. */
static double tolerance(const scenario *s) {
    return 4 * DBL_EPSILON * (double)(s->steps + 4);
}

static int64_t owned_levels(const tracer_model *m) {
    return m->data.owned * m->s->levels;
}

static outcome check_departure(const tracer_model *m, double *size) {
    const field_shape *shape = &m->data.shape;
    departure most = {0};
    TRY(task_reduce(m->s->work, &atmosphere_departure, owned_levels(m), &m->data, sizeof m->data,
                    &most, sizeof most));
    *size = most.size;
    if (most.size <= tolerance(m->s))
        return OUTCOME_OK;
    const int64_t column = most.at / shape->pitch;
    return FAIL(OUTCOME_WRONG_ANSWER,
                "cell %" PRId64 ", level %" PRId64 " of tracer %" PRId64
                " is %.1e from the host's solution of the same scheme; rounding explains %.1e",
                layout_id_of(&m->layout, column % shape->cells), most.at % shape->pitch,
                column / shape->cells, most.size, tolerance(m->s));
}

static outcome add_terms(const tracer_model *m, hr_sum *on_device, hr_sum sums[TERM_KINDS]) {
    task *work = m->s->work;
    solution_args args = m->data;
    TRY_HR(hr_fill(work->stream, on_device, 0, TERM_KINDS * sizeof *on_device));
    for (args.term = 0; args.term < TERM_KINDS; args.term += 2) {
        TRY_HR(hr_launch(work->stream, &atmosphere_terms, owned_levels(m), &args, sizeof args));
        for (int i = 0; i < 2; i++)
            TRY_HR(hr_sum_add(work->stream, &on_device[args.term + i], args.fields[1 + i],
                              owned_levels(m) * m->s->tracers));
    }
    return task_copy(work, sums, on_device, TERM_KINDS * sizeof *sums);
}

static outcome measure_own(const tracer_model *m, hr_sum sums[TERM_KINDS], extremes *most) {
    task *work = m->s->work;
    hr_sum *on_device = NULL;
    TRY(task_alloc(work, HR_MEMORY_DEVICE, TERM_KINDS * sizeof *on_device, &on_device));
    TRY(add_terms(m, on_device, sums));
    return task_reduce(work, &atmosphere_extremes, owned_levels(m), &m->data, sizeof m->data, most,
                       sizeof *most);
}

static outcome find_norms(const tracer_model *m, tracer_errors *found) {
    const scenario *s = m->s;
    hr_sum sums[TERM_KINDS];
    double totals[TERM_KINDS];
    extremes most = {0};
    TRY(scenario_agree(s, measure_own(m, sums, &most)));
    TRY_HR(hr_sum_allreduce(s->comm, sums, TERM_KINDS));
    TRY_HR(hr_sum_round(NULL, sums, TERM_KINDS, totals));
    found->l1 = totals[ERROR_SIZE] / totals[TRUE_SIZE];
    found->l2 = sqrt(totals[ERROR_SQUARE] / totals[TRUE_SQUARE]);
    found->linf = scenario_max(s, most.error);
    found->linf /= scenario_max(s, most.truth);
    found->mass_drift = (totals[LAST_MASS] - totals[FIRST_MASS]) / totals[FIRST_MASS];
    return OUTCOME_OK;
}

outcome tracer_model_verify(tracer_model *m, tracer_errors *found) {
    TRY(scenario_agree(m->s, check_departure(m, &found->departure)));
    found->departure = scenario_max(m->s, found->departure);
    TRY(find_norms(m, found));
    return from_library(hr_halo_checksum(m->plans[0], m->s->work->stream,
                                         tracer_model_fields(m, 0, 1), &found->checksum));
}
