/* Windows on a made-up counter, in made-up time. */
#include "measure/window.h"
#include "support/check.h"
#include "support/random.h"

typedef struct counter {
    double now, period, offset, call_seconds;
    double watts, early_watts, early_until; /* it draws `early_watts` at first */
    double stall_from, stall_until, stall;  /* pauses in between last `stall` longer */
    double reset_at;
    double first_glance;
    int glances;
} counter;

static outcome read_counter(void *state, double *joules) {
    counter *c = state;
    const double stepped = floor((c->now - c->offset) / c->period) * c->period + c->offset;
    *joules =
        1e6 + c->watts * stepped + (c->early_watts - c->watts) * fmin(stepped, c->early_until);
    *joules -= c->reset_at > 0 && c->now > c->reset_at ? 1e6 : 0;
    c->now += c->call_seconds;
    return OUTCOME_OK;
}

static double tell(void *state) {
    return ((const counter *)state)->now;
}

static void let_pass(void *state, double seconds) {
    counter *c = state;
    assert_true(seconds >= 0);
    c->now += seconds + (c->now >= c->stall_from && c->now < c->stall_until ? c->stall : 0);
}

static void note_glance(void *state) {
    counter *c = state;
    c->first_glance = c->glances++ ? c->first_glance : c->now;
}

static outcome take(counter *c, power_window *taken) {
    const window_source source = {c, read_counter, tell, let_pass, note_glance};
    return window_take(&source, (window_wish){.settle = 0.3, .least = 1, .most = 3}, taken);
}

static const counter like_nvml = {.period = 0.1, .call_seconds = 3.5e-3, .watts = 400};

/* Between arbitrary times, a second's worth of these steps could be out by a tenth. */
static void a_window_holds_whole_steps_whatever_their_phase(void **state) {
    (void)state;
    static const double periods[] = {0.001, 0.02, 0.1, 0.13, 0.25};
    for (uint64_t i = 0; i < 200; i++) {
        counter c = like_nvml;
        power_window taken;
        c.period = periods[i % 5];
        c.offset = c.period * random_unit(1, i);
        c.call_seconds = fmin(3.5e-3, c.period / 20);
        assert_ok(take(&c, &taken));
        assert_near(taken.watts, 400, 2);
        assert_near(taken.period, c.period, 1.1 * (c.call_seconds + 2e-4));
        assert_true(taken.seconds > 0.94 && taken.seconds > 9.9 * c.period);
        assert_true(taken.seconds < fmax(1.1, 11.1 * c.period));
        assert_true(c.glances >= 9);
    }
}

static void the_load_before_it_settles_is_left_out(void **state) {
    (void)state;
    counter c = {.period = 1e-3, .watts = 400, .early_watts = 50, .early_until = 0.29};
    power_window taken;
    assert_ok(take(&c, &taken));
    assert_near(taken.watts, 400, 0.5);
    assert_true(c.first_glance >= 0.3);
}

static void a_step_that_was_seen_late_is_not_an_end(void **state) {
    (void)state;
    for (int i = 0; i < 300; i++) {
        counter c = like_nvml;
        power_window taken;
        c.stall_from = 0.005 * i;
        c.stall_until = c.stall_from + 0.01;
        c.stall = 0.09;
        assert_ok(take(&c, &taken));
        assert_near(taken.watts, 400, 8);
    }
}

static void expect_refusal(counter c, const char *words) {
    power_window taken;
    assert_int_equal(take(&c, &taken), OUTCOME_UNAVAILABLE);
    assert_contains(failure_message(), words);
}

static void what_cannot_be_measured_is_refused(void **state) {
    (void)state;
    expect_refusal((counter){.period = 0.5, .watts = 400}, "steps every 500 ms");
    expect_refusal((counter){.period = 0.1, .watts = 0}, "stood still");
    expect_refusal((counter){.period = 0.1, .watts = 400, .reset_at = 0.9}, "ran backwards");
    expect_refusal((counter){.period = 0.1, .watts = 400, .stall = 0.09, .stall_until = 99},
                   "could not be timed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_holds_whole_steps_whatever_their_phase),
        cmocka_unit_test(the_load_before_it_settles_is_left_out),
        cmocka_unit_test(a_step_that_was_seen_late_is_not_an_end),
        cmocka_unit_test(what_cannot_be_measured_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
