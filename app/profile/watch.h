/* Runs a command, and passes on what its processes record while they run. */
#ifndef APP_PROFILE_WATCH_H
#define APP_PROFILE_WATCH_H

#include "events.h"
#include "profile/names.h"

#include <stdbool.h>

typedef struct watch_request {
    char *const *command;   /* ending in NULL */
    double delay, duration; /* seconds; a duration of 0 is to the end */
    const char *range;      /* or NULL */
    bool counters;
} watch_request;

/* One program image: a fork or an exec begins another. Facts may be filled in until it ends. */
typedef struct watched_process {
    uint32_t number; /* from 0, never used twice */
    int32_t pid, parent_pid;
    int32_t rank, ranks; /* -1 and 0 outside a parallel job, as mpirun itself is */
    uint32_t program;    /* a name */
    int64_t start, end;  /* `end` is 0 while it runs */
    bool ended_cleanly;  /* by exit or exec, and not by a crash or a kill */
    uint64_t peak_host_bytes;
    uint32_t device_count;
    trace_device devices[MAX_TRACED_DEVICES]; /* each is here before any event that names it */
} watched_process;

/* All calls come from one thread. The numbers in events are those of `names`. */
typedef struct observer {
    name_table *names;
    void *state;
    /* First, with the time at which the command starts. */
    void (*begin)(void *state, int64_t start);
    void (*event)(void *state, const watched_process *process, const trace_event *event);
    /* Once for every process, after its last event; `process` does not outlive the call. */
    void (*process_ended)(void *state, const watched_process *process);
} observer;

typedef struct watch_result {
    int64_t start, end;
    int wait_status; /* as waitpid gives it */
} watch_result;

/* Fails only if the command could not be started. Once that is tried, this returns in a child of
 * the calling process, which waits for that child to exit and then ends as the command did. */
outcome watch_command(const watch_request *request, const observer *listener, watch_result *result);

#endif
