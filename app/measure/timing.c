/* The one timing harness. */
#include "machine/core_clock.h"
#include "machine/hardware.h"
#include "measure/job.h"
#include "measure/task.h"
#include "support/statistics.h"

#include <headroom_private.h>
#include <math.h>

/* Samples have settled when there are this many, and the median's standard error is this small. */
enum { SETTLED_COUNT = 9 };
static const double settled_error = 0.001;

typedef struct timer {
    task *work;
    timing_plan plan; /* with its defaults filled in */
    int64_t repeats;
} timer;

static timing_plan with_defaults(const task *work, timing_plan plan) {
    plan.stream = plan.stream ? plan.stream : work->stream;
    plan.sample_seconds = plan.sample_seconds > 0 ? plan.sample_seconds : 2e-3;
    plan.max_repeats = plan.before ? 1 : plan.max_repeats > 0 ? plan.max_repeats : INT32_MAX;
    plan.seconds = (plan.seconds > 0 ? plan.seconds : 0.25) / (work->quick ? 3 : 1);
    plan.min_samples = plan.min_samples > 0 ? plan.min_samples : 5;
    return plan;
}

static outcome prepare(const timer *t) {
    TRY(task_check_stop(t->work));
    if (t->plan.before)
        TRY(t->plan.before(t->plan.state));
    return from_library(hr_stream_wait(t->plan.stream));
}

static outcome time_on_device(const timer *t, double *seconds) {
    TRY_HR(hr_event_record(t->work->start, t->plan.stream));
    TRY(t->plan.body(t->plan.state, t->repeats));
    TRY_HR(hr_event_record(t->work->stop, t->plan.stream));
    return from_library(hr_event_seconds(t->work->start, t->work->stop, seconds));
}

static outcome time_on_host(const timer *t, double *seconds) {
    const double start = hr_clock_seconds();
    TRY(t->plan.body(t->plan.state, t->repeats));
    const double called = hr_clock_seconds();
    TRY_HR(hr_stream_wait(t->plan.stream));
    *seconds = (t->plan.clock == CLOCK_OF_CALLS ? called : hr_clock_seconds()) - start;
    if (t->plan.clock == CLOCK_OF_KERNEL)
        *seconds = t->plan.elapsed(t->plan.state);
    return OUTCOME_OK;
}

static outcome agreed(const timer *t, outcome own) {
    return t->plan.collective ? task_agree(own) : own;
}

static double slowest(const timer *t, double seconds) {
    return t->plan.collective ? job_max(seconds) : seconds;
}

/* The seconds that all the repeats of one sample took. */
static outcome take_sample(const timer *t, double *seconds) {
    TRY(agreed(t, prepare(t)));
    if (t->plan.collective)
        job_barrier();
    TRY(agreed(t, t->plan.clock == CLOCK_OF_DEVICE ? time_on_device(t, seconds)
                                                   : time_on_host(t, seconds)));
    *seconds = slowest(t, *seconds);
    return OUTCOME_OK;
}

static bool is_short(const timer *t, double seconds, double share) {
    return seconds < share * t->plan.sample_seconds && t->repeats < t->plan.max_repeats;
}

/* Raises the repeats until a sample is long enough. `seconds` is the last sample, before and after.
 */
static outcome lengthen(timer *t, double *seconds) {
    while (is_short(t, *seconds, 0.7)) {
        const double growth = fmin(t->plan.sample_seconds / *seconds, 1000);
        t->repeats = (int64_t)fmin(ceil((double)t->repeats * growth), (double)t->plan.max_repeats);
        TRY(take_sample(t, seconds));
    }
    return OUTCOME_OK;
}

/* The first run loads code and faults pages in, and is thrown away. The last is a true sample. */
static outcome warm_up(timer *t, double *seconds) {
    TRY(take_sample(t, seconds));
    TRY(take_sample(t, seconds));
    return lengthen(t, seconds);
}

/* A stall in the warm-up passes for work, and leaves so few repeats that the launch is what gets
 * timed. A far shorter sample shows that, and the samples then start again. */
static outcome take_next_sample(timer *t, timing *measured, double *seconds) {
    TRY(take_sample(t, seconds));
    if (!is_short(t, *seconds, 0.25))
        return OUTCOME_OK;
    measured->count = 0;
    return lengthen(t, seconds);
}

static bool has_enough(const timer *t, const timing *measured, double elapsed) {
    const size_t count = measured->count;
    if (count == MAX_SAMPLES || count < t->plan.min_samples)
        return count == MAX_SAMPLES;
    const double error = samples_spread(measured->seconds, count) / sqrt((double)count);
    return elapsed >= t->plan.seconds || (count >= SETTLED_COUNT && error <= settled_error);
}

/* Reading the clock disturbs a sample, so it gets a run of its own. */
static outcome watch_gpu_clock(const timer *t, timing *measured) {
    TRY(prepare(t));
    TRY(t->plan.body(t->plan.state, t->repeats));
    measured->clock_hz = nvml_clock_hz(t->work->hardware->card);
    measured->throttled = nvml_throttle_reason(t->work->hardware->card);
    return from_library(hr_stream_wait(t->plan.stream));
}

static outcome watch_cpu_clock(const timer *t, timing *measured) {
    double clocks[5];
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        TRY(prepare(t));
        TRY(t->plan.body(t->plan.state, t->repeats));
        clocks[i] = core_clock_hz();
    }
    measured->clock_hz = round(samples_median(clocks, COUNT_OF(clocks)) / 1e6) * 1e6;
    return OUTCOME_OK;
}

outcome task_time(task *work, const timing_plan *plan, timing *measured) {
    timer t = {work, with_defaults(work, *plan), 1};
    double seconds = 0;
    *measured = (timing){0};
    TRY(warm_up(&t, &seconds));
    const double start = hr_clock_seconds() - seconds;
    for (;;) {
        measured->seconds[measured->count++] = seconds / (double)t.repeats;
        if (has_enough(&t, measured, slowest(&t, hr_clock_seconds() - start)))
            break;
        TRY(take_next_sample(&t, measured, &seconds));
    }
    measured->median = samples_median(measured->seconds, measured->count);
    if (!plan->watch_clock || plan->collective || work->info.kind == HR_DEVICE_DEBUG)
        return OUTCOME_OK;
    return work->on_gpu ? watch_gpu_clock(&t, measured) : watch_cpu_clock(&t, measured);
}
