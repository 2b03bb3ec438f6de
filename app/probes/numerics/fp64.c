#include "probes/numerics/fp64.h"

#include "probes/numerics/cases.h"
#include "support/random.h"

#include <stdlib.h>

enum { DEPTH = 16, MOST_K = 2 * DEPTH };

typedef struct chain_batch {
    double a[UNIT_MAX_BATCH * MOST_K], b[UNIT_MAX_BATCH * MOST_K], c[UNIT_MAX_BATCH];
    double predicted[UNIT_MAX_BATCH], measured[UNIT_MAX_BATCH];
} chain_batch;

/* Fills out a float's fraction, alike for x and -x so that cancelling pairs still cancel. Stretched
 * exponents put the ends of FP32's range at those of FP64's. */
static double widen(float value, bool stretch) {
    const double full = value * (1 + 0x1p-24 * random_unit(0, bits_of_float(fabsf(value))));
    return stretch && value != 0 && isfinite(value) ? ldexp(full, 7 * ilogb(full)) : full;
}

static void prepare_case(chain_batch *cases, size_t first, size_t i, size_t k) {
    float a[MOST_K], b[MOST_K];
    const bool stretch = random_bits(1, first + i) & 1;
    double sum = cases->c[i] = widen(random_case(FORMAT_FP32, first + i, k, a, b), stretch);
    for (size_t j = 0; j < k; j++) {
        cases->a[i * k + j] = widen(a[j], stretch);
        cases->b[i * k + j] = widen(b[j], stretch);
        sum = fma(cases->a[i * k + j], cases->b[i * k + j], sum);
    }
    cases->predicted[i] = sum;
}

static outcome compare_batch(unit_function *evaluate, void *state, chain_batch *cases, size_t first,
                             size_t count) {
    const size_t k = first / UNIT_MAX_BATCH % 2 ? DEPTH : MOST_K;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++)
        prepare_case(cases, first, i, k);
    TRY(evaluate(state, &(batch){count, k, cases->a, cases->b, cases->c}, cases->measured));
    for (size_t i = 0; i < count; i++)
        if (!same_answer(cases->predicted[i], cases->measured[i]))
            return FAIL(OUTCOME_WRONG_ANSWER,
                        "for inner product number %zu, with K = %zu, the unit gives %a and a chain "
                        "of fused multiply-adds %a",
                        first + i, k, cases->measured[i], cases->predicted[i]);
    return OUTCOME_OK;
}

outcome confirm_fma_chain(unit_function *evaluate, void *state, size_t count) {
    chain_batch *cases = malloc(sizeof *cases);
    outcome result = cases ? OUTCOME_OK : OUT_OF_MEMORY();
    for (size_t first = 0; first < count && result == OUTCOME_OK; first += UNIT_MAX_BATCH)
        result = compare_batch(evaluate, state, cases, first,
                               count - first < UNIT_MAX_BATCH ? count - first : UNIT_MAX_BATCH);
    free(cases);
    return result;
}
