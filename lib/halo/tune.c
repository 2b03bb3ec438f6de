/* Times the transports as ordinary plans, on scratch arrays. Each is checked first. They take
 * turns, so that a noisy moment does not decide, and a turn's time is the slowest rank's. Noise
 * only adds, so the lower quartile counts. */
#include "halo/stand_in.h"
#include "private/headroom_private.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 7, MOST_A_TURN = 64 };

static const double seconds_a_turn = 0.5e-3;

/* After so long, three rounds have to do. */
static const double patience = 0.2;

typedef struct contender {
    hr_halo *plan;
    int64_t exchanges; /* in a turn */
    double seconds[ROUNDS];
} contender;

static hr_status exchange(const hr_stand_in *arrays, hr_halo *plan, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        HR_TRY(hr_halo_begin(plan, arrays->stream, arrays->data));
        HR_TRY(hr_halo_end(plan, arrays->stream));
    }
    return hr_stream_wait(arrays->stream);
}

/* On the CPU the cells are written anew before each exchange, as in a real step. Otherwise the
 * receiver would find them in its own cache. */
static hr_status time_exchanges(const hr_stand_in *arrays, const contender *c, double *seconds) {
    const int64_t at_once = c->plan->queues ? c->exchanges : 1;
    for (int64_t done = 0; done < c->exchanges; done += at_once) {
        if (!c->plan->queues)
            hr_stand_in_touch(arrays);
        const double start = hr_clock_seconds();
        HR_TRY(exchange(arrays, c->plan, at_once));
        *seconds += hr_clock_seconds() - start;
    }
    return HR_OK;
}

/* The first exchange is not timed: it brings the ranks into step, and the buffers into cache. */
static hr_status time_turn(const hr_stand_in *arrays, const contender *c, double *seconds) {
    hr_comm *comm = arrays->pattern.comm;
    double own = 0;
    const hr_status status = exchange(arrays, c->plan, 1);
    HR_TRY(hr_comm_agree(comm, status == HR_OK ? time_exchanges(arrays, c, &own) : status));
    int64_t nanoseconds = 1 + (int64_t)(1e9 * own);
    HR_TRY(comm->call->max_words(comm, &nanoseconds, 1));
    *seconds = 1e-9 * (double)nanoseconds / (double)c->exchanges;
    return HR_OK;
}

/* Twice, for the two halves of an inbox. */
static hr_status qualify(const hr_stand_in *arrays, int transport, contender *c) {
    hr_comm *comm = arrays->pattern.comm;
    HR_TRY(hr_halo_build(&arrays->order, &hr_transports[transport], &c->plan));
    for (uint64_t seed = 0; seed < 2; seed++) {
        HR_TRY(hr_comm_agree(comm, hr_stand_in_fill(arrays, seed)));
        const hr_status status = exchange(arrays, c->plan, 1);
        HR_TRY(hr_comm_agree(comm, status == HR_OK ? hr_stand_in_check(arrays, seed) : status));
    }
    double seconds = 0;
    c->exchanges = 1;
    HR_TRY(time_turn(arrays, c, &seconds));
    c->exchanges = (int64_t)fmin(ceil(seconds_a_turn / seconds), MOST_A_TURN);
    return HR_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static hr_status race(const hr_stand_in *arrays, contender *all, hr_trial *trials) {
    size_t rounds = 0;
    for (double spent = 0; rounds < ROUNDS && (rounds < 3 || spent < patience); rounds++) {
        for (int t = 0; t < HR_TRANSPORTS; t++) {
            HR_TRY(trials[t].entered ? time_turn(arrays, &all[t], &all[t].seconds[rounds]) : HR_OK);
            spent += all[t].seconds[rounds] * (double)(all[t].exchanges + 1);
        }
    }
    for (int t = 0; t < HR_TRANSPORTS; t++) {
        qsort(all[t].seconds, rounds, sizeof(double), ascending);
        trials[t].seconds = all[t].seconds[rounds / 4];
    }
    return HR_OK;
}

hr_status hr_halo_time_transports(const hr_order *order, hr_trial trials[HR_TRANSPORTS]) {
    hr_stand_in arrays = {0};
    contender all[HR_TRANSPORTS] = {{0}};
    hr_status status = hr_comm_agree(order->pattern->comm, hr_stand_in_open(order, &arrays));
    for (int t = 0; t < HR_TRANSPORTS && status == HR_OK; t++) {
        if (trials[t].entered && qualify(&arrays, t, &all[t]) != HR_OK) {
            trials[t].entered = false;
            snprintf(trials[t].failure, sizeof trials[t].failure, "%s", hr_error_message());
        }
    }
    if (status == HR_OK)
        status = race(&arrays, all, trials);
    for (int t = 0; t < HR_TRANSPORTS; t++)
        hr_halo_destroy(all[t].plan);
    hr_stand_in_close(&arrays);
    return status;
}
