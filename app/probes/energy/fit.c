#include "probes/energy/fit.h"

#include "support/least_squares.h"

#include <math.h>

_Static_assert((int)ENERGY_TERMS <= (int)MAX_UNKNOWNS, "raise MAX_UNKNOWNS");

double load_joules(const load_result *result) {
    return result->found.power.watts * result->found.wall_seconds;
}

const load_result *load_for_term(const load_results *all, energy_term term) {
    for (const load_result *each = all->items; each < all->items + all->count; each++)
        if (each->load->role == ROLE_TERM && each->load->term == term)
            return each->has_power ? each : NULL;
    return NULL;
}

/* The classes are counted in other passes than the total, and a kernel that polls varies. A cache
 * may serve a part of the bytes, and a chip may lack the counter. */
outcome load_check_counts(const load_result *result) {
    double amounts[ENERGY_TERMS], classes = 0;
    energy_amounts(&result->counts, result->found.wall_seconds, amounts);
    for (int term = TERM_FP64; term < TERM_OTHER; term++)
        classes += amounts[term];
    if (classes > 1.5 * result->counts.of[COUNT_INSTRUCTIONS])
        return FAIL(OUTCOME_FAILED,
                    "the counters give more instructions of some kinds than in all");
    const double ratio = result->load->title ? amounts[result->load->term] / result->amount : 1;
    if (ratio > 2.5 || (ratio > 0 && ratio < 0.7))
        return FAIL(OUTCOME_FAILED, "the counters give %.3g times the work that was done", ratio);
    return OUTCOME_OK;
}

static bool is_measured(const load_results *all, energy_term term) {
    const load_result *own = load_for_term(all, term);
    double amounts[ENERGY_TERMS];
    if (!own || !own->has_counts)
        return false;
    energy_amounts(&own->counts, own->found.wall_seconds, amounts);
    return amounts[term] > 0;
}

/* Under the cap the voltage is lower, and so every operation is cheaper than elsewhere. */
static bool is_for_fitting(const load_result *result, const bool measured[ENERGY_TERMS]) {
    if (result->load->role == ROLE_TERM)
        return measured[result->load->term];
    return result->load->role == ROLE_MIXED && result->has_counts && !result->found.held_down;
}

/* False if the load has a term that was not measured. */
static bool make_row(const load_result *result, const bool measured[ENERGY_TERMS], double *row) {
    energy_amounts(&result->counts, result->found.wall_seconds, row);
    for (int term = 0; term < ENERGY_TERMS; term++) {
        if (row[term] > 0 && !measured[term])
            return false;
        row[term] /= load_joules(result);
    }
    return true;
}

size_t energy_fit(const load_results *all, double coefficients[ENERGY_TERMS]) {
    bool measured[ENERGY_TERMS];
    least_squares sums = {.unknowns = ENERGY_TERMS};
    size_t fitted = 0;
    for (energy_term term = 0; term < ENERGY_TERMS; term++)
        measured[term] = is_measured(all, term);
    for (const load_result *each = all->items; each < all->items + all->count; each++) {
        double row[ENERGY_TERMS];
        if (is_for_fitting(each, measured) && make_row(each, measured, row)) {
            least_squares_add(&sums, row, 1);
            fitted++;
        }
    }
    least_squares_solve(&sums, coefficients);
    for (int term = 0; term < ENERGY_TERMS; term++)
        coefficients[term] = sums.products[term][term] > 0 ? coefficients[term] : NAN;
    return fitted;
}

double energy_error_of(const energy_model *model, const load_result *result,
                       energy_estimate *estimate) {
    if (!result->has_counts ||
        !energy_predict(model, &result->counts, result->found.wall_seconds, estimate))
        return NAN;
    return estimate->joules / load_joules(result) - 1;
}
