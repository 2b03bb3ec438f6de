/* The rarer ends of an interval: with a span, at the edge of a window, or with no slot. */
#include "ranges.h"

enum {
    SPAN_BURST = 4096, /* spans of short intervals that a thread may have saved up */
    SITE_NANOSECONDS = 1000000
};

static uint32_t inside_window;

void window_forked(void) {
    inside_window = 0;
}

static void turn_window(int64_t (*turn)(int64_t watch, int64_t now)) {
    tally_room *room = tallying.room;
    const int64_t now = clamp_ticks(&room->clock, read_ticks(tallying.by_counter));
    POKE(room->window, turn(PEEK(room->window), now));
}

void window_enter(void) {
    tally_lock();
    if (inside_window++ == 0) {
        trace_enter_window(trace_now());
        turn_window(stopwatch_started);
    }
    tally_unlock();
}

void window_leave(void) {
    tally_lock();
    if (--inside_window == 0) {
        turn_window(stopwatch_stopped);
        trace_leave_window(trace_now());
    }
    tally_unlock();
}

trace_event interval_span(const interval *ended, int64_t now) {
    const tally_slot *slot = ended->of->slot;
    const tally_clock *clock = &tallying.room->clock;
    const instant present = read_instant(clock->by_counter);
    const double tick = tick_length(clock->origin, present);
    const int64_t ago = present.ticks - clamp_ticks(clock, now);
    const int64_t ticks = clamp_ticks(clock, now) - clamp_ticks(clock, ended->start);
    trace_event span = {.kind = EVENT_SPAN,
                        .type = slot->type,
                        .flags = slot->flags,
                        .device = ON_HOST,
                        .lane = PEEK(slot->lane),
                        .end = present.nanoseconds - (int64_t)((double)ago * tick),
                        .name = slot->name,
                        .range = slot->type == SPAN_MPI ? hr_trace_thread.range : slot->range,
                        .tally = {.count = 1, .nanoseconds = (int64_t)((double)ticks * tick)}};
    span.start = span.end - span.tally.nanoseconds;
    span.tally.bytes = ended->declared || slot->type == SPAN_MPI ? ended->bytes : 0;
    for (int i = 0; i < ARITHMETICS; i++)
        if (ended->declared & 1 << i) {
            span.arithmetic = (uint32_t)(COUNT_FP64 + i);
            span.tally.operations += ended->operations[i];
        }
    return span;
}

static bool may_have_span(tally_thread *thread, int64_t ticks, int64_t now) {
    if (ticks >= tallying.long_ticks)
        return true;
    if (now < thread->next_span)
        return false;
    const int64_t earliest = now - SPAN_BURST * tallying.span_ticks;
    thread->next_span =
        (thread->next_span > earliest ? thread->next_span : earliest) + tallying.span_ticks;
    return true;
}

/* A tally's first, second, fourth and so on. */
static bool deserves_site(tally *of, const trace_event *span) {
    if (span->type != SPAN_MPI || span->tally.nanoseconds < SITE_NANOSECONDS)
        return false;
    of->long_ones++;
    return (of->long_ones & (of->long_ones - 1)) == 0;
}

static void send_span(const interval *ended, int64_t now) {
    const trace_event span = interval_span(ended, now);
    if (deserves_site(ended->of, &span))
        hr_trace_send_with_site(&span);
    else
        hr_trace_send(&span);
}

static void pass_on(const interval *ended, int64_t now, int64_t recorded) {
    const trace_event span = interval_span(ended, now);
    const tally_clock *clock = &tallying.room->clock;
    const int64_t ticks = clamp_ticks(clock, now) - clamp_ticks(clock, ended->start);
    const double share = recorded < ticks ? (double)recorded / (double)ticks : 1;
    tally_pass_on(ended->of, span.start, span.end,
                  (int64_t)(share * (double)span.tally.nanoseconds), ON_HOST);
}

void interval_end_fully(tally_thread *thread, const interval *ended, int64_t now) {
    if (ended->inherited)
        return;
    tally_slot *slot = ended->of->slot;
    now = now > ended->start ? now : ended->start;
    const int64_t ticks = now - ended->start;
    int64_t recorded = recorded_ticks(tallying.room, now) - ended->recorded_start;
    recorded = recorded > 0 ? recorded : 0;
    const bool seen = ended->counted || recorded > 0;
    /* Work is cut as its time is, so that a rate stays true. */
    if (seen && ended->declared)
        tally_add_work(ended, recorded < ticks ? (double)recorded / (double)ticks : 1);
    const bool has_span = seen && may_have_span(thread, ticks, now);
    ADD_TO(slot->unspanned, seen && !has_span);
    atomic_store_explicit(&slot->watch,
                          stopwatch_stopped(PEEK(slot->watch), ended->recorded_start + recorded),
                          memory_order_release);
    if (has_span)
        send_span(ended, now);
    if (ended->of->selects)
        window_leave();
    if (ended->of->passing)
        pass_on(ended, now, recorded);
}
