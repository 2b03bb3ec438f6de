/* Blames the time in which no GPU works on what the thread that ended it was doing. */
#include "profile/ledger/book.h"
#include "profile/symbols.h"

#include <math.h>
#include <string.h>

enum {
    /* Host code of up to this length between two launches is part of launching, as an
     * interpreter's dispatch is, and goes when they are fused or put in a graph. */
    LONGEST_GLUE = 50000,
    /* Queued work that takes longer to start is waiting for something that the trace lacks. */
    LONGEST_LATENCY = 20000,
    /* To serve a host fault, which may bring a huge page. */
    LONGEST_FAULT = 400000
};

/* Samples that are taken together on several threads share the wall time that they cover. */
static double wall_time_of(book *b, const trace_event *sample) {
    const char *name = names_text(b->all->names, sample->name);
    const int64_t time = sample->sample.nanoseconds;
    if (sample->type == IN_PROFILER || (name && strcmp(name, OPENMP_WAITING) == 0))
        return 0;
    if (b->sampled_until < sample->start - 2 * time)
        b->sampled_until = sample->start - 2 * time;
    const int64_t left = sample->start - b->sampled_until, taken = left < time ? left : time;
    b->sampled_until += taken;
    return (double)taken;
}

static uint32_t function_of(const trace_event *sample) {
    return sample->sample.owner ? sample->sample.owner : sample->name;
}

static void note_idle_sample(book *b, const trace_event *sample, double wall) {
    const thread *caller = table_find(&b->threads, (row_key){.name = sample->lane});
    if (sample->type == IN_DRIVER || (caller && caller->end > sample->start))
        return;
    const sample_source source = sample->type == IN_MPI        ? UNDER_MPI
                                 : sample->type == IN_PROFILER ? UNDER_PROFILER
                                                               : OWN_THREAD;
    const row_key key = {OF_IDLE_SAMPLE, (uint8_t)source,
                         .name = source == OWN_THREAD ? function_of(sample) : 0,
                         .detail = sample->lane};
    account *sums = account_of(&b->gap.samples, key);
    sums->count++;
    sums->time += (double)sample->sample.nanoseconds;
    sums->part_time += wall;
    if (source == OWN_THREAD)
        account_place(&b->gap.samples, idle_in_host(0), 0, sample->range, wall);
}

/* A gap's samples wait for its end, which settles the piece that it belongs to. */
void gap_note_sample(book *b, const trace_event *sample) {
    const bool idle = b->running_count == 0;
    accounts *into = idle ? &b->gap.samples : &b->moments;
    const uint8_t in_piece = idle ? 0 : b->pieces.last;
    const double time = (double)sample->sample.nanoseconds, wall = wall_time_of(b, sample);
    account_of(into, (row_key){OF_CLOCK, CLOCK_CPU, .piece = in_piece})->time += time;
    account_of(into, (row_key){OF_FUNCTION, .piece = in_piece, .name = sample->name})->time += time;
    if (!idle)
        return;
    if (sample->type == IN_PROGRAM && !b->worked)
        account_of(into, (row_key){OF_WALL_SAMPLE, .name = function_of(sample)})->time += wall;
    if (sample->type == IN_PROGRAM && b->gap.host_faulted)
        account_place(&b->moments, (row_key){OF_LOSS, LOSS_PAGING, .piece = b->pieces.last},
                      sample->site, 0, 0);
    note_idle_sample(b, sample, wall);
}

/* A host fault has no length, so a run of them takes the time from each to the next. */
void gap_note_paging(book *b, const trace_event *paging) {
    account *sums = book_moment(b, (row_key){OF_LOSS, .type = LOSS_PAGING});
    sums->count += paging->type <= PAGING_TO_HOST;
    sums->bytes += (double)paging->paging.bytes;
    sums->operations += (double)paging->paging.faults;
    if (paging->type == FAULTS_ON_DEVICE && paging->end > b->faults_until)
        b->faults_until = paging->end;
    if (b->running_count > 0 || paging->end < b->gap.paging_until)
        return;
    const int64_t last = b->gap.paging_until > b->gap.start ? b->gap.paging_until : b->gap.start;
    b->gap.paging +=
        (double)(paging->end - (paging->start - last < LONGEST_FAULT ? last : paging->start));
    b->gap.paging_until = paging->end;
    b->gap.host_faulted |= paging->type == FAULTS_ON_HOST;
}

/* The parts of a gap, in nanoseconds. */
typedef struct gap_parts {
    idle_account in_calls; /* before the one that ended it */
    double outside;        /* in no call */
    double in_call;
    double latency;   /* from the call's return to the work's start */
    double held_back; /* the rest of that, past what starting can take */
} gap_parts;

static gap_parts parts_of(const book *b, const thread *caller, const submission *call) {
    gap_parts parts = {0};
    const int64_t start = b->gap.start, called = call ? call->start : b->now;
    if (!call && caller)
        parts.in_calls = calls_idle_until(b, caller, b->now);
    else if (call && call->idle.gap == b->gap.number)
        parts.in_calls = call->idle;
    parts.outside = fmax((double)(called - start), 0);
    for (int i = 0; i < ACTIVITIES; i++)
        parts.outside = fmax(parts.outside - parts.in_calls.spent[i], 0);
    if (!call)
        return parts;
    const int64_t returned = call->end < b->now ? call->end : b->now;
    parts.in_call = fmax((double)(returned - (called > start ? called : start)), 0);
    const double queued = (double)(b->now - (returned > start ? returned : start));
    parts.latency = fmin(queued, LONGEST_LATENCY);
    parts.held_back = queued - parts.latency;
    return parts;
}

static double take(double *from, double most) {
    const double taken = fmin(*from, most);
    *from -= taken;
    return taken;
}

/* Had the thread not waited, it would have done all this while the GPU still worked, and a
 * copy on a stream of its own would have run beside the kernels. */
static void blame_wait(book *b, const thread *caller, pause_of_thread *waited, work *next,
                       gap_parts *parts) {
    const bool copies = next->class == WORK_COPY && next->type != FILL;
    if (copies && next->flags & (FLAG_BLOCKING | FLAG_PAGEABLE))
        return;
    double saved = take(&waited->credit, parts->in_calls.spent[WAITING]);
    double *const hidden[] = {&parts->latency, &parts->in_call, &parts->outside};
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; i++)
        saved += take(&waited->credit, take(hidden[i], waited->credit));
    claim_time(b, caller->uses_mpi ? LOSS_WAITS_NEAR_MPI : LOSS_WAITS, waited->first, saved);
    if (!copies || next->stream == b->kernel_stream || caller->uses_mpi)
        return;
    next->hidden = take(&waited->credit, (double)(next->end - next->start));
    next->wait = waited->first;
}

/* What does not depend on the work that ends the gap. */
static void blame_calls(book *b, gap_parts *parts, bool follows_read_back) {
    const float *spent = parts->in_calls.spent;
    claim_time(b, LOSS_ALLOCATIONS, parts->in_calls.allocation, spent[ALLOCATING]);
    book_clock(b, CLOCK_IDLE_IN_MPI, 0, spent[COMMUNICATING]);
    if (follows_read_back)
        parts->in_calls.spent[WAITING] += spent[COPYING];
    else
        b->last_copy.idle += spent[COPYING];
    if (b->gap.host_faulted)
        claim_time(b, LOSS_PAGING, (origin){0}, take(&parts->outside, b->gap.paging));
}

static bool is_tiny_copy(const work *next) {
    return next->class == WORK_COPY && next->bytes < TINY_BYTES && next->type != FILL;
}

/* Gives the part that is left to the host's own code. */
static double blame_work(work *next, gap_parts *parts, bool after_needed_wait) {
    const bool is_bulk =
        next->class == WORK_COPY && next->bytes >= TINY_BYTES && next->type != FILL;
    const double starting = parts->in_call + parts->latency;
    const double glue = parts->outside <= LONGEST_GLUE ? take(&parts->outside, INFINITY) : 0;
    if (is_bulk) {
        next->idle += starting;
        return parts->outside + glue;
    }
    if (is_tiny_copy(next) || next->class == WORK_READ_BACK)
        next->idle += starting + glue + parts->in_calls.spent[WAITING];
    else if (after_needed_wait)
        return parts->outside + glue;
    else if (parts->outside > 0)
        return parts->outside + starting;
    else
        next->idle += starting + glue;
    next->host_was_late = parts->in_call > 0;
    return parts->outside;
}

static double blame(book *b, work *next, const submission *call, gap_parts *parts) {
    thread *caller = call ? calls_thread(b, call->lane) : NULL;
    pause_of_thread *waited = caller ? calls_pause_before(b, caller, call->start) : NULL;
    const bool just_waited = waited && waited->end >= b->burst.start;
    if (waited && b->gap.host_faulted)
        waited->needed = true;
    blame_calls(b, parts, b->last_copy.class == WORK_READ_BACK);
    claim_last_copy(b);
    if (!next || !call)
        return parts->outside;
    if (waited && !waited->needed && call->end > b->gap.start && !is_tiny_copy(next))
        blame_wait(b, caller, waited, next, parts);
    const double host =
        blame_work(next, parts, waited && waited->needed && waited->end > b->gap.start);
    /* A host that never waited, and came this late, would have come no sooner for a faster GPU. */
    if (host > 0 || just_waited)
        claim_burst(b, just_waited || 4 * host < (double)(b->gap.start - b->burst.start));
    return host;
}

static void file_samples(book *b, uint32_t lane, double host_share) {
    EACH_ROW(const account, row, &b->gap.samples.rows) {
        row_key key = row->key;
        account scaled = *row;
        key.piece = b->pieces.last;
        if (key.kind == OF_IDLE_SAMPLE) {
            const bool is_own = key.detail == lane;
            if (host_share == 0 || (!is_own && key.type != OWN_THREAD))
                continue;
            key.type = is_own ? key.type : OTHER_THREAD;
            key.detail = 0;
            scaled.time = host_share * (is_own ? row->time : row->part_time);
        }
        scaled.time *= key.kind == (OF_CLOCK | IN_RANGE) ? host_share : 1;
        account_add(&b->moments, key, &scaled);
    }
    b->moments.unnamed += b->gap.samples.unnamed;
    b->gap.samples.unnamed = 0;
    table_clear(&b->gap.samples.rows);
}

void gap_close(book *b, work *next, const submission *call) {
    const uint32_t lane = call ? call->lane : b->last_lane;
    const double length = (double)(b->now - b->gap.start);
    const thread *caller = call ? NULL : table_find(&b->threads, (row_key){.name = lane});
    gap_parts parts = parts_of(b, caller, call);
    const double outside = parts.outside;
    double host = 0;
    if (book_is_recording(b) && length > 0) {
        const bool replayed = next && next->class == WORK_REPLAYED;
        const double ours =
            parts.in_calls.spent[PROFILING] +
            (replayed ? take(&parts.in_call, length) + take(&parts.latency, length) : 0);
        book_clock(b, CLOCK_PROFILER, 0, ours);
        pieces_add_time(&b->pieces, fmax(length - ours, 0));
        host = next && !call ? 0 : blame(b, next, call, &parts);
        book_clock(b, CLOCK_IDLE_IN_HOST, 0, host);
        book_clock(b, CLOCK_HELD_BACK, 0, replayed ? 0 : parts.held_back);
        if (call && host > 0)
            account_place(&b->moments, idle_in_host(b->pieces.last), call->from.site, 0, 0);
    }
    if (b->gap.samples.rows.count > 0)
        file_samples(b, lane, outside > 0 ? fmin(host / outside, 1) : 0);
    b->gap.paging = 0;
    b->gap.host_faulted = false;
}
