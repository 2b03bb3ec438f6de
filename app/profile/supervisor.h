/* The process that the user started stays as the command's parent, and stands for it: it passes on
 * signals and the exit status, and does nothing else. The recording is a child's work, in a session
 * of its own. So killing the job leaves a report, and no fault in recording can harm the job. */
#ifndef APP_PROFILE_SUPERVISOR_H
#define APP_PROFILE_SUPERVISOR_H

#include "profile/environment.h"
#include "profile/spool_folder.h"

/* Fails as starting it would, if no file of that name can be run. */
outcome command_check(const char *name);

/* The recorder's end. */
typedef struct supervisor_link {
    int news; /* a descriptor */
    int32_t command_pid;
} supervisor_link;

/* Starts the command, and returns in the recorder, with every signal blocked. The calling process
 * waits for both, and ends as the command did. */
outcome supervisor_start(const watch_request *request, const environment *plan, spool_folder *spool,
                         supervisor_link *link, watch_result *result);

/* If the command has ended, completes `result`. Does not wait. */
bool supervisor_has_ended(const supervisor_link *link, watch_result *result);

#endif
