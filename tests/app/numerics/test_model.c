/* The model, against sums worked out on paper, and its two ways against each other. */
#include "numerics/model.h"
#include "probes/numerics/cases.h"
#include "probes/numerics/unit.h"
#include "support/check.h"

static const float ones[] = {1, 1, 1, 1, 1, 1, 1, 1};

static float sum_of(const unit_model *model, const float *terms, size_t count, float c) {
    return model_inner_product(model, terms, ones, count, c);
}

static void each_card_loses_what_its_alignment_says(void **state) {
    (void)state;
    const float terms[] = {0x1p-23F, 0x1p-23F, 0x1p-23F, 0x1p-23F};
    for (published_card card = 0; card < CARD_COUNT; card++) {
        const unit_model *model = published_model(card, FORMAT_FP16);
        const float kept = ldexpf(1, (int)card), lost = 2 * kept;
        assert_true(sum_of(model, terms, 4, kept) == kept + 0x1p-21F);
        assert_true(sum_of(model, terms, 4, lost) == lost);
    }
}

static void a_later_block_starts_from_the_total(void **state) {
    (void)state;
    const float terms[] = {4096, -4096, 0, 0, 0x1p-14F};
    assert_true(sum_of(published_model(CARD_V100, FORMAT_FP16), terms, 5, 0) == 0x1p-14F);
    assert_true(sum_of(published_model(CARD_A100, FORMAT_FP16), terms, 5, 0) == 0);
    assert_true(sum_of(published_model(CARD_A100, FORMAT_FP16), terms, 0, 3) == 3);
}

/* 4 plus a small term, with nothing kept below 1, in the alignment and then in the result. */
static void each_rounding_goes_its_way(void **state) {
    (void)state;
    static const float smalls[] = {1.25F, 1.5F, 2.5F, -1.25F, -1.5F, -2.5F};
    static const float rounded[ROUNDING_COUNT][6] = {[ROUND_TOWARD_ZERO] = {1, 1, 2, -1, -1, -2},
                                                     [ROUND_NEAREST_EVEN] = {1, 2, 2, -1, -2, -2},
                                                     [ROUND_DOWN] = {1, 1, 2, -2, -2, -3},
                                                     [ROUND_UP] = {2, 2, 3, -1, -1, -2}};
    for (rounding mode = 0; mode < ROUNDING_COUNT; mode++)
        for (size_t i = 0; i < 6; i++) {
            const float c = copysignf(4, smalls[i]);
            unit_model aligning = *published_model(CARD_H100, FORMAT_FP16), ending = aligning;
            aligning.alignment_bits = 2;
            ending.result_bits = 3;
            aligning.alignment_rounding = ending.result_rounding = mode;
            assert_true(sum_of(&aligning, &smalls[i], 1, c) == c + rounded[mode][i]);
            assert_true(sum_of(&ending, &smalls[i], 1, c) == c + rounded[mode][i]);
        }
}

static void infinities_and_overflow_show(void **state) {
    (void)state;
    const unit_model *model = published_model(CARD_H100, FORMAT_BF16);
    const float terms[] = {INFINITY, -INFINITY, 0}, large[] = {0x1p127F, 0x1p127F};
    assert_true(sum_of(model, terms, 1, 1) == INFINITY);
    assert_true(isnan(sum_of(model, terms, 2, 1)));
    assert_true(isnan(model_inner_product(model, terms, terms + 2, 1, 0)));
    assert_true(sum_of(model, large, 2, 0) == INFINITY);
    assert_true(sum_of(model, large, 2, -0x1p127F) == 0x1p127F);
}

/* Products cut to 48 bits are exact, but take the general way. */
static void the_short_way_gives_the_general_ways_bits(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 100000; i++) {
        const number_format format = (number_format)(i % 5);
        unit_model plain = *published_model(CARD_H100, format);
        plain.alignment_bits = 13 + (int32_t)(i % 17);
        unit_model general = plain;
        general.product_bits = 48;
        float a[UNIT_MAX_K], b[UNIT_MAX_K];
        const size_t k = 1 + i % 47;
        const float c = random_case(format, i, k, a, b);
        assert_true(same_answer(model_inner_product(&plain, a, b, k, c),
                                model_inner_product(&general, a, b, k, c)));
        assert_true(same_answer(format_round(format, a[0]), a[0]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_card_loses_what_its_alignment_says),
        cmocka_unit_test(a_later_block_starts_from_the_total),
        cmocka_unit_test(each_rounding_goes_its_way),
        cmocka_unit_test(infinities_and_overflow_show),
        cmocka_unit_test(the_short_way_gives_the_general_ways_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
