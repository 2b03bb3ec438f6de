/* A thread's open ranges. Regions and each NVTX domain nest by themselves, in stacks whose frames
 * are interleaved in one array. Regions and the default domain are the user's: they make one path
 * together, and hide the ranges of named domains, which are mostly libraries'. */
#ifndef TRACE_CORE_RANGES_H
#define TRACE_CORE_RANGES_H

#include "tally.h"

HIDDEN extern const label region_stack, default_domain;

HOT bool is_users(const label *stack) {
    return stack == &region_stack || stack == &default_domain;
}

/* The innermost frame of a stack, or NULL. */
HOT range_frame *range_innermost(tally_thread *thread, const label *stack) {
    for (range_frame *frame = thread->top; frame > thread->frames; frame--)
        if (frame->stack == stack)
            return frame;
    return NULL;
}

HOT void range_show_innermost(const tally_thread *thread) {
    const range_frame *top = thread->top;
    hr_trace_thread.range = top->users || top == thread->frames ? top->users : top->time.of->name;
}

/* Whether a range must go without a frame. If so, it is counted in `too_deep`. */
bool range_refused(tally_thread *thread, const label *stack);

HOT bool range_has_room(tally_thread *thread, const label *stack) {
    return !RARELY(thread->too_deep || thread->top == &thread->frames[MAX_RANGE_DEPTH]) ||
           !range_refused(thread, stack);
}

/* Gives NULL, and counts the range in `too_deep`, if `of` is NULL. */
HOT range_frame *range_push(tally_thread *thread, const label *stack, uint64_t hash, tally *of) {
    if (RARELY(!of)) {
        thread->too_deep++;
        return NULL;
    }
    range_frame *frame = ++thread->top;
    frame->hash = hash;
    frame->stack = stack;
    frame->users = is_users(stack) ? of->name : frame[-1].users;
    frame->stream_ended = NULL;
    hr_trace_thread.range = frame->users ? frame->users : of->name;
    interval_begin(&frame->time, of);
    return frame;
}

/* Takes a frame from under others. */
void range_pull_out(tally_thread *thread, range_frame *frame);

HOT void range_remove(tally_thread *thread, range_frame *frame) {
    if (RARELY(frame != thread->top))
        range_pull_out(thread, frame);
    thread->top--;
    range_show_innermost(thread);
}

/* One fault begets others, so only a process's first is told: one for regions, one for NVTX. */
void range_complain(const label *stack, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* At the end of a thread. */
void ranges_end_all(tally_thread *thread);

/* In the child of a fork. The first calls the others. */
void ranges_forked(void);
void window_forked(void);
void overlaps_forked(void);

#endif
