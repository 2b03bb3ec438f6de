/* One process's records, checked and put into the observer's terms. */
#ifndef APP_PROFILE_INTAKE_H
#define APP_PROFILE_INTAKE_H

#include "profile/ring_reader.h"
#include "profile/symbols.h"
#include "profile/tallies.h"
#include "profile/watch.h"

/* What the intakes of all processes share. */
typedef struct intake_tools {
    const observer *listener;
    const spool_session *session;
    symbols *code;
} intake_tools;

typedef struct intake {
    watched_process process;
    const intake_tools *tools;
    spool_file *file; /* not its own; NULL for a process that could not be traced */
    ring_reader reader;
    process_symbols *code;
    tally_reader tallies;
    uint32_t *numbers; /* the observer's, by the process's own */
    size_t number_count;
    uint64_t damaged;
    int64_t last_look; /* at its memory */
} intake;

void intake_open(intake *in, const intake_tools *tools, spool_file *file, uint32_t number);

/* Passes on what the process has sent. */
void intake_read(intake *in, int64_t now);

/* The same for the last time. `end` is when it ended, unless it said so itself. */
void intake_finish(intake *in, int64_t end);

/* A sentence for the user, or with NOTICE_DROPPED a plural noun, as if from the process. */
void intake_notice(intake *in, notice_type type, const char *text, double amount);

/* Tells the observer that the process has ended. */
void intake_close(intake *in);

#endif
