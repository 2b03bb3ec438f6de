/* Tracer transport on an icosahedral grid. docs/atmosphere.md describes it. */
#include "measure/entry.h"
#include "workloads/atmosphere/trial.h"

#include <stdlib.h>

static outcome prepare(const options *given, void **state) {
    *state = calloc(1, sizeof(scenario));
    return *state ? scenario_read(given, *state) : OUT_OF_MEMORY();
}

static outcome try_mode(const scenario *s, const problem *p, size_t mode, const mode_trial *first,
                        mode_trial *trial) {
    TRY(mode_trial_run(s, p, s->modes[mode], trial));
    if (trial->errors.checksum != first->errors.checksum)
        return FAIL(OUTCOME_WRONG_ANSWER, "the %s mode gives other bits than the first run",
                    exchange_mode_name(trial->mode));
    return OUTCOME_OK;
}

/* A comparison goes round twice, or a machine whose load changes would choose the winner. */
static outcome try_modes(const scenario *s, const problem *p) {
    mode_trial trials[MAX_MODES], again;
    for (size_t i = 0; i < s->mode_count; i++)
        TRY(try_mode(s, p, i, trials, &trials[i]));
    for (size_t i = 0; s->mode_count > 1 && i < s->mode_count; i++) {
        TRY(try_mode(s, p, i, trials, &again));
        const double slower = fmax(trials[i].measured.median, again.measured.median);
        if (again.measured.median < trials[i].measured.median)
            trials[i] = again;
        trials[i].slower_round = slower;
    }
    return mode_trials_record(s, trials);
}

static outcome run_atmosphere(task *work, void *state) {
    scenario s;
    problem p;
    TRY(scenario_fit(work, state, &s));
    outcome result = scenario_agree(&s, problem_create(&s, &p));
    if (result == OUTCOME_OK)
        result = try_modes(&s, &p);
    problem_destroy(&p);
    return result;
}

const entry atmosphere_workload = {
    .name = "atmosphere",
    .kind = ENTRY_WORKLOAD,
    .summary = "tracer transport on an icosahedral grid, with halo exchange",
    .help = "Carries tracers round a sphere by third-order Runge-Kutta steps, as a weather model\n"
            "does, and gives the speed and the error. The result has the same bits for any parts,\n"
            "ranks, depth, mode or transport. HEADROOM_HALO_TRANSPORT chooses the transport.",
    .options = atmosphere_options,
    .in_survey = true,
    .runs_on_debug = true,
    .collective = true,
    .time_limit = 30,
    .record_name = "atmosphere.rate",
    .record_unit = "updates/s",
    .prepare = prepare,
    .release = free,
    .run = run_atmosphere,
};
