#include "measure/window.h"

#include "support/statistics.h"
#include "support/text.h"

#include <math.h>

enum { TIMED_PERIODS = 3, OPENING_TRIES = 5 };

static const double longest_silence = 2, between_reads = 2e-4, between_glances = 0.1;
static const double most_doubt = 0.02;

/* The counter took the value `joules` within `doubt` seconds of `time`. */
typedef struct counter_step {
    double time, doubt, joules;
} counter_step;

static outcome await_step(const window_source *source, counter_step *step) {
    const double began = source->now(source->state);
    double first = 0, unchanged = began;
    TRY(source->read(source->state, &first));
    while (unchanged - began < longest_silence) {
        source->pause(source->state, between_reads);
        const double asked = source->now(source->state);
        TRY(source->read(source->state, &step->joules));
        if (step->joules != first) {
            step->doubt = (source->now(source->state) - unchanged) / 2;
            step->time = unchanged + step->doubt;
            return OUTCOME_OK;
        }
        unchanged = asked;
    }
    return FAIL(OUTCOME_UNAVAILABLE, "the energy counter stood still for %g s", longest_silence);
}

static outcome measure_period(const window_source *source, counter_step *last, double *period) {
    double gaps[TIMED_PERIODS];
    TRY(await_step(source, last));
    for (int i = 0; i < TIMED_PERIODS; i++) {
        const double before = last->time;
        TRY(await_step(source, last));
        gaps[i] = last->time - before;
    }
    *period = samples_median(gaps, TIMED_PERIODS);
    return OUTCOME_OK;
}

/* `step` comes in as the latest one seen. */
static outcome open_window(const window_source *source, double earliest, double length,
                           counter_step *step) {
    if (step->time < earliest) {
        source->pause(source->state, fmax(earliest - source->now(source->state), 0));
        TRY(await_step(source, step));
    }
    for (int i = 0; i < OPENING_TRIES && step->doubt > most_doubt / 2 * length; i++)
        TRY(await_step(source, step));
    return OUTCOME_OK;
}

/* The counter is read meanwhile, so that it cannot wrap round unseen. */
static outcome watch_until(const window_source *source, double end) {
    double joules = 0;
    do {
        source->glance(source->state);
        TRY(source->read(source->state, &joules));
        const double left = end - source->now(source->state);
        source->pause(source->state, fmax(fmin(left, between_glances), 0));
    } while (source->now(source->state) < end);
    return OUTCOME_OK;
}

static outcome close_window(const window_source *source, counter_step first, double most,
                            power_window *taken) {
    counter_step last;
    do {
        TRY(await_step(source, &last));
        if (last.joules < first.joules)
            return FAIL(OUTCOME_UNAVAILABLE, "the energy counter ran backwards");
        taken->seconds = last.time - first.time;
        taken->watts = (last.joules - first.joules) / taken->seconds;
        if (first.doubt + last.doubt <= most_doubt * taken->seconds)
            return OUTCOME_OK;
    } while (taken->seconds < most);
    return FAIL(OUTCOME_UNAVAILABLE, "the energy counter's steps could not be timed: the host is "
                                     "too busy, or the counter too slow to read");
}

outcome window_take(const window_source *source, window_wish wish, power_window *taken) {
    const double began = source->now(source->state);
    counter_step first;
    TRY(measure_period(source, &first, &taken->period));
    const double length = fmax(wish.least, WINDOW_LEAST_STEPS * taken->period);
    if (length > wish.most)
        return FAIL(OUTCOME_UNAVAILABLE,
                    "the energy counter steps every %s, so a window of %s is too short",
                    text_quantity(taken->period, "s").text, text_quantity(wish.most, "s").text);
    TRY(open_window(source, began + wish.settle, length, &first));
    TRY(watch_until(source, first.time + length - taken->period / 2));
    return close_window(source, first, wish.most, taken);
}
