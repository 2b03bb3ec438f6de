/* What it costs to start work and to wait for it. */
#include "measure/common_kernels.h"
#include "measure/entry.h"
#include "probes/common/team.h"

#include <inttypes.h>

/* A batch that is timed without its wait must not fill the driver's queue. */
enum { ENQUEUE_BATCH = 100, QUEUE_LENGTH = 2000, GRAPH_LENGTH = 500 };

typedef struct launcher {
    task *work;
    int threads;      /* indices in a launch, and threads in a team */
    int64_t *counter; /* on the device */
    int64_t expected;
    hr_graph *graph;
} launcher;

/* Only the last of a batch counts itself: the others are truly empty, and ran before it. */
static outcome launch_one(launcher *l, bool last) {
    const empty_args args = {last ? l->counter : NULL};
    l->expected += last ? l->threads : 0;
    return from_library(hr_launch(l->work->stream, &empty_kernel, l->threads, &args, sizeof args));
}

static outcome launch_many(void *state, int64_t repeats) {
    for (int64_t i = 1; i <= repeats; i++)
        TRY(launch_one(state, i == repeats));
    return OUTCOME_OK;
}

static outcome launch_and_wait(void *state, int64_t repeats) {
    launcher *l = state;
    for (int64_t i = 1; i <= repeats; i++) {
        TRY(launch_one(l, i == repeats));
        TRY_HR(hr_stream_wait(l->work->stream));
    }
    return OUTCOME_OK;
}

static outcome wait_only(void *state, int64_t repeats) {
    for (int64_t i = 0; i < repeats; i++)
        TRY_HR(hr_stream_wait(((launcher *)state)->work->stream));
    return OUTCOME_OK;
}

static outcome launch_graph(void *state, int64_t repeats) {
    launcher *l = state;
    for (int64_t i = 0; i < repeats; i++, l->expected += l->threads)
        TRY_HR(hr_graph_launch(l->graph));
    return OUTCOME_OK;
}

static outcome fork_and_join(void *state, int64_t repeats) {
    launcher *l = state;
    for (int64_t i = 1; i <= repeats; i++) {
#pragma omp parallel num_threads(l->threads)
        if (i == repeats)
            __atomic_fetch_add(l->counter, 1, __ATOMIC_RELAXED);
    }
    l->expected += l->threads;
    return OUTCOME_OK;
}

static outcome pass_barriers(void *state, int64_t repeats) {
    launcher *l = state;
#pragma omp parallel num_threads(l->threads)
    {
        for (int64_t i = 0; i < repeats; i++) {
#pragma omp barrier
        }
        __atomic_fetch_add(l->counter, 1, __ATOMIC_RELAXED);
    }
    l->expected += l->threads;
    return OUTCOME_OK;
}

typedef struct cost {
    const char *name, *headline;
    outcome (*body)(void *state, int64_t repeats);
    timing_clock clock;
    int64_t max_repeats;
    double launches; /* in one repeat */
    const char *method;
} cost;

static const cost gpu_costs[] = {
    {"launch.enqueue", "Launch, enqueue", launch_many, CLOCK_OF_CALLS, ENQUEUE_BATCH, 1,
     "host time in the call that queues an empty kernel, in batches of 100, without the wait"},
    {"launch.empty_wait", "Wait on an idle stream", wait_only, CLOCK_OF_HOST, 0, 1,
     "host time to wait for a stream that has no work"},
    {"launch.round_trip", "Launch and wait", launch_and_wait, CLOCK_OF_HOST, 0, 1,
     "host time to launch an empty kernel and wait for it"},
    {"launch.queued", "Launch, in a long queue", launch_many, CLOCK_OF_HOST, QUEUE_LENGTH, 1,
     "host time for 2000 empty kernels and one wait, over their number"},
    {"launch.graph", "Launch, in a graph", launch_graph, CLOCK_OF_HOST, 0, GRAPH_LENGTH,
     "host time to replay a graph of 500 empty kernels in a row and wait, over their number"},
};

static const cost cpu_costs[] = {
    {"launch.fork", "OpenMP fork and join", fork_and_join, CLOCK_OF_HOST, 0, 1,
     "one empty parallel region, with a thread on every core"},
    {"launch.barrier", "OpenMP barrier", pass_barriers, CLOCK_OF_HOST, 0, 1,
     "one barrier among a thread on every core"},
    {"launch.round_trip", "Launch and wait", launch_and_wait, CLOCK_OF_HOST, 0, 1,
     "an empty kernel on every core, through hr_launch and hr_stream_wait"},
};

static outcome measure_cost(launcher *l, const cost *what) {
    const timing_plan plan = {.body = what->body,
                              .state = l,
                              .clock = what->clock,
                              .sample_seconds = what->max_repeats ? 1 : 2e-3,
                              .max_repeats = what->max_repeats,
                              .seconds = 0.15};
    timing measured;
    int64_t counted = 0;
    l->expected = 0;
    TRY(task_copy(l->work, l->counter, &counted, sizeof counted));
    TRY(task_time(l->work, &plan, &measured));
    TRY(task_copy(l->work, &counted, l->counter, sizeof counted));
    const record figure = {
        .name = what->name,
        .unit = "s",
        .params = {l->work->on_gpu ? (field){0} : NUMBER("threads", l->threads)},
        .timing = &measured,
        .work = what->launches,
        .headline = what->headline,
        .counted.method = what->method,
        .verified =
            l->expected ? "the last of each batch raised a counter, which was read back" : NULL};
    if (counted == l->expected)
        return task_record(l->work, &figure);
    failure_set("%" PRId64 " launches were counted, of %" PRId64, counted, l->expected);
    return task_fail(l->work, &figure, OUTCOME_WRONG_ANSWER);
}

static outcome measure_cpu(task *work, void *state) {
    launcher *l = state;
    l->threads = work->info.units;
    for (size_t i = 0; i < COUNT_OF(cpu_costs); i++)
        TRY(measure_cost(l, &cpu_costs[i]));
    return OUTCOME_OK;
}

static outcome measure_gpu(launcher *l) {
    TRY_HR(hr_graph_begin(l->work->stream));
    TRY(launch_many(l, GRAPH_LENGTH));
    TRY_HR(hr_graph_end(l->work->stream, &l->graph));
    for (size_t i = 0; i < COUNT_OF(gpu_costs); i++)
        TRY(measure_cost(l, &gpu_costs[i]));
    return OUTCOME_OK;
}

static outcome run_launch(task *work, void *state) {
    (void)state;
    launcher l = {.work = work, .threads = 1};
    TRY(task_alloc(work, HR_MEMORY_DEVICE, sizeof *l.counter, &l.counter));
    const outcome result =
        work->on_gpu ? measure_gpu(&l) : team_run(work, work->hardware->units, measure_cpu, &l);
    hr_graph_destroy(l.graph);
    return result;
}

const entry launch_probe = {
    .name = "launch",
    .kind = ENTRY_PROBE,
    .summary = "the cost of starting work: kernels and graphs, or OpenMP fork and barrier",
    .in_survey = true,
    .time_limit = 30,
    .record_name = "launch.round_trip",
    .record_unit = "s",
    .run = run_launch,
};
