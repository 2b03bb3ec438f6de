/* The FP64 confirmation passes a chain of fused multiply-adds, and none of its near relatives. */
#include "probes/numerics/fp64.h"
#include "support/check.h"

typedef enum fault { NONE, UNFUSED, SWAPPED, LATE_C, FLUSHES_IN, FLUSHES_OUT, FAULT_COUNT } fault;

static double flush(double value, bool flushes) {
    return flushes && fpclassify(value) == FP_SUBNORMAL ? copysign(0, value) : value;
}

static double chain(fault wrong, const double *a, const double *b, size_t k, double c) {
    double sum = wrong == LATE_C ? 0 : c;
    for (size_t i = 0; i < k; i++) {
        const size_t j = wrong == SWAPPED ? i ^ 1 : i;
        const double x = flush(a[j], wrong == FLUSHES_IN);
        sum = wrong == UNFUSED ? x * b[j] + sum : fma(x, b[j], sum);
    }
    return flush(wrong == LATE_C ? sum + c : sum, wrong == FLUSHES_OUT);
}

static outcome evaluate(void *state, const batch *cases, void *answers) {
    const double *a = cases->a, *b = cases->b, *c = cases->c;
    double *d = answers;
    for (size_t i = 0; i < cases->count; i++)
        d[i] = chain(*(fault *)state, a + i * cases->k, b + i * cases->k, cases->k, c[i]);
    return OUTCOME_OK;
}

static void only_the_true_chain_passes(void **state) {
    (void)state;
    assert_ok(confirm_fma_chain(evaluate, &(fault){NONE}, UNIT_MAX_BATCH + 100));
    for (fault wrong = UNFUSED; wrong < FAULT_COUNT; wrong++) {
        assert_int_equal(confirm_fma_chain(evaluate, &wrong, 1000), OUTCOME_WRONG_ANSWER);
        assert_contains(failure_message(), "the unit gives");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_true_chain_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
