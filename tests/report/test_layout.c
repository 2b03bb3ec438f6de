#include "report/extent.h"
#include "report/glyphs.h"
#include "report/scale.h"
#include "support/check.h"
#include "support/random.h"

static void ticks_are_few_rising_and_in_range(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 900; i++) {
        const double least = pow(10, 24 * random_unit(1, i) - 12);
        const double most = least * pow(10, i % 7 ? 12 * random_unit(2, i) : 0);
        scale axis = {.kind = (scale_kind)(i % 3), .start = 0, .end = 100};
        scale_include(&axis, most);
        scale_include(&axis, least);
        scale_finish(&axis, 7);
        assert_in_range(axis.tick_count, 2, 7);
        assert_true(scale_pixel(&axis, least) >= 0 && scale_pixel(&axis, most) < 100);
        for (size_t j = 0; j < axis.tick_count; j++) {
            assert_true(axis.ticks[j] >= axis.least && axis.ticks[j] <= axis.most);
            assert_true(j == 0 || axis.ticks[j] > axis.ticks[j - 1]);
        }
    }
}

static void crowded_labels_move_as_little_as_they_can(void **state) {
    (void)state;
    double positions[] = {0, 49, 50, 51, 200};
    const double wanted[] = {5, 40, 50, 60, 100};
    spread_apart(positions, COUNT_OF(positions), 10, 5, 100);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_near(positions[i], wanted[i], 1e-12);
}

static void a_diagonal_misses_the_corners_of_its_bounds(void **state) {
    (void)state;
    const box diagonal = box_of_line(0, 0, 100, 100, 2);
    assert_false(boxes_overlap(diagonal, (box){80, 20, 30, 30, 0}));
    assert_true(boxes_overlap(diagonal, (box){60, 40, 30, 30, 0}));
    assert_false(boxes_overlap(diagonal, box_of_line(0, 5, 100, 105, 2)));
}

static void columns_are_counted_in_characters(void **state) {
    (void)state;
    assert_int_equal(text_columns("3.00 µs"), 7);
    assert_int_equal(text_columns("節点"), 4);
    const char *broken[] = {"\x1b", "\xc2\x9b", "\xe2\x80", "\xc0\xbc", "\xbc"};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        assert_string_equal(glyph_next(&broken[i]).text, "?");
        assert_string_equal(broken[i], "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_few_rising_and_in_range),
        cmocka_unit_test(crowded_labels_move_as_little_as_they_can),
        cmocka_unit_test(a_diagonal_misses_the_corners_of_its_bounds),
        cmocka_unit_test(columns_are_counted_in_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
