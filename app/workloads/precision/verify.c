#include "workloads/precision/verify.h"

#include <float.h>
#include <inttypes.h>

/* cuBLAS does not document how long an FP8 sum stays in the matrix units. This allows twice what
 * it does on Hopper. */
enum { LONGEST_FP8_STRETCH = 256 };

typedef struct expected {
    double value;
    double magnitude; /* the sum of its terms' magnitudes */
} expected;

static expected expect_from_doubles(const double *a, const double *b, int64_t k) {
    double value = 0, magnitude = 0;
#pragma omp simd reduction(+ : value, magnitude)
    for (int64_t i = 0; i < k; i++) {
        value += a[i] * b[i];
        magnitude += fabs(a[i] * b[i]);
    }
    return (expected){value, magnitude};
}

/* A matrix unit aligns a subnormal input as if it were the smallest normal number. */
static double aligned_size(double value, double smallest_normal) {
    return value != 0 && fabs(value) < smallest_normal ? smallest_normal : fabs(value);
}

static expected expect_from_floats(const product_form *form, const float *a, const float *b,
                                   int64_t k) {
    const double normal_a = power_of_two(encoding_describe(form->types[SIDE_A]).min_exponent);
    const double normal_b = power_of_two(encoding_describe(form->types[SIDE_B]).min_exponent);
    double value = 0, magnitude = 0;
    for (int64_t i = 0; i < k; i++) {
        value += (double)a[i] * b[i];
        magnitude += aligned_size(a[i], normal_a) * aligned_size(b[i], normal_b);
    }
    return (expected){value, magnitude};
}

static expected expect(const product_sample *sample, const product_form *form, int64_t element) {
    if (form_is(form, ENCODING_FP64))
        return expect_from_doubles(sample_inputs(sample, SIDE_A, element),
                                   sample_inputs(sample, SIDE_B, element), sample->pair->k);
    part_product products[MAX_PRODUCTS];
    expected all = {0};
    for (size_t i = 0, count = form_products(form, products); i < count; i++) {
        const expected one = expect_from_floats(
            form, sample_part(sample, SIDE_A, element, products[i].parts[SIDE_A]),
            sample_part(sample, SIDE_B, element, products[i].parts[SIDE_B]), sample->pair->k);
        all.value += products[i].weight * one.value;
        all.magnitude += products[i].weight * one.magnitude;
    }
    return all;
}

/* In a block of b terms, each term, the running sum and the total lose under one unit in the last
 * place kept, and that is at most 2^-23 of the magnitude (for FP8, 2^-13). So a term costs 1 + 2/b
 * units, where b is at least 4 (for FP8, 16). The 16 covers a short last block and adding up the
 * products. In fp64 this reference rounds as much as the device does. */
static double allowance(const product_form *form, double k, double magnitude) {
    if (form_is(form, ENCODING_INT8))
        return 0;
    if (form_is(form, ENCODING_FP64))
        return (k + 16) * (DBL_EPSILON * magnitude + DBL_MIN);
    const double in_fp8 = form_is_fp8(form) ? (1.125 * fmin(k, LONGEST_FP8_STRETCH) + 2) : 0;
    return (1.5 * k + 16) * (FLT_EPSILON * magnitude + FLT_MIN) + in_fp8 * 0x1p-13 * magnitude;
}

static bool is_right(const product_sample *sample, const product_form *form, int64_t element) {
    const expected right = expect(sample, form, element);
    return isinf(right.magnitude) || fabs(sample->results[element] - right.value) <=
                                         allowance(form, (double)sample->pair->k, right.magnitude);
}

outcome verify_product(const product_sample *sample, const product_form *form) {
    int64_t first = sample->count;
#pragma omp parallel for reduction(min : first)
    for (int64_t element = 0; element < sample->count; element++)
        if (element < first && !is_right(sample, form, element))
            first = element;
    if (first == sample->count)
        return OUTCOME_OK;
    return FAIL(OUTCOME_WRONG_ANSWER,
                "wrong answer: C[%" PRId64 ", %" PRId64 "] in %s is %.9g, and the rounded inputs "
                "give %.9g",
                sample_line(sample, SIDE_A, first), sample_line(sample, SIDE_B, first), form->name,
                sample->results[first], expect(sample, form, first).value);
}
