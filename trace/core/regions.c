/* The profiler's side of headroom/region.h. */
#include "ranges.h"
#include "region/profiler.h"

#include <float.h>
#include <headroom/region.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(HR_MATRIX_INT8 == ARITHMETICS - 1 &&
                   HR_MATRIX_FP64 == COUNT_MATRIX_FP64 - COUNT_FP64,
               "hr_arithmetic runs in the order of count_kind");

/* A region on a stream, from its end on the host until the stream has run it. */
typedef struct stream_ticket {
    tally *of;
    pid_t process; /* a fork copies the tickets that are out */
    trace_event span;
} stream_ticket;

static int shown(size_t length) {
    return length < 64 ? (int)length : 64;
}

HOT uint64_t name_bit(label name) {
    return UINT64_C(1) << name.hash % 64;
}

HOT bool has_room(tally_thread *thread, label name) {
    if (range_has_room(thread, &region_stack))
        return true;
    thread->deep_names = (thread->too_deep > 1 ? thread->deep_names : 0) | name_bit(name);
    return false;
}

static void begin(const char *text, size_t length) {
    tally_thread *thread = tally_thread_here();
    const label name = label_of(text, length);
    if (RARELY(!thread) || !has_room(thread, name))
        return;
    const tally_key key = {.name = name, .parent = thread->top->users, .type = SPAN_REGION};
    range_push(thread, &region_stack, key.name.hash, tally_find(thread, &key));
}

static bool begin_timed(const char *text, size_t length, int32_t ordinal,
                        void (*ended)(void *timer, void *ticket), void *timer) {
    tally_thread *thread = tally_thread_here();
    const label name = label_of(text, length);
    if (!thread || !has_room(thread, name))
        return false;
    const tally_key key = {.name = name, .parent = thread->top->users, .type = SPAN_STREAM_REGION};
    range_frame *frame =
        range_push(thread, &region_stack, key.name.hash, tally_create_passing(&key));
    if (!frame)
        return false;
    frame->stream_ended = ended;
    frame->timer = timer;
    frame->device = ordinal >= 0 && ordinal < MAX_TRACED_DEVICES ? (uint8_t)ordinal : ON_HOST;
    atomic_fetch_add(&tallying.room->untimed, frame->time.counted);
    return true;
}

/* The stream's time cannot be cut at a window's edge, so a region counts whole or not at all. */
static void end_on_stream(const range_frame *frame, int64_t now) {
    const interval *time = &frame->time;
    if (time->inherited)
        return;
    const bool selects = time->of->selects;
    stream_ticket *ticket = time->counted ? malloc(sizeof *ticket) : NULL;
    if (ticket) {
        if (time->declared)
            tally_add_work(time, 1);
        *ticket = (stream_ticket){time->of, getpid(), interval_span(time, now)};
        ticket->span.device = frame->device;
    } else {
        free(time->of);
    }
    frame->stream_ended(frame->timer, ticket);
    if (selects)
        window_leave();
}

static void timed(void *given, double seconds, const char *failure) {
    static atomic_bool told;
    stream_ticket *ticket = given;
    trace_event *span = &ticket->span;
    if (ticket->process != getpid()) {
        free(ticket->of);
    } else if (!failure) {
        span->tally.nanoseconds = (int64_t)(1e9 * seconds);
        tally_pass_on(ticket->of, span->start, span->end, span->tally.nanoseconds, span->device);
        hr_trace_send(span);
        atomic_fetch_sub(&tallying.room->untimed, 1);
    } else {
        char sentence[768];
        snprintf(sentence, sizeof sentence, "The region '%s' could not be timed on its stream: %s.",
                 ticket->of->excerpt, failure);
        if (!atomic_exchange(&told, true))
            hr_trace_notice(NOTICE_WARNING, sentence, 0);
        free(ticket->of);
    }
    free(ticket);
}

HOT void close_region(tally_thread *thread, range_frame *frame, int64_t now) {
    if (RARELY(frame->stream_ended))
        end_on_stream(frame, now);
    else
        interval_end(thread, &frame->time, now);
    range_remove(thread, frame);
}

static bool is_open(const tally_thread *thread, uint64_t hash) {
    for (const range_frame *frame = thread->top; frame > thread->frames; frame--)
        if (frame->stack == &region_stack && frame->hash == hash)
            return true;
    return false;
}

/* An end that names an outer region ends those inside it too. Any other is ignored, since to end
 * the wrong region would spoil the time of one that is not at fault. */
static __attribute__((noinline)) void end_out_of_turn(tally_thread *thread, label name,
                                                      int64_t now) {
    range_frame *inner = range_innermost(thread, &region_stack);
    const int length = shown(name.length);
    if (!inner) {
        range_complain(&region_stack,
                       "hr_region_end('%.*s') was ignored: no region was open on its thread.",
                       length, name.text);
    } else if (!is_open(thread, name.hash)) {
        range_complain(&region_stack,
                       "hr_region_end('%.*s') was ignored: the open region was '%s', which stayed "
                       "open.",
                       length, name.text, inner->time.of->excerpt);
    } else {
        range_complain(&region_stack,
                       "The region '%s' was still open at hr_region_end('%.*s'), and ended there.",
                       inner->time.of->excerpt, length, name.text);
        for (; inner->hash != name.hash; inner = range_innermost(thread, &region_stack))
            close_region(thread, inner, now);
        close_region(thread, inner, now);
    }
}

static void end(const char *text, size_t length) {
    tally_thread *thread = tally_thread_here();
    if (RARELY(!thread))
        return;
    const int64_t now = read_ticks(tallying.by_counter);
    const label name = label_of(text, length);
    range_frame *frame = range_innermost(thread, &region_stack);
    /* An outer region's end recovers from an end that was missing in a loop. */
    if (RARELY(thread->too_deep) && !(thread->deep_names & name_bit(name)) &&
        is_open(thread, name.hash))
        thread->too_deep = 0;
    if (RARELY(thread->too_deep))
        thread->too_deep--;
    else if (RARELY(!frame || frame->hash != name.hash))
        end_out_of_turn(thread, name, now);
    else
        close_region(thread, frame, now);
}

static bool is_amount(double amount) {
    return amount >= 0 && amount <= DBL_MAX;
}

static void declare(interval *time, double bytes, double operations, int32_t arithmetic) {
    const uint16_t bit = operations > 0 ? (uint16_t)(1 << arithmetic) : 0;
    time->bytes = time->declared ? time->bytes + bytes : bytes;
    time->operations[arithmetic] =
        time->declared & 1 << arithmetic ? time->operations[arithmetic] + operations : operations;
    time->declared |= bit | DECLARED_BYTES;
}

static void work(double bytes, double operations, int32_t arithmetic) {
    tally_thread *thread = tally_thread_here();
    if (RARELY(!thread || thread->too_deep))
        return;
    range_frame *frame = range_innermost(thread, &region_stack);
    if (RARELY(!frame))
        range_complain(&region_stack,
                       "hr_region_work was ignored: no region was open on its thread.");
    else if (RARELY(!is_amount(bytes) || !is_amount(operations) || arithmetic < 0 ||
                    arithmetic >= ARITHMETICS))
        range_complain(&region_stack,
                       "hr_region_work(%g, %g, %d) in the region '%s' was ignored: it takes two "
                       "amounts that are finite and not negative, and an hr_arithmetic.",
                       bytes, operations, arithmetic, frame->time.of->excerpt);
    else
        declare(&frame->time, bytes, operations, arithmetic);
}

const hr_region_calls_v1 *hr_trace_regions_v1(void) {
    static const hr_region_calls_v1 calls = {begin, end, work, begin_timed, timed};
    return hr_trace_active() ? &calls : NULL;
}
