/* The variables that load the profiler's layers into the command. */
#ifndef APP_PROFILE_ENVIRONMENT_H
#define APP_PROFILE_ENVIRONMENT_H

#include "results/pool.h"

/* Zeroed, it is empty. */
typedef struct environment {
    pool memory;
    LIST_OF(const char *) settings; /* each NAME=VALUE */
    LIST_OF(const char *) notices;  /* sentences about what will go unrecorded */
    const char *blind_to_gpus;      /* the one of those that says why GPU work will, or NULL */
} environment;

/* `spool` is the folder for events. A layer whose path cannot stand in LD_PRELOAD is linked there.
 */
outcome environment_plan(const char *spool, environment *plan);

/* Changes this process's own variables. */
void environment_apply(const environment *plan);

#endif
