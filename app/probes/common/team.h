/* Threads for a CPU probe: one on each of some cores, held there while the probe runs. */
#ifndef APP_PROBES_COMMON_TEAM_H
#define APP_PROBES_COMMON_TEAM_H

#include "machine/hardware.h"
#include "measure/task.h"

typedef struct team {
    int threads;
    hr_stream *stream; /* runs block b of a launch of `threads` blocks on thread b */
    const machine *machine;
} team;

/* Calls `measure` with `threads` threads, spread evenly over the cores of the inherited mask, and
 * then gives them back the mask. Where OMP_PROC_BIND or OMP_PLACES binds them, that stands. */
outcome team_run(task *work, int threads, outcome (*measure)(const team *crew, void *state),
                 void *state);

/* The bytes of cache at `level` that serve a team of that many threads; 0 if there is none. */
uint64_t team_cache_bytes(const machine *node, int threads, int level);

/* The calling core's clock, from about 50 microseconds of dependent additions; 0 if unknown. A
 * core keeps the clock of its last load for longer than that. */
double core_clock_hz(void);

#endif
