/* What each host thread is doing, and the calls that GPU work is joined to. */
#include "profile/ledger/book.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* A driver queues about so many launches, and the thread can get no further ahead. */
enum { QUEUE_DEPTH = 1024 };

/* Threads past the limit share one row. */
thread *calls_thread(book *b, uint32_t lane) {
    thread *found = table_row(&b->threads, (row_key){.name = lane});
    return found ? found : (thread *)b->threads.rows;
}

idle_account calls_idle_until(const book *b, const thread *caller, int64_t time) {
    idle_account idle = caller->idle.gap == b->gap.number
                            ? caller->idle
                            : (idle_account){b->gap.number, .allocation = caller->idle.allocation};
    const int64_t start = caller->start > b->gap.start ? caller->start : b->gap.start;
    const int64_t end = caller->end < time ? caller->end : time;
    if (b->running_count == 0 && end > start)
        idle.spent[caller->doing] += (float)(end - start);
    return idle;
}

static void begin_activity(book *b, thread *caller, activity doing, const trace_event *call) {
    caller->idle = calls_idle_until(b, caller, call->start);
    caller->start = call->start;
    caller->end = call->end;
    caller->doing = doing;
}

/* With none of its needless waits, a thread's lead would have grown from one to the next. */
static void carry_credit(pause_of_thread *later, pause_of_thread *earlier) {
    const double queued = (double)(later->launches_before - earlier->launches_before);
    if (!earlier->needed && queued < QUEUE_DEPTH)
        later->credit += earlier->credit * (1 - queued / QUEUE_DEPTH);
    earlier->credit = 0;
}

static void forget_old_pauses(const book *b, thread *caller) {
    for (pause_of_thread *old = caller->pauses; old < caller->pauses + 2; old++)
        if (old->end < b->pieces.items[b->pieces.last].start)
            old->credit = 0;
}

pause_of_thread *calls_pause_before(const book *b, thread *caller, int64_t time) {
    pause_of_thread *found = &caller->pauses[caller->pauses[0].end > time];
    if (found->end == 0 || found->end > time ||
        caller->launches - found->launches_before > QUEUE_DEPTH)
        return NULL;
    forget_old_pauses(b, caller);
    if (found == &caller->pauses[0])
        carry_credit(found, &caller->pauses[1]);
    return found;
}

static origin origin_of(const trace_event *call) {
    return (origin){call->name, call->site, call->range};
}

static void note_pause(thread *caller, const trace_event *call, bool needed) {
    pause_of_thread *latest = &caller->pauses[0];
    if (latest->end == 0 || latest->launches_before != caller->launches) {
        carry_credit(latest, &caller->pauses[1]);
        caller->pauses[1] = *latest;
        *latest = (pause_of_thread){.launches_before = caller->launches, .first = origin_of(call)};
    }
    latest->end = call->end;
    latest->credit += (double)(call->end - call->start);
    latest->needed |= needed;
}

static void count_call(book *b, loss_cause cause, const trace_event *call) {
    const row_key key = {OF_LOSS, (uint8_t)cause, .piece = b->pieces.last, .name = call->name};
    const double time = (double)(call->end - call->start);
    account *sums = account_of(&b->moments, key);
    sums->count++;
    sums->time += time;
    account_place(&b->moments, key, call->site, 0, time);
}

static void note_wait(book *b, thread *caller, const trace_event *call, bool needed) {
    note_pause(caller, call, needed);
    if (needed)
        return;
    count_call(b, LOSS_WAITS, call);
    if (call->type == CALL_WAIT)
        book_clock(b, CLOCK_WAITING, 0, (double)(call->end - call->start));
}

static activity activity_of(const trace_event *call) {
    static const activity of_type[] = {
        [CALL_LAUNCH] = LAUNCHING, [CALL_GRAPH_LAUNCH] = LAUNCHING, [CALL_COPY] = COPYING,
        [CALL_FILL] = LAUNCHING,   [CALL_WAIT] = WAITING,           [CALL_ALLOCATE] = ALLOCATING,
        [CALL_FREE] = ALLOCATING,  [CALL_SET_UP] = SETTING_UP};
    if (call->flags & FLAG_REPLAYED)
        return PROFILING;
    return call->type <= CALL_SET_UP ? of_type[call->type] : SETTING_UP;
}

/* The older half of the calls is forgotten whenever the newer is full. */
static void remember(book *b, const held_event *held, idle_account idle) {
    const trace_event *call = &held->event;
    const row_key key = {.name = call->correlation, .detail = held->process};
    if (b->submissions[0].count == b->submissions[0].most) {
        const table older = b->submissions[1];
        b->submissions[1] = b->submissions[0];
        b->submissions[0] = older;
        table_clear(&b->submissions[0]);
    }
    submission *row = table_row(&b->submissions[0], key);
    if (row)
        *row = (submission){key,
                            call->start,
                            call->end,
                            origin_of(call),
                            call->lane,
                            call->type,
                            call->flags,
                            false,
                            call->memory.device_address,
                            call->memory.fingerprint,
                            idle};
}

static bool copies_by(const book *b, const trace_event *call, const char *direction) {
    const char *name = call->type == CALL_COPY ? names_text(b->all->names, call->name) : NULL;
    return name && strstr(name, direction);
}

static void follow(book *b, thread *caller, const trace_event *call) {
    begin_activity(b, caller, activity_of(call), call);
    if (call->type == CALL_WAIT)
        note_wait(b, caller, call, false);
    else if (copies_by(b, call, "DtoH"))
        note_wait(b, caller, call, call->memory.bytes >= TINY_BYTES);
    else if (call->flags & FLAG_REPLAYED ||
             (call->flags & FLAG_BLOCKING && copies_by(b, call, "HtoD")))
        note_pause(caller, call, true);
    if (caller->doing == ALLOCATING) {
        caller->idle.allocation = origin_of(call);
        count_call(b, LOSS_ALLOCATIONS, call);
    }
    caller->launches += caller->doing == LAUNCHING;
}

void calls_note(book *b, const held_event *held) {
    const trace_event *call = &held->event;
    thread *caller = call->end >= b->now ? calls_thread(b, call->lane) : NULL;
    if (caller)
        follow(b, caller, call);
    if (call->type > CALL_FILL)
        return;
    remember(b, held, caller ? caller->idle : (idle_account){0});
    b->last_lane = call->lane;
}

/* No rank leaves one of these before the last has come. */
static void note_meeting(book *b, const trace_event *span) {
    static const char *const meetings[] = {"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather",
                                           "MPI_Alltoall"};
    const char *name = names_text(b->all->names, span->name);
    size_t found = 0;
    while (found < COUNT_OF(meetings) && strcmp(name, meetings[found]) != 0)
        found++;
    if (found == COUNT_OF(meetings))
        return;
    const double time = (double)(span->end - span->start), bytes = span->tally.bytes;
    row_key key = {OF_QUICKEST, (uint8_t)(bytes >= 1 ? 1 + ilogb(fmin(bytes, 0x1p62)) : 0),
                   .name = span->name};
    account *quickest = account_of(&b->totals, key);
    quickest->time = quickest->count++ ? fmin(quickest->time, time) : time;
    key.kind = OF_MEETING;
    account_sum(book_moment(b, key), &(account){.count = 1, .time = time});
}

void calls_note_mpi(book *b, const trace_event *span) {
    note_meeting(b, span);
    thread *caller = calls_thread(b, span->lane);
    if (!caller)
        return;
    begin_activity(b, caller, COMMUNICATING, span);
    caller->uses_mpi = true;
    caller->pauses[0].needed = true;
}

submission *calls_find(book *b, uint32_t process, uint32_t correlation) {
    const row_key key = {.name = correlation, .detail = process};
    submission *found = table_find(&b->submissions[0], key);
    return found ? found : table_find(&b->submissions[1], key);
}

/* A copy repeats if it carries what the last one to or from that device address did. */
repetition calls_repetition(book *b, const held_event *held, const submission *call) {
    const trace_event *copy = &held->event;
    if (!call->device_address || copy->type > COPY_TO_HOST || copy->memory.bytes < TINY_BYTES)
        return NOT_REPEATED;
    if (b->transfers.count == b->transfers.most)
        table_clear(&b->transfers);
    transfer_row *last =
        table_row(&b->transfers, (row_key){.name = held->process, .detail = call->device_address});
    if (!last)
        return NOT_REPEATED;
    const transfer_row before = *last;
    *last = (transfer_row){last->key, copy->memory.bytes, call->fingerprint, copy->type};
    if (!call->fingerprint || before.fingerprint != last->fingerprint ||
        before.bytes != last->bytes)
        return NOT_REPEATED;
    return before.direction == copy->type ? UNCHANGED : ROUND_TRIP;
}
