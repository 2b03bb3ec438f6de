/* Threads for a CPU probe: one on each of some cores, held there while the probe runs. */
#ifndef APP_PROBES_COMMON_TEAM_H
#define APP_PROBES_COMMON_TEAM_H

#include "machine/hardware.h"
#include "measure/task.h"

/* Calls `measure` while the task has `threads` units, spread evenly over the cores of the inherited
 * mask, and its stream runs block b of a launch of that many blocks on thread b. Where
 * OMP_PROC_BIND or OMP_PLACES binds the threads, that stands. On a GPU it only calls `measure`. */
outcome team_run(task *work, int threads, outcome (*measure)(task *work, void *state), void *state);

/* The bytes of cache at `level` that serve a team of that many threads; 0 if there is none. */
uint64_t team_cache_bytes(const machine *node, int threads, int level);

#endif
