/* The discovery and the confirmation, given software units whose parameters are known. */
#include "probes/numerics/confirm.h"
#include "probes/numerics/discover.h"
#include "support/check.h"
#include "support/random.h"
#include "support/text.h"

enum { SWEEP = 400, CASES = 400, MANY_CASES = 8000 };

typedef float arithmetic(const unit_model *model, const float *a, const float *b, size_t k,
                         float c);

typedef struct software {
    unit_model model;
    arithmetic *compute;
} software;

static outcome evaluate(void *state, const batch *cases, void *answers) {
    const software *unit = state;
    const float *a = cases->a, *b = cases->b, *c = cases->c;
    float *d = answers;
    for (size_t i = 0; i < cases->count; i++)
        d[i] = unit->compute(&unit->model, a + i * cases->k, b + i * cases->k, cases->k, c[i]);
    return OUTCOME_OK;
}

static matrix_unit unit_of(software *inside) {
    const number_format format = inside->model.format;
    return (matrix_unit){format, 32 / (size_t)format_describe(format).bytes, evaluate, inside};
}

static phrase say(const unit_model *m) {
    return text_format("%s block %d product %d kept %d floor %d result %d rounding %d %d "
                       "normalises %d late %d flushes %d %d",
                       format_describe(m->format).name, m->block, m->product_bits,
                       m->alignment_bits, m->exponent_floor, m->result_bits, m->alignment_rounding,
                       m->result_rounding, m->normalises_products, m->adds_c_late,
                       m->flushes_inputs, m->flushes_outputs);
}

static void assert_discovered(unit_model truth) {
    software inside = {truth, model_inner_product};
    const matrix_unit unit = unit_of(&inside);
    unit_model found;
    assert_ok(discover_model(&unit, &found));
    /* Only a product below FP32's normal range can meet the floor. */
    if (format_describe(truth.format).min_exponent > -126)
        truth.exponent_floor = MODEL_NO_FLOOR;
    const phrase got = say(&found), want = say(&truth);
    assert_string_equal(got.text, want.text);
    assert_ok(confirm_model(&unit, &found, CASES));
}

static void the_published_units_are_found(void **state) {
    (void)state;
    for (published_card card = 0; card < CARD_COUNT; card++)
        for (number_format format = 0; format < FORMAT_COUNT; format++)
            if (published_model(card, format))
                assert_discovered(*published_model(card, format));
}

static int32_t pick(uint64_t seed, uint64_t index, int32_t low, int32_t high) {
    return low + (int32_t)(random_bits(seed, index) % (uint64_t)(high - low + 1));
}

/* Within the ranges in which each parameter changes some answer. */
static unit_model random_model(uint64_t seed) {
    unit_model m = {.format = (number_format)pick(seed, 0, FORMAT_FP16, FORMAT_E5M2),
                    .block = 1 << pick(seed, 1, 2, 6),
                    .alignment_rounding = (rounding)pick(seed, 2, 0, ROUNDING_COUNT - 1),
                    .result_rounding = (rounding)pick(seed, 3, 0, ROUNDING_COUNT - 1),
                    .normalises_products = pick(seed, 4, 0, 1),
                    .adds_c_late = pick(seed, 5, 0, 2) == 0,
                    .flushes_inputs = pick(seed, 6, 0, 2) == 0,
                    .flushes_outputs = pick(seed, 7, 0, 2) == 0,
                    .exponent_floor = MODEL_NO_FLOOR};
    const int32_t precision = format_describe(m.format).precision;
    const int32_t most = m.adds_c_late && m.format == FORMAT_E4M3 ? 27 : 40;
    m.alignment_bits = pick(seed, 8, 2 * precision + 2, most);
    m.result_bits = pick(seed, 9, 2 * precision, m.alignment_bits);
    if (m.result_bits > 24)
        m.result_bits = 24;
    if (pick(seed, 10, 0, 2) == 0)
        m.product_bits = pick(seed, 11, precision, 2 * precision - 1);
    if (!m.flushes_outputs && pick(seed, 12, 0, 1))
        m.exponent_floor = pick(seed, 13, -124 - m.result_bits, -126);
    return m;
}

static void units_with_other_parameters_are_found(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SWEEP; seed++)
        assert_discovered(random_model(seed));
}

/* Like the model, but that products 16 and 32 change blocks. */
static float shuffled(const unit_model *model, const float *a, const float *b, size_t k, float c) {
    float x[UNIT_MAX_K], y[UNIT_MAX_K];
    for (size_t i = 0; i < k; i++) {
        const size_t from = k > 32 && (i == 16 || i == 32) ? 48 - i : i;
        x[i] = a[from];
        y[i] = b[from];
    }
    return model_inner_product(model, x, y, k, c);
}

/* A subnormal factor counts with its true exponent, not the format's least. */
static float normalising_inputs(const unit_model *model, const float *a, const float *b, size_t k,
                                float c) {
    unit_model wider = *model;
    wider.format = FORMAT_TF32;
    return model_inner_product(&wider, a, b, k, c);
}

static float saturating(const unit_model *model, const float *a, const float *b, size_t k,
                        float c) {
    const float d = model_inner_product(model, a, b, k, c);
    return isinf(d) ? copysignf(0x1.fffffep127F, d) : d;
}

static float negative_zero(const unit_model *model, const float *a, const float *b, size_t k,
                           float c) {
    const float d = model_inner_product(model, a, b, k, c);
    return d == 0 ? -0.0F : d;
}

static void a_unit_outside_the_family_fails_confirmation(void **state) {
    (void)state;
    arithmetic *const strangers[] = {shuffled, normalising_inputs, saturating, negative_zero};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        software inside = {*published_model(CARD_H100, FORMAT_FP16), strangers[i]};
        const matrix_unit unit = unit_of(&inside);
        unit_model found;
        assert_ok(discover_model(&unit, &found));
        assert_int_equal(confirm_model(&unit, &found, MANY_CASES), OUTCOME_WRONG_ANSWER);
        assert_contains(failure_message(), "of 8000 inner products differ");
        assert_contains(failure_message(), "comes down to c = ");
    }
}

static float chained(const unit_model *model, const float *a, const float *b, size_t k, float c) {
    (void)model;
    for (size_t i = 0; i < k; i++)
        c = fmaf(a[i], b[i], c);
    return c;
}

static void a_chain_of_multiply_adds_is_refused(void **state) {
    (void)state;
    software inside = {{.format = FORMAT_BF16}, chained};
    const matrix_unit unit = unit_of(&inside);
    unit_model found;
    assert_int_equal(discover_model(&unit, &found), OUTCOME_WRONG_ANSWER);
    assert_contains(failure_message(), "fewer than 4 products");
}

/* The random cases must be sharp enough to tell a model from each of its neighbours. */
static void one_wrong_parameter_fails_confirmation(void **state) {
    (void)state;
    for (number_format format = FORMAT_FP16; format <= FORMAT_E5M2; format++) {
        software inside = {*published_model(CARD_H100, format), model_inner_product};
        const matrix_unit unit = unit_of(&inside);
        unit_model wrong[13];
        for (size_t i = 0; i < COUNT_OF(wrong); i++)
            wrong[i] = inside.model;
        wrong[0].block /= 2;
        wrong[1].block *= 2;
        wrong[2].product_bits = 2 * format_describe(format).precision - 1;
        wrong[3].alignment_bits++;
        wrong[4].result_bits--;
        wrong[5].alignment_rounding = ROUND_DOWN;
        wrong[6].result_rounding = ROUND_NEAREST_EVEN;
        wrong[7].normalises_products = wrong[8].adds_c_late = true;
        wrong[9].flushes_inputs = wrong[10].flushes_outputs = true;
        wrong[11].exponent_floor++;
        wrong[12].exponent_floor--;
        for (size_t i = 0; i < (format_describe(format).min_exponent == -126 ? 13 : 11); i++)
            require(confirm_model(&unit, &wrong[i], i < 11 ? CASES : MANY_CASES) ==
                        OUTCOME_WRONG_ANSWER,
                    "%s passed", say(&wrong[i]).text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_units_are_found),
        cmocka_unit_test(units_with_other_parameters_are_found),
        cmocka_unit_test(a_unit_outside_the_family_fails_confirmation),
        cmocka_unit_test(a_chain_of_multiply_adds_is_refused),
        cmocka_unit_test(one_wrong_parameter_fails_confirmation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
