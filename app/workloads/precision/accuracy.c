/* Sums of squares are long doubles for their range. */
#include "workloads/precision/accuracy.h"

#include <float.h>

/* A little under 2^31, which leaves the device a value to mark unwritten results with. */
static const double largest_integer_sum = 2.1e9;

static double scale_of(const factors *pair, const product_form *form, int side) {
    return form_scale(form, side, pair->side[side].largest);
}

static outcome check_side(const factors *pair, const product_form *form, int side) {
    const factor *matrix = &pair->side[side];
    const encoding type = form->types[side];
    const format_traits traits = encoding_describe(type);
    if (form->scaled || matrix->largest <= traits.largest)
        return OUTCOME_OK;
    for (int64_t i = 0; i < matrix->lines * pair->k; i++)
        if (isinf(encoding_round(type, matrix->values[i])))
            return FAIL(OUTCOME_UNAVAILABLE, "overflow: %s is %.5g; %s ends at %.5g",
                        factors_position(pair, side, i).text, matrix->values[i], traits.name,
                        traits.largest);
    return OUTCOME_OK;
}

/* No part of a split is larger than the first part's largest. */
static double largest_sum(const factors *pair, const product_form *form) {
    double sum = 1;
    for (int side = 0; side < SIDES; side++)
        sum *= fabs(encoding_round(form->types[side],
                                   -pair->side[side].largest * scale_of(pair, form, side)));
    return sum * (double)pair->k;
}

/* An integer sum that wraps round leaves no trace, so the risk itself rules the form out. */
outcome accuracy_check_inputs(const factors *pair, const product_form *form) {
    TRY(check_side(pair, form, SIDE_A));
    TRY(check_side(pair, form, SIDE_B));
    if (form_is(form, ENCODING_INT8) && accuracy_may_overflow(pair, form))
        return FAIL(OUTCOME_UNAVAILABLE, "overflow: sums this long could pass int32's range");
    return OUTCOME_OK;
}

bool accuracy_may_overflow(const factors *pair, const product_form *form) {
    return largest_sum(pair, form) > (form_is(form, ENCODING_INT8)   ? largest_integer_sum
                                      : form_is(form, ENCODING_FP64) ? DBL_MAX / 2
                                                                     : FLT_MAX / 2);
}

outcome accuracy_overflowed(const product_form *form) {
    return FAIL(OUTCOME_UNAVAILABLE, "overflow: the product passes %s's range",
                form_is(form, ENCODING_FP64) || form->scaled ? "fp64" : "fp32");
}

/* A value is lost if it is at most half the smallest step of its last part. */
static int64_t count_lost(const factors *pair, const product_form *form, int side) {
    const format_traits traits = encoding_describe(form->types[side]);
    const double half_step = ldexp(1, traits.min_exponent - form->parts * traits.precision);
    const double scale = scale_of(pair, form, side), *values = pair->side[side].values;
    int64_t lost = 0;
#pragma omp parallel for reduction(+ : lost)
    for (int64_t i = 0; i < pair->side[side].lines * pair->k; i++)
        lost += values[i] != 0 && fabs(values[i] * scale) <= half_step;
    return lost;
}

/* How many elements of the whole product this one stands for. */
static double weight_of(const product_sample *sample, int64_t element) {
    const double row = sample->side[SIDE_A].chances[sample_place(sample, SIDE_A, element)];
    const double column = sample->side[SIDE_B].chances[sample_place(sample, SIDE_B, element)];
    const bool drawn_together =
        sample_line(sample, SIDE_A, element) == sample_line(sample, SIDE_B, element);
    return 1 / (drawn_together ? fmin(row, column) : row * column);
}

typedef struct magnitudes {
    long double squares, largest;
} magnitudes;

static void magnitudes_add(magnitudes *all, long double value, double weight) {
    all->squares += weight * value * value;
    all->largest = fmaxl(all->largest, fabsl(value));
}

outcome accuracy_of(const product_sample *sample, const product_form *form, accuracy *found) {
    const factors *pair = sample->pair;
    const long double scale =
        (long double)scale_of(pair, form, SIDE_A) * scale_of(pair, form, SIDE_B);
    magnitudes errors = {0}, exacts = {0};
    *found =
        (accuracy){.inputs_lost = count_lost(pair, form, SIDE_A) + count_lost(pair, form, SIDE_B)};
    for (int64_t i = 0; i < sample->count; i++) {
        const double *exact = sample->exact[i], weight = weight_of(sample, i);
        magnitudes_add(&errors, (sample->results[i] / scale - exact[0]) - exact[1], weight);
        magnitudes_add(&exacts, exact[0], weight);
        found->results_lost +=
            sample->results[i] == 0 && exact[0] != 0 && fabsl(exact[0] * scale) < FLT_MIN;
    }
    if (!isfinite(errors.squares))
        return accuracy_overflowed(form);
    if (exacts.largest == 0 && !sample->whole)
        return FAIL(OUTCOME_UNAVAILABLE, "the product is zero wherever it was sampled");
    if (errors.largest == 0)
        return OUTCOME_OK;
    found->error = (double)sqrtl(errors.squares / exacts.squares);
    found->largest_error = (double)(errors.largest / exacts.largest);
    if (!isfinite(found->error) || !isfinite(found->largest_error))
        return FAIL(OUTCOME_UNAVAILABLE, "the exact product is zero, and this one is not");
    return OUTCOME_OK;
}
