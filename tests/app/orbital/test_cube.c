#include "support/check.h"
#include "support/random.h"
#include "workloads/orbital/cube.h"

static void expect_as_printf(float value) {
    char ours[CUBE_FIELD + 2] = {0}, theirs[32];
    cube_format_row(&value, 1, ours);
    snprintf(theirs, sizeof theirs, "%13.5E\n", value);
    assert_string_equal(ours, theirs);
}

static void any_float_is_as_printf_gives_it(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 500000; i++) {
        const uint32_t bits = (uint32_t)random_bits(1, i);
        float value;
        memcpy(&value, &bits, sizeof value);
        expect_as_printf(value);
    }
}

static void so_are_zeros_ties_and_the_ends_of_decades(void **state) {
    (void)state;
    expect_as_printf(0.0F);
    expect_as_printf(-0.0F);
    expect_as_printf(-INFINITY);
    expect_as_printf(NAN);
    for (int32_t i = 1; i < 20000; i++)
        expect_as_printf((float)i / 64);
    for (int32_t exponent = -45; exponent <= 38; exponent++) {
        float value = (float)(0.999998 * pow(10, exponent));
        for (int32_t step = 0; step < 60; step++) {
            expect_as_printf(value);
            value = nextafterf(value, INFINITY);
        }
    }
}

static void a_row_breaks_after_six_values_and_at_its_end(void **state) {
    (void)state;
    const float values[7] = {1, -2, 3, 4, 5, 6, 0.07F};
    char text[128] = {0};
    cube_format_row(values, 7, text);
    assert_string_equal(text, "  1.00000E+00 -2.00000E+00  3.00000E+00  4.00000E+00  5.00000E+00"
                              "  6.00000E+00\n  7.00000E-02\n");
    assert_int_equal(cube_row_bytes(7), strlen(text));
    assert_int_equal(cube_row_bytes(6), 79);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_float_is_as_printf_gives_it),
        cmocka_unit_test(so_are_zeros_ties_and_the_ends_of_decades),
        cmocka_unit_test(a_row_breaks_after_six_values_and_at_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
