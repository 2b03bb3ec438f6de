/* Turns the time that a kernel or a copy held the critical path into what mending it would save. */
#include "profile/ledger/book.h"

#include <math.h>

/* The least that any kernel is seen to take. */
enum { EMPTY_KERNEL = 1000 };

enum { MOST_TRACING_COST = 1500 };

/* Bytes a nanosecond, of a link whose rate is unknown: what PCIe 4 x16 delivers. */
static const double modest_link_rate = 25;

/* Tracing makes a launch or a tiny copy about a third slower, and mending it cannot save that. */
static double tracing_cost(double period) {
    return fmin(period / 4, MOST_TRACING_COST);
}

static void post(accounts *into, row_key key, const account *sums, origin from) {
    account_add(into, key, sums);
    account_place(into, key, from.site, from.range, sums->saved);
}

void claim_time(book *b, loss_cause cause, origin from, double saved) {
    const row_key key = {OF_LOSS, (uint8_t)cause, .piece = b->pieces.last, .name = from.name};
    if (saved > 0)
        post(&b->moments, key, &(account){.saved = saved}, from);
}

void claim_burst(book *b, bool stands) {
    EACH_ROW(const account, row, &b->burst.claims.rows) {
        row_key key = row->key;
        key.piece = b->pieces.last;
        if (stands)
            account_add(&b->moments, key, row);
    }
    table_clear(&b->burst.claims.rows);
    b->burst.start = b->now;
}

/* Fused, small kernels would lose their fixed cost and the gaps between them, and fill the GPU. */
static double claim_launch(book *b, const work *done, bool is_small) {
    const double time = (double)(done->end - done->start);
    const double fixed = (done->critical - done->unfilled) * fmin(EMPTY_KERNEL / fmax(time, 1), 1);
    const double on_gpu = is_small ? done->unfilled + fixed : 0;
    const double idle =
        is_small || done->host_was_late ? fmax(done->idle - tracing_cost(time + done->idle), 0) : 0;
    const account sums = {.count = 1,
                          .marked = (done->flags & FLAG_IN_GRAPH) != 0,
                          .time = time,
                          .part_time = idle,
                          .saved = on_gpu + idle};
    const row_key key = {OF_LOSS, LOSS_LAUNCHES, done->device, b->pieces.last,
                         .name = done->class == WORK_COPY ? 0 : done->from.name};
    if (sums.saved > 0)
        post(&b->moments, key, &sums, done->from);
    return on_gpu;
}

static void claim_kernel(book *b, const work *done) {
    const double time = (double)(done->end - done->start);
    const bool is_small = time < SMALL_KERNEL;
    const double lacking = is_small ? 0 : fmin(done->unfilled, time - EMPTY_KERNEL);
    const double claimed = claim_launch(b, done, is_small) + lacking;
    row_key key = {OF_CRITICAL, .device = done->device, .name = done->from.name};
    account *critical = account_of(&b->burst.claims, key);
    critical->time += done->critical;
    critical->part_time += claimed;
    critical->marked += done->stalled > 0;
    key.kind = OF_LOSS;
    key.type = LOSS_PARALLELISM;
    if (lacking > 0)
        post(&b->burst.claims, key, &(account){.count = 1, .time = time, .saved = lacking},
             done->from);
    claim_time(b, LOSS_PAGING, (origin){0, done->from.site, done->from.range}, done->stalled);
    if (!done->from.range)
        return;
    account *within =
        account_of(&b->burst.claims, (row_key){OF_CRITICAL_RANGE, .name = done->from.range});
    within->time += time;
    within->part_time += done->critical - claimed;
}

static double time_when_pinned(const book *b, const work *copy) {
    if (copy->type > COPY_TO_HOST)
        return 0;
    const double rate = b->gpus[copy->device].pinned_rate[copy->type];
    return copy->bytes / (rate > 0 ? rate : modest_link_rate);
}

/* When a copy gets shorter, its exposed part goes first. */
static void claim_copy(book *b, const work *copy) {
    const double exposed = copy->critical + copy->idle;
    const bool tiny = copy->bytes < TINY_BYTES, pageable = copy->flags & FLAG_PAGEABLE;
    account sums = {
        .count = 1, .time = (double)(copy->end - copy->start) + copy->idle, .bytes = copy->bytes};
    const double excess = sums.time - time_when_pinned(b, copy);
    row_key key = {OF_LOSS, .device = copy->device, .name = copy->type + 1U};
    if (tiny) {
        key.type = LOSS_TINY_COPIES;
        sums.saved = fmax(fmin(exposed, excess) - tracing_cost(sums.time), 0);
    } else if (copy->type > COPY_TO_HOST) {
        return;
    } else if (copy->repeated) {
        key = (row_key){OF_LOSS, LOSS_REPEATED_COPIES, copy->device, .name = copy->repeated};
        sums.saved = exposed;
    } else if (pageable) {
        key.type = LOSS_PAGEABLE;
        sums.saved = fmax(fmin(exposed, excess), 0);
    } else {
        key = (row_key){OF_LOSS, .type = LOSS_OVERLAP};
        claim_time(b, LOSS_WAITS, copy->wait, fmin(exposed, copy->hidden));
        sums.saved = fmax(exposed - copy->hidden, 0);
    }
    const bool holds_host = tiny || pageable || copy->flags & FLAG_BLOCKING;
    key.piece = holds_host ? b->pieces.last : 0;
    post(holds_host ? &b->moments : &b->burst.claims, key, &sums, copy->from);
}

/* A copy waits for the next gap, in which its call may still be running. */
void claim_last_copy(book *b) {
    const work copy = b->last_copy;
    b->last_copy = (work){0};
    if (copy.class == WORK_COPY)
        claim_copy(b, &copy);
    if (copy.class != WORK_READ_BACK)
        return;
    claim_time(b, LOSS_WAITS, copy.from, copy.critical + copy.idle);
    book_moment(b, (row_key){OF_LOSS, LOSS_WAITS, .name = copy.from.name})->marked++;
}

void claim_work(book *b, const work *done) {
    if (done->class == WORK_KERNEL || done->class == WORK_COMMUNICATION) {
        account *sums =
            book_moment(b, (row_key){OF_KERNEL, .device = done->device, .name = done->from.name});
        sums->count++;
        sums->time += (double)(done->end - done->start);
    }
    if (done->class == WORK_KERNEL) {
        claim_kernel(b, done);
    } else if (done->class == WORK_COPY && done->type == FILL) {
        claim_launch(b, done, done->end - done->start < SMALL_KERNEL);
    } else if (done->class == WORK_COPY || done->class == WORK_READ_BACK) {
        claim_last_copy(b);
        b->last_copy = *done;
    }
}
