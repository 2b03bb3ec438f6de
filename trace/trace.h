/* libheadroom_trace, which `headroom profile` preloads, as its own parts and the CUDA and MPI
 * layers see it. None of this is public. It never prints, and never fails the program. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "events.h"

#include <stdbool.h>
#include <stddef.h>

#define TRACE_EXPORT __attribute__((visibility("default")))

typedef struct trace_thread {
    uint32_t id; /* the kernel's; set for every thread by the time it runs the program's code */
    uint32_t range;
    volatile uint8_t state; /* a thread_state, for the sampler */
} trace_thread;

TRACE_EXPORT extern _Thread_local trace_thread hr_trace_thread
    __attribute__((tls_model("initial-exec")));

/* Whether a profiler is listening to this process. If not, all that follows does nothing. */
TRACE_EXPORT bool hr_trace_active(void);

/* Whether `now` is within --delay, --duration and --range. Host events are sent only then. */
TRACE_EXPORT bool hr_trace_recording(int64_t now);
TRACE_EXPORT bool hr_trace_wants_counters(void);

/* Whether nothing will be recorded from `now` on. */
TRACE_EXPORT bool hr_trace_is_over(int64_t now);

/* Sends an event, from any thread. Waits for room for as long as the profiler lives. */
TRACE_EXPORT void hr_trace_send(const trace_event *event);

/* The same, with the caller's stack, from which the profiler fills in `site`. Costs microseconds.
 */
TRACE_EXPORT void hr_trace_send_with_site(const trace_event *event);

/* The number of a text under `parent` (0 but for ranges), which is sent the first time. Past the
 * table's limit, new texts share one number. It hashes the text and takes a lock. */
TRACE_EXPORT uint32_t hr_trace_name(const char *text, uint32_t parent);

/* A sentence for the user, or with NOTICE_DROPPED a plural noun. */
TRACE_EXPORT void hr_trace_notice(notice_type type, const char *text, double amount);

TRACE_EXPORT void hr_trace_describe_device(const trace_device *device);

/* From MPI_Init. Until then they are what the launcher's variables say. */
TRACE_EXPORT void hr_trace_set_rank(int rank, int ranks);

/* Sets the one function that is called first at exit, _exit or exec, though not by the child of a
 * vfork. The child of a fork starts without it. */
TRACE_EXPORT void hr_trace_before_ending(void (*hook)(void));

#endif
