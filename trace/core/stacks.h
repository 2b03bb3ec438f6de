/* What the sampler's files share. */
#ifndef TRACE_CORE_STACKS_H
#define TRACE_CORE_STACKS_H

#include "process.h"

#include <signal.h>
#include <ucontext.h>

/* Ignored by default, so one that outlives an exec does no harm. Few programs use it. */
enum { SAMPLE_SIGNAL = SIGURG };

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern const trace_part stacks_part, sampler_part;

/* Sends an event with this thread's stack as it was at `context`, if there is room at once.
 * Async-signal-safe. */
bool stack_send_sample(const trace_event *event, const ucontext_t *context);

/* This thread's Python frames as text, innermost first. Gives the length, which may be 0. */
size_t python_traceback(char *text, size_t room);

/* A thread is not sampled while any of these holds. */
typedef enum pause_reason { PAUSE_BLOCKED = 1, PAUSE_SMALL_STACK = 2 } pause_reason;

/* Async-signal-safe, as are the next two. Gives whether the reason held before. */
bool sampler_pause(pause_reason reason, bool holds);

/* Stops sampling for good. False in the child of a vfork, which must change nothing. */
bool sampler_give_up_signal(void);

/* Whether the handler can run with this as the thread's alternate stack. */
bool sampler_stack_suffices(const stack_t *stack);

/* Takes the signal unless the program has a handler for it. The program does not see ours. */
bool signal_claim(void (*handler)(int, siginfo_t *, void *));

#endif
