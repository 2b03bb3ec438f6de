/* Between the domains of one process an exchange is only queued, so a code pays for it in two
 * places that overlap: on the stream, and in the host's calls. */
#include "measure/job.h"
#include "probes/halo/exchanger.h"
#include "probes/halo/figures.h"
#include "support/text.h"

/* A batch that is timed without its wait must not fill the driver's queue. */
enum { ENQUEUE_BATCH = 100, GRAPH_LENGTH = 100 };

typedef struct queue {
    exchanger way;
    hr_graph *graph;
    int64_t graph_length;
} queue;

static outcome queue_exchanges(void *state, int64_t repeats) {
    return exchanger_queue(&((queue *)state)->way, repeats);
}

static outcome replay_graph(void *state, int64_t repeats) {
    for (int64_t i = 0; i < repeats; i++)
        TRY_HR(hr_graph_launch(((queue *)state)->graph));
    return OUTCOME_OK;
}

typedef struct cost {
    const char *name, *headline;
    timing_plan plan;
    const char *method;
} cost;

static const cost costs[] = {
    {"halo.queued",
     "Halo exchange, on the stream",
     {.body = queue_exchanges, .clock = CLOCK_OF_DEVICE, .seconds = 0.1},
     "the time between two events round many exchanges in a row, with no wait, over their number"},
    {"halo.enqueue",
     "Halo exchange, enqueue",
     {.body = queue_exchanges,
      .clock = CLOCK_OF_CALLS,
      .max_repeats = ENQUEUE_BATCH,
      .seconds = 0.1},
     "host time in begin and end, in batches of at most 100, without the wait"},
    {"halo.graph",
     "Halo exchange, in a graph",
     {.body = replay_graph, .clock = CLOCK_OF_DEVICE, .seconds = 0.1},
     "the time between two events round replays of a graph of exchanges, over their number"},
};

static outcome measure_cost(queue *q, const cost *what) {
    timing measured;
    timing_plan plan = what->plan;
    plan.state = q;
    record figure = domains_record(q->way.domains, what->name, "direct");
    figure.headline = what->headline;
    figure.timing = &measured;
    figure.work = plan.body == replay_graph ? (double)q->graph_length : 1;
    figure.counted.method = what->method;
    figure.verified = "every value of every cell against its id, from poisoned ghosts";
    return domains_publish(q->way.domains, &figure, exchanger_time(&q->way, plan, &measured));
}

static outcome record_graph(queue *q, hr_stream *stream) {
    TRY_HR(hr_graph_begin(stream));
    const outcome queued = exchanger_queue(&q->way, q->graph_length);
    const hr_status ended = hr_graph_end(stream, &q->graph);
    return queued ? queued : from_library(ended);
}

static outcome measure_costs(halo_domains *d, queue *q) {
    TRY(exchanger_create(d, "direct", &q->way));
    TRY(job_share_failure(record_graph(q, d->work->stream)));
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        TRY(measure_cost(q, &costs[i]));
    return OUTCOME_OK;
}

outcome figures_of_queueing(halo_domains *d) {
    queue q = {.graph_length = d->work->on_gpu ? GRAPH_LENGTH : 2};
    const outcome result = measure_costs(d, &q);
    hr_graph_destroy(q.graph);
    exchanger_destroy(&q.way);
    return result;
}
