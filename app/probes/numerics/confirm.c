#include "probes/numerics/confirm.h"

#include "probes/numerics/cases.h"
#include "support/text.h"

#include <stdlib.h>

enum { MOST_INSTRUCTIONS = 4, SHOWN_PRODUCTS = 6 };

typedef struct comparison {
    const matrix_unit *unit;
    const unit_model *model;
    size_t mismatches, first, first_k;
    float a[UNIT_MAX_BATCH * UNIT_MAX_K], b[UNIT_MAX_BATCH * UNIT_MAX_K], c[UNIT_MAX_BATCH];
    float predicted[UNIT_MAX_BATCH], measured[UNIT_MAX_BATCH];
} comparison;

static outcome compare_batch(comparison *with, size_t first, size_t count, size_t k) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++) {
        float *a = with->a + i * k, *b = with->b + i * k;
        with->c[i] = random_case(with->unit->format, first + i, k, a, b);
        with->predicted[i] = model_inner_product(with->model, a, b, k, with->c[i]);
    }
    const batch cases = {count, k, with->a, with->b, with->c};
    TRY(with->unit->evaluate(with->unit->state, &cases, with->measured));
    for (size_t i = 0; i < count; i++)
        if (!same_answer(with->predicted[i], with->measured[i]) && with->mismatches++ == 0) {
            with->first = first + i;
            with->first_k = k;
        }
    return OUTCOME_OK;
}

/* Drops each product that the mismatch does not need, so that a person can work through it. */
static outcome shrink(const comparison *with, trial *failing, float *measured, float *predicted) {
    const size_t k = with->first_k;
    for (size_t i = 0; i < k; i++) {
        trial less = *failing;
        less.a[i] = less.b[i] = 0;
        TRY(unit_try(with->unit, &less, k, measured));
        if (!same_answer(*measured, model_inner_product(with->model, less.a, less.b, k, less.c)))
            *failing = less;
    }
    *predicted = model_inner_product(with->model, failing->a, failing->b, k, failing->c);
    return unit_try(with->unit, failing, k, measured);
}

static phrase say_trial(const trial *one, size_t k) {
    phrase terms = text_format("c = %a", one->c);
    size_t count = 0;
    for (size_t i = 0; i < k; i++)
        if ((one->a[i] != 0 || one->b[i] != 0) && count++ < SHOWN_PRODUCTS)
            terms = text_format("%s, [%zu] %a * %a", terms.text, i, one->a[i], one->b[i]);
    return count > SHOWN_PRODUCTS
               ? text_format("%s and %zu more", terms.text, count - SHOWN_PRODUCTS)
               : terms;
}

static outcome report_mismatch(const comparison *with, size_t count) {
    trial failing = {0};
    float measured = 0, predicted = 0;
    failing.c = random_case(with->unit->format, with->first, with->first_k, failing.a, failing.b);
    TRY(shrink(with, &failing, &measured, &predicted));
    const phrase what =
        same_answer(measured, predicted)
            ? (phrase){"did not differ when it was run again"}
            : text_format("comes down to %s", say_trial(&failing, with->first_k).text);
    return FAIL(OUTCOME_WRONG_ANSWER,
                "%zu of %zu inner products differ from the model. The first, number %zu with "
                "K = %zu, %s: the unit gives %a and the model %a",
                with->mismatches, count, with->first, with->first_k, what.text, measured,
                predicted);
}

static outcome compare_all(comparison *with, size_t count) {
    const size_t share = (count + MOST_INSTRUCTIONS - 1) / MOST_INSTRUCTIONS;
    const size_t step = share < UNIT_MAX_BATCH ? share : UNIT_MAX_BATCH;
    for (size_t first = 0; first < count; first += step)
        TRY(compare_batch(with, first, count - first < step ? count - first : step,
                          with->unit->depth * (1 + first / step % MOST_INSTRUCTIONS)));
    return with->mismatches ? report_mismatch(with, count) : OUTCOME_OK;
}

outcome confirm_model(const matrix_unit *unit, const unit_model *model, size_t count) {
    comparison *with = malloc(sizeof *with);
    if (!with)
        return OUT_OF_MEMORY();
    with->unit = unit;
    with->model = model;
    with->mismatches = with->first = with->first_k = 0;
    const outcome result = compare_all(with, count);
    free(with);
    return result;
}
