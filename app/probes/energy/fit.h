/* The energy model's coefficients, from loads that were metered and counted. */
#ifndef APP_PROBES_ENERGY_FIT_H
#define APP_PROBES_ENERGY_FIT_H

#include "probes/energy/loads.h"

typedef struct load_results {
    load_result items[MAX_LOADS];
    size_t count;
} load_results;

/* Of one repeat. */
double load_joules(const load_result *result);

/* The first load of ROLE_TERM for `term`, if its power was measured; or else NULL. */
const load_result *load_for_term(const load_results *all, energy_term term);

/* OUTCOME_FAILED for counts that cannot be true, by each other or by the load's known amount. */
outcome load_check_counts(const load_result *result);

/* The non-negative coefficients with the least sum of squared relative errors. A term whose own
 * load is missing is left unmeasured. Gives how many loads were fitted, and never reads an unseen
 * one. */
size_t energy_fit(const load_results *all, double coefficients[ENERGY_TERMS]);

/* Predicted over measured, less 1. NaN without counts, or if the model lacks one of its terms. */
double energy_error_of(const energy_model *model, const load_result *result,
                       energy_estimate *estimate);

#endif
