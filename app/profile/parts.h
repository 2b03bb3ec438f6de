/* How the launchers of one job put their results together through a shared folder, with no MPI.
 * Each writes its part into DIR/parts-LAUNCH-N, and the one that finds them all there merges them.
 * Nobody waits for long, and parts that stay unmerged are results like any other. */
#ifndef APP_PROFILE_PARTS_H
#define APP_PROFILE_PARTS_H

#include "results/pool.h"

#include <stdbool.h>
#include <stdint.h>

typedef LIST_OF(const char *) path_list;

/* Zeroed, it is empty. */
typedef struct parts {
    pool memory;
    const char *folder, *path; /* DIR, and the parts' folder in it */
    const char *timeline;      /* where this launcher's goes */
    size_t existed;            /* the length of what was already there of `folder` */
    int expected;
    bool leads;                   /* the first of those expected */
    path_list results, timelines; /* of all launchers, for the one that merges */
} parts;

/* The same for all ranks of one mpirun or srun, and as far as its variables allow, for no other. */
uint32_t launch_key(void);

/* Makes the folder, whose `pattern` may hold %h, %r and %j, and takes this rank's place in it. */
outcome parts_join(const char *pattern, parts *all);

/* Undoes that. */
void parts_withdraw(parts *all);

/* Adds this launcher's results. The first to do so moves earlier runs' files aside. */
outcome parts_submit(parts *all, const char *lines, size_t bytes);

typedef enum parts_state { PARTS_MISSING, PARTS_TAKEN, PARTS_OURS } parts_state;

/* If every part is there, or comes within `seconds`, one launcher alone gets PARTS_OURS, with the
 * lists filled in. `missing` is how many have not come. */
parts_state parts_take(parts *all, double seconds, int *missing);

/* For that launcher, once it has merged them. */
void parts_remove(parts *all);

/* DIR/NAME. */
const char *parts_output(parts *all, const char *name);

#endif
