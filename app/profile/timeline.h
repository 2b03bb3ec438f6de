/* A profile's events as a file in the Trace Event format, which Perfetto opens. */
#ifndef APP_PROFILE_TIMELINE_H
#define APP_PROFILE_TIMELINE_H

#include "profile/watch.h"

typedef struct timeline timeline;

enum { TIMELINE_BYTES = 96 << 20 };

/* The file is written on finishing. `request` and `names` outlive the timeline. */
outcome timeline_create(const char *path, const watch_request *request, const name_table *names,
                        timeline **made);
void timeline_destroy(timeline *line);

/* These are an observer's calls, with the timeline as their state. */
void timeline_begin(void *state, int64_t start);
void timeline_event(void *state, const watched_process *process, const trace_event *event);
void timeline_process_ended(void *state, const watched_process *process);

/* `dropped` is how many events did not fit. */
outcome timeline_finish(timeline *line, uint64_t *dropped);

/* Joins the finished files of several launchers into one, within the same size. */
outcome timeline_join(const char *const *parts, size_t count, const char *path, uint64_t *dropped);

#endif
