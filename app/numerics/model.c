#include "numerics/model.h"

#include <math.h>

#define HOT static inline __attribute__((always_inline))

/* A zero's exponent is so low that a product with it never leads a block. An infinity's is so high
 * that a product with it always does, even with a zero. */
enum { ZERO_EXPONENT = -4000, SPECIAL_EXPONENT = 16000, FLOAT_MIN_EXPONENT = -126 };

/* units * 2^last_place, which counts as having `exponent` when its block is aligned. */
typedef struct term {
    int64_t units;
    int32_t last_place;
    int32_t exponent;
} term;

HOT int32_t larger(int32_t x, int32_t y) {
    return x > y ? x : y;
}

HOT int32_t bit_length(int64_t units) {
    return 64 - __builtin_clzll((uint64_t)(units < 0 ? -units : units) | 1);
}

/* units / 2^shift as an integer. The right shift of a negative number rounds down. */
HOT int64_t shift_right(int64_t units, int32_t shift, rounding mode) {
    shift = shift < 62 ? shift : 62;
    const int64_t lost = ((int64_t)1 << shift) - 1;
    if (mode == ROUND_TOWARD_ZERO)
        return (units + (lost & (units >> 63))) >> shift;
    if (mode == ROUND_NEAREST_EVEN)
        return (units + (lost >> 1) + (lost & (units >> shift) & 1)) >> shift;
    return (units + (mode == ROUND_UP ? lost : 0)) >> shift;
}

HOT term term_of(float value, int32_t min_exponent, bool flush) {
    const uint32_t bits = bits_of_float(value);
    const int32_t field = (int32_t)(bits >> 23 & 0xff);
    const int32_t size = (int32_t)(bits & 0x7fffff) | (field ? 0x800000 : 0);
    const int32_t negative = -(int32_t)(bits >> 31);
    term made = {(size ^ negative) - negative, larger(field, 1) - 150,
                 larger(field - 127, min_exponent)};
    if (size == 0 || (flush && field - 127 < min_exponent))
        made = (term){0, ZERO_EXPONENT, ZERO_EXPONENT};
    if (field == 0xff)
        made.exponent = SPECIAL_EXPONENT;
    return made;
}

HOT term product_of(const unit_model *model, float a, float b, int32_t min_exponent) {
    const term x = term_of(a, min_exponent, model->flushes_inputs);
    const term y = term_of(b, min_exponent, model->flushes_inputs);
    term product = {x.units * y.units, x.last_place + y.last_place, x.exponent + y.exponent};
    if (model->normalises_products && product.exponent < SPECIAL_EXPONENT / 2)
        product.exponent = product.last_place + bit_length(product.units) - 1;
    if (model->product_bits) {
        const int32_t cut = larger(bit_length(product.units) - model->product_bits, 0);
        product.units = shift_right(product.units, cut, ROUND_TOWARD_ZERO);
        product.last_place += cut;
    }
    return product;
}

HOT int64_t aligned(term value, int32_t last_place, rounding mode) {
    const int32_t shift = last_place - value.last_place;
    if (shift >= 0)
        return shift_right(value.units, shift, mode);
    return (int64_t)((uint64_t)value.units << (-shift & 63));
}

HOT float flushed(const unit_model *model, float value) {
    return model->flushes_outputs && fabsf(value) < 0x1p-126F ? 0 : value;
}

HOT float result_of(const unit_model *model, int64_t total, int32_t last_place) {
    const int32_t exponent = larger(last_place + bit_length(total) - 1, FLOAT_MIN_EXPONENT);
    const int32_t cut = larger(exponent - (model->result_bits - 1) - last_place, 0);
    const int64_t units = shift_right(total, cut, model->result_rounding);
    if (units == 0)
        return 0;
    const double value = (double)units * power_of_two(last_place + cut);
    return flushed(model, fabs(value) < 0x1p128 ? (float)value : units < 0 ? -INFINITY : INFINITY);
}

/* Finite terms cannot change an infinity or a NaN, and in doubles they cannot make one. */
static float special_block(const float *a, const float *b, int32_t count, float c) {
    double total = c;
    for (int32_t i = 0; i < count; i++)
        total += (double)a[i] * b[i];
    return (float)total;
}

HOT float add_block(const unit_model *model, const float *a, const float *b, int32_t count, float c,
                    int32_t min_exponent) {
    term products[MODEL_MAX_BLOCK];
    const term carried = term_of(c, FLOAT_MIN_EXPONENT, model->flushes_outputs);
    int32_t largest = larger(carried.exponent, model->exponent_floor);
    for (int32_t i = 0; i < count; i++) {
        products[i] = product_of(model, a[i], b[i], min_exponent);
        largest = larger(largest, products[i].exponent);
    }
    if (largest > SPECIAL_EXPONENT / 2)
        return special_block(a, b, count, c);
    const int32_t last_place = largest - model->alignment_bits;
    int64_t total = aligned(carried, last_place, model->alignment_rounding);
    for (int32_t i = 0; i < count; i++)
        total += aligned(products[i], last_place, model->alignment_rounding);
    return result_of(model, total, last_place);
}

/* The exponent field, raised to `least`; far below zero for a zero, and far above for an infinity.
 */
HOT int32_t field_of(float value, int32_t least) {
    const int32_t size = (int32_t)(bits_of_float(value) & 0x7fffffff);
    return larger(size >> 23, least) + (-(size == 0) & ZERO_EXPONENT) +
           (-(size >= 0x7f800000) & SPECIAL_EXPONENT);
}

/* Every published unit is of this kind, for which there is a shorter way. */
static bool is_plain(const unit_model *model) {
    return !model->product_bits && !model->normalises_products && !model->flushes_inputs &&
           !model->flushes_outputs && model->alignment_rounding == ROUND_TOWARD_ZERO &&
           model->alignment_bits <= 29;
}

/* The same integers as add_block, in loops that vectorise without a shift for each lane: a scaled
 * product is exact in a double, and its conversion to an integer cuts toward zero. */
HOT float add_plain_block(const unit_model *model, const float *a, const float *b, int32_t count,
                          float c, int32_t min_exponent) {
    int32_t fields = 2 * ZERO_EXPONENT;
    for (int32_t i = 0; i < count; i++)
        fields =
            larger(fields, field_of(a[i], min_exponent + 127) + field_of(b[i], min_exponent + 127));
    const int32_t largest =
        larger(larger(fields - 254, field_of(c, 1) - 127), larger(model->exponent_floor, -252));
    if (largest > SPECIAL_EXPONENT / 2)
        return special_block(a, b, count, c);
    const int32_t last_place = largest - model->alignment_bits;
    const double scale = power_of_two(-last_place);
    int64_t total = (int32_t)(c * scale);
    for (int32_t i = 0; i < count; i++)
        total += (int32_t)((double)a[i] * b[i] * scale);
    return result_of(model, total, last_place);
}

float model_inner_product(const unit_model *model, const float *a, const float *b, size_t k,
                          float c) {
    const int32_t min_exponent = format_describe(model->format).min_exponent;
    const size_t block = (size_t)model->block;
    const bool plain = is_plain(model);
    for (size_t i = 0; i < k; i += block) {
        const int32_t count = (int32_t)(k - i < block ? k - i : block);
        const float joining = model->adds_c_late ? 0 : c;
        const float total = plain
                                ? add_plain_block(model, a + i, b + i, count, joining, min_exponent)
                                : add_block(model, a + i, b + i, count, joining, min_exponent);
        c = model->adds_c_late ? flushed(model, flushed(model, c) + total) : total;
    }
    return c;
}
