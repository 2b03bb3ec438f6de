/* The energy probe's records. docs/energy.md describes them. */
#ifndef APP_PROBES_ENERGY_RECORDS_H
#define APP_PROBES_ENERGY_RECORDS_H

#include "probes/energy/fit.h"

/* `how` is that of the run. A load that failed is recorded so, and only a stop is passed on. */
outcome record_load(task *work, const load_result *result, outcome how);
outcome record_counts(task *work, const load_result *result, outcome how);

/* Idle and active power, and what each kind of work costs beyond the latter. */
outcome record_costs(task *work, const load_results *all);

/* Fits the model, and records its terms and how it does on the unseen loads. */
outcome record_model(task *work, const load_results *all);
outcome skip_model(task *work, const char *reason);

#endif
