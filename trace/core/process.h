/* What the parts of libheadroom_trace share, beyond trace.h. */
#ifndef TRACE_CORE_PROCESS_H
#define TRACE_CORE_PROCESS_H

#include "spool.h"
#include "trace.h"

/* A part with a life of its own, such as the sampler. Each is a line in parts.c. Any hook may be
 * NULL, and none is called unless a profiler listens. */
typedef struct trace_part {
    /* The process has a fresh file. After a fork it has one thread, its names keep their numbers,
     * and its tallies are gone. A fork child that gets no file sees only `forked`. */
    void (*process_began)(void);
    /* In the child of a fork, before all else: reset locks, and forget other threads' state. */
    void (*forked)(void);
    /* On the thread itself. The first thread, and a fork's, begin just after their process. */
    void (*thread_began)(void);
    void (*thread_ending)(void);
    /* At exit, _exit or exec, so perhaps in a signal handler. Other threads may still run, and
     * events may still be sent. Not called in the child of a vfork. */
    void (*process_ending)(void);
    /* That exec failed, and the process goes on. */
    void (*process_resumed)(void);
} trace_part;

/* Ends in NULL. */
extern const trace_part *const trace_parts[];

/* Sends `head` and then `payload`, of at most MAX_PAYLOAD_BYTES, as one record. Async-signal-safe,
 * and keeps errno. Unless it `may_wait`, it gives up if there is no room, and the loss is reported.
 */
bool trace_put(record_type type, const void *head, size_t head_bytes, const void *payload,
               size_t payload_bytes, bool may_wait);

/* TALLY_ROOM_BYTES of zeros that the profiler reads, with space set aside for the first `bytes`.
 * NULL if there is none, or no profiler. It makes system calls. The address is always the same. */
void *trace_tally_room(size_t bytes);

/* The name that --range gives, or NULL. */
const char *trace_window_range(void);

/* A thread opens and closes a range of that name. These send EVENT_WINDOW. The child of a fork
 * starts outside. */
void trace_enter_window(int64_t now);
void trace_leave_window(int64_t now);

/* The file is NULL while no profiler listens. */
extern spool_file *_Atomic trace_file;
extern spool_session *trace_session;

#endif
