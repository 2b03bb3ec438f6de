/* The workload's check of the exact sum must notice the least error that there can be. */
#include "support/check.h"
#include "workloads/sum/strays.h"

#include <float.h>

static void the_smallest_error_beside_the_largest_terms_is_caught(void **state) {
    (void)state;
    static strays all;
    const double terms[] = {DBL_MAX, DBL_MAX, -0x1p-1074, 1.0 / 3, -DBL_MIN}, least = 0x1p-1074;
    hr_sum sum = {{0}};
    for (int i = 0; i < 5000; i++) {
        strays_add(&all, terms, 5);
        assert_hr(hr_sum_add(NULL, &sum, terms, 5));
    }
    assert_ok(strays_verify(&all, &sum));
    assert_hr(hr_sum_add(NULL, &sum, &least, 1));
    assert_int_equal(strays_verify(&all, &sum), OUTCOME_WRONG_ANSWER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smallest_error_beside_the_largest_terms_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
