/* The formats, against their definitions and the hardware's own FP32. */
#include "numerics/formats.h"
#include "support/check.h"
#include "support/random.h"
#include "support/text.h"

static void known_values_have_their_bits(void **state) {
    (void)state;
    static const struct {
        number_format format;
        uint32_t bits;
        double value;
    } known[] = {
        {FORMAT_FP16, 0x3c00, 1},        {FORMAT_FP16, 0x7bff, 65504},
        {FORMAT_FP16, 0x8001, -0x1p-24}, {FORMAT_FP16, 0xfc00, -INFINITY},
        {FORMAT_BF16, 0x4049, 3.140625}, {FORMAT_BF16, 0x0001, 0x1p-133},
        {FORMAT_BF16, 0x7f80, INFINITY}, {FORMAT_TF32, 0x3f802000, 0x1.004p0},
        {FORMAT_TF32, 0x2000, 0x1p-136}, {FORMAT_TF32, 0x7f800000, INFINITY},
        {FORMAT_E4M3, 0x7e, 448},        {FORMAT_E4M3, 0x78, 256},
        {FORMAT_E4M3, 0x01, 0x1p-9},     {FORMAT_E4M3, 0xb8, -1},
        {FORMAT_E5M2, 0x7b, 57344},      {FORMAT_E5M2, 0x7c, INFINITY},
        {FORMAT_E5M2, 0x01, 0x1p-16},    {FORMAT_E5M2, 0x80, -0.0},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        assert_int_equal(format_encode(known[i].format, known[i].value), known[i].bits);
        assert_int_equal(bits_of_double(format_decode(known[i].format, known[i].bits)),
                         bits_of_double(known[i].value));
    }
}

/* Every pair of neighbours: a tie goes to the even one, and anything else to the nearer. */
static void every_gap_rounds_to_nearest_even(void **state) {
    (void)state;
    for (number_format format = FORMAT_FP16; format <= FORMAT_E5M2; format++) {
        const format_traits traits = format_describe(format);
        const uint32_t step = 1U << traits.padding, last = format_encode(format, traits.largest);
        for (uint32_t bits = 0; bits < last; bits += step) {
            const double low = format_decode(format, bits),
                         high = format_decode(format, bits + step);
            const double tie = (low + high) / 2;
            assert_int_equal(format_encode(format, low), bits);
            assert_int_equal(format_encode(format, nextafter(tie, low)), bits);
            assert_int_equal(format_encode(format, nextafter(tie, high)), bits + step);
            assert_true(format_round(format, -tie) == (bits & step ? -high : -low));
        }
    }
}

static void overflow_is_visible(void **state) {
    (void)state;
    assert_false(format_overflows(FORMAT_FP16, nextafter(65520, 0)));
    assert_true(format_overflows(FORMAT_FP16, 65520));
    assert_false(format_overflows(FORMAT_E4M3, 464));
    assert_true(format_overflows(FORMAT_E4M3, nextafter(464, 999)));
    assert_int_equal(format_encode(FORMAT_E4M3, 465), 0x7f);
    for (number_format format = 0; format < FORMAT_COUNT; format++) {
        assert_true(format_overflows(format, -1e300));
        assert_true(format_round(format, -1e300) == -INFINITY);
        assert_false(format_overflows(format, INFINITY) || format_overflows(format, NAN));
        assert_true(isnan(format_decode(format, format_encode(format, NAN))));
    }
}

static void fp32_is_the_machines_own(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 100000; i++) {
        const double value = ldexp(random_unit(1, i) - 0.5, (int)(i % 285) - 156);
        assert_int_equal(format_encode(FORMAT_FP32, value), bits_of_float((float)value));
        assert_true(format_decode(FORMAT_FP32, bits_of_float((float)value)) == (float)value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_have_their_bits),
        cmocka_unit_test(every_gap_rounds_to_nearest_even),
        cmocka_unit_test(overflow_is_visible),
        cmocka_unit_test(fp32_is_the_machines_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
