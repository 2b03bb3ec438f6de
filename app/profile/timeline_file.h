/* A timeline's file. Private to the timeline. */
#ifndef APP_PROFILE_TIMELINE_FILE_H
#define APP_PROFILE_TIMELINE_FILE_H

#include "profile/excerpt.h"
#include "profile/names.h"

#include <stdio.h>

/* The file has one event a line between these two, each starting as EVENT_OPENING does and all but
 * the last ending in a comma. The origin is the wall clock's nanoseconds at time 0. */
#define TIMELINE_OPENING "{\"otherData\":{\"origin\":\""
#define TIMELINE_AFTER_ORIGIN "\"},\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define TIMELINE_CLOSING "\n]}\n"
#define EVENT_OPENING "{\"pid\":"
#define EVENT_TIME ",\"ts\":"

typedef struct timeline_process {
    uint32_t number;
    int32_t pid, rank;
    uint32_t program;
    bool shown; /* while those with no kept event are being found */
} timeline_process;

/* Among the kept events, an allocation stands for a level: `memory.bytes` were in use from its
 * start to its end. Their times count from the command's start. */
typedef struct timeline_content {
    excerpt kept;
    const name_table *names;
    int64_t origin;
    pool memory;
    struct {
        timeline_process *items; /* those that have ended, less some with no kept event */
        size_t count;
    } processes;
    const char **quoted; /* MAX_NAMES + 2 of them, each NULL until it is needed */
} timeline_content;

/* A name as a JSON string, cut short if it is long. */
const char *timeline_quoted(timeline_content *content, uint32_t name);

/* Forgets the processes that have no kept event, and sorts the rest by number. */
void timeline_prune_processes(timeline_content *content);

/* Sorts the events. Those that find no place within TIMELINE_BYTES count as dropped. */
void timeline_write(timeline_content *content, FILE *out);

#endif
