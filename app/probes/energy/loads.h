/* The energy probe's loads: verified work that is metered, and then counted. */
#ifndef APP_PROBES_ENERGY_LOADS_H
#define APP_PROBES_ENERGY_LOADS_H

#include "measure/metering.h"
#include "profile/energy_model.h"

typedef enum load_role {
    ROLE_IDLE,
    ROLE_TERM,   /* fitted, and the one load that its `term` cannot do without */
    ROLE_MIXED,  /* fitted, unless the power cap held it down */
    ROLE_UNSEEN, /* never fitted: it tests the model */
    ROLE_DRIFT   /* that of TERM_ACTIVE again, on a warm device */
} load_role;

typedef struct energy_load energy_load;

/* Calls task_time once, on the task's units, and verifies. Sets `amount` to the instructions,
 * operations or bytes of one repeat, if they are known by construction. */
typedef outcome load_runner(task *work, const energy_load *load, double *amount);

struct energy_load {
    const char *name;
    load_runner *run;
    int kind; /* these three are the runner's to read */
    int64_t size;
    int32_t steps;
    /* Of a GPU's SMs, to begin with: it is halved while the power cap holds the load down. With 0
     * the load takes the whole device, come what may. */
    double share;
    load_role role;
    energy_term term;
    const char *title; /* of its energy.cost; NULL if it has none */
};

enum { MAX_LOADS = 64 };

/* In the order in which they run. */
const energy_load *loads_for(bool on_gpu, size_t *count);

/* In plain_loads.c: one kind of work at a time. */
load_runner load_idle, load_rest, load_chains, load_special, load_tiles, load_shared, load_cache,
    load_stream;

/* In real_loads.c. */
load_runner load_motif, load_product, load_orbital, load_atmosphere, load_exact_sum;

/* The rounds of load_tiles that make one launch. Every other load is counted over one repeat. */
enum { COUNTED_ROUNDS = 512 };

typedef struct load_result {
    const energy_load *load;
    bool has_power, has_counts;
    int32_t units;
    double amount;
    metered found;
    kernel_counts counts; /* of one repeat */
    bool cold;            /* its bytes were counted with the caches emptied */
} load_result;

/* Runs the load on `result->units`, with `time` in the place of task_time. Its state is `state`. */
outcome load_run(const task *work, load_result *result,
                 outcome (*time)(task *lent, const timing_plan *plan, void *state), void *state);

/* One sample of the plan, untimed. With a `before`, that is one repeat. */
outcome load_run_once(task *lent, const timing_plan *plan, int64_t repeats);

#endif
