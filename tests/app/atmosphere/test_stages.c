/* The tuned stages against the portable one, and whether the workload's check can fail. */
#include "support/devices.h"
#include "support/test_task.h"
#include "workloads/atmosphere/verify.h"

HR_DECLARE_KERNEL(atmosphere_stage);

typedef struct experiment {
    scenario asked;
    void (*body)(tracer_model *m);
} experiment;

static outcome run_experiment(task *work, void *state) {
    const experiment *e = state;
    scenario s;
    problem p;
    tracer_model m;
    assert_ok(scenario_fit(work, &e->asked, &s));
    assert_ok(problem_create(&s, &p));
    assert_ok(tracer_model_create(&s, &p, s.modes[0], &m));
    e->body(&m);
    tracer_model_destroy(&m);
    problem_destroy(&p);
    return OUTCOME_OK;
}

static void with_model(int64_t levels, void (*body)(tracer_model *m)) {
    experiment e = {{.cells = 162,
                     .levels = levels,
                     .tracers = 2,
                     .steps = 2,
                     .parts = 3,
                     .modes = {{.depth = 1}},
                     .mode_count = 1},
                    body};
    json_t *lines = NULL;
    assert_ok(run_as_task(test_device_name, run_experiment, &e, &lines));
    assert_int_equal(json_array_size(lines), 1); /* the closing record, and no skip */
    json_decref(lines);
}

static void run_steps(tracer_model *m, int64_t steps) {
    assert_ok(tracer_model_restart(m));
    assert_ok(tracer_model_advance(m, steps));
}

static uint64_t verified_checksum(tracer_model *m) {
    tracer_errors errors;
    run_steps(m, m->s->steps);
    assert_ok(tracer_model_verify(m, &errors));
    return errors.checksum;
}

static void compare_kernels(tracer_model *m) {
    const scenario *small = m->s;
    scenario large = *small;
    large.beyond_cache = true;
    const uint64_t tuned = verified_checksum(m);
    m->s = &large;
    assert_int_equal(verified_checksum(m), tuned);
    m->s = small;
    m->kernel = &atmosphere_stage;
    assert_int_equal(verified_checksum(m), tuned);
}

static void tuned_stages_give_the_portable_bits(void **state) {
    (void)state;
    static const int64_t levels[] = {1, 2, 3, 4, 5, 7, 8, 9, 14, 16, 33, 70};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        with_model(levels[i], compare_kernels);
}

static void expect_wrong(tracer_model *m, const char *words) {
    tracer_errors errors;
    assert_int_equal(tracer_model_verify(m, &errors), OUTCOME_WRONG_ANSWER);
    assert_contains(failure_message(), words);
}

static void add_to_last_value(tracer_model *m, double amount) {
    const hr_domain_info *part = &m->layout.domains[0];
    double *at = m->data.fields[0] + column_start(&m->data.shape, 1, part->owned - 1) + 5, value;
    run_steps(m, m->s->steps);
    assert_ok(task_copy(m->s->work, &value, at, sizeof value));
    value += amount;
    assert_ok(task_copy(m->s->work, at, &value, sizeof value));
    expect_wrong(
        m, text_format("cell %ld, level 5 of tracer 1", (long)part->ids[part->owned - 1]).text);
}

static void spoil_one_value(tracer_model *m) {
    add_to_last_value(m, 1e-13);
    add_to_last_value(m, NAN);
}

static void skip_a_step(tracer_model *m) {
    run_steps(m, m->s->steps - 1);
    expect_wrong(m, "from the host's solution");
}

static void compute_one_tracer(tracer_model *m) {
    const int64_t values = column_start(&m->data.shape, 1, 0);
    run_steps(m, m->s->steps);
    assert_ok(task_copy(m->s->work, m->data.fields[0] + values, m->data.fields[0],
                        (uint64_t)values * sizeof(double)));
    expect_wrong(m, "of tracer 1");
}

/* The stages' ghosts stay as the first step left them. */
static void drop_the_last_exchanges(tracer_model *m) {
    scenario alone = *m->s;
    const scenario *shared = m->s;
    alone.parts = 1;
    run_steps(m, 1);
    m->s = &alone;
    assert_ok(tracer_model_advance(m, 1));
    m->s = shared;
    expect_wrong(m, "from the host's solution");
}

static void faults_are_wrong_answers(void **state) {
    (void)state;
    with_model(6, spoil_one_value);
    with_model(6, skip_a_step);
    with_model(6, compute_one_tracer);
    with_model(6, drop_the_last_exchanges);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuned_stages_give_the_portable_bits),
        cmocka_unit_test(faults_are_wrong_answers),
    };
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
