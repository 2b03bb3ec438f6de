/* What goes wrong with a thread's stack of ranges. */
#include "ranges.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const label region_stack = {.text = "region"}, default_domain = {.text = "NVTX range"};

static atomic_bool complained[2];

void ranges_forked(void) {
    window_forked();
    overlaps_forked();
}

void range_complain(const label *stack, const char *format, ...) {
    atomic_bool *told = &complained[stack == &region_stack];
    if (PEEK(*told) || atomic_exchange(told, true))
        return;
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    hr_trace_notice(NOTICE_WARNING, sentence, 0);
}

bool range_refused(tally_thread *thread, const label *stack) {
    if (thread->too_deep++ == 0 && thread->top > thread->frames)
        range_complain(stack,
                       "Regions and NVTX ranges were nested more than %d deep, inside '%s'. The "
                       "deeper ones count as part of it. Is an end missing?",
                       MAX_RANGE_DEPTH, thread->top->time.of->excerpt);
    return true;
}

void range_pull_out(tally_thread *thread, range_frame *frame) {
    for (; frame < thread->top; frame++) {
        *frame = frame[1];
        frame->users = is_users(frame->stack) ? frame->time.of->name : frame[-1].users;
    }
}

static void complain_of_open(const tally_thread *thread, const char *ending) {
    for (const range_frame *frame = thread->top; frame > thread->frames; frame--)
        if (is_users(frame->stack) && !frame->time.inherited)
            range_complain(frame->stack, "The %s '%s' was still open when its %s ended. %s",
                           frame->stack->text, frame->time.of->excerpt, ending,
                           frame->stream_ended ? "It has no time." : "It is timed until then.");
}

/* A stream may be another thread's by now, so a region on one stays without a time. */
void ranges_end_all(tally_thread *thread) {
    complain_of_open(thread, "thread");
    for (; thread->top > thread->frames; range_remove(thread, thread->top)) {
        const interval *time = &thread->top->time;
        if (!thread->top->stream_ended) {
            interval_end(thread, time, read_ticks(tallying.by_counter));
            continue;
        }
        if (time->of->selects && !time->inherited)
            window_leave();
        free(time->of);
    }
    thread->too_deep = 0;
}

/* The ranges stay open, and the profiler stops their stopwatches at the process's end. */
static __attribute__((destructor)) void complain_at_exit(void) {
    if (own_tallies)
        complain_of_open(own_tallies, "process");
}
