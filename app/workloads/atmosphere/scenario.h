/* What to run: the options, and the case that they come to on one device. */
#ifndef APP_WORKLOADS_ATMOSPHERE_SCENARIO_H
#define APP_WORKLOADS_ATMOSPHERE_SCENARIO_H

#include "cli/options.h"
#include "measure/task.h"

#include <headroom/halo.h>

enum { MAX_DEPTH = HR_RING_UNUSED - 1, MAX_MODES = 3 };

typedef struct exchange_mode {
    int32_t depth;
    bool overlap;
} exchange_mode;

typedef struct scenario {
    int64_t cells, levels, tracers, steps, parts; /* as options, 0 where not given */
    exchange_mode modes[MAX_MODES];
    size_t mode_count;

    task *work;
    hr_comm *comm;
    int ranks; /* that share the case; in a survey each runs its own */
    bool beyond_cache;
    const char *warning;
} scenario;

extern const option_spec atmosphere_options[];

outcome scenario_read(const options *given, scenario *asked);

/* Fills in what was not given, and refuses a case that cannot fit. Collective. */
outcome scenario_fit(task *work, const scenario *asked, scenario *fitted);

/* OUTCOME_BAD_INPUT unless this rank has room for so many columns. */
outcome scenario_check_room(const scenario *s, int64_t owned, int64_t ghosts);

int32_t scenario_pitch(const scenario *s);
int64_t scenario_steps_a_turn(const scenario *s);

/* Cells times levels times tracers. */
double scenario_values(const scenario *s);

/* Collective among the ranks that share the case. */
outcome scenario_agree(const scenario *s, outcome own);
double scenario_max(const scenario *s, double own);

/* "plain", "overlap", "deep" or "deep with overlap". */
const char *exchange_mode_name(exchange_mode mode);

#endif
