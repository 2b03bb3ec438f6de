/* Each sum runs along k in order, as cuBLAS's does unless it splits a long sum among blocks. */
#include "workloads/precision/predict.h"

/* cuBLAS moves an FP8 sum from the matrix units to an FP32 total after this many terms. */
enum { FP8_STRETCH = 128 };

static bool uses_model(const product_form *form) {
    return !form_is(form, ENCODING_FP64) && !form_is(form, FORMAT_FP32) &&
           !form_is(form, ENCODING_INT8);
}

static const unit_model *model_of(published_card card, const product_form *form) {
    return uses_model(form) ? published_model(card, (number_format)form->types[SIDE_A]) : NULL;
}

outcome predict_check_card(published_card card, const product_form *form) {
    return uses_model(form) && !model_of(card, form) ? form_lacking(form) : OUTCOME_OK;
}

static double chain_of_doubles(const double *a, const double *b, int64_t k) {
    double sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum = fma(a[i], b[i], sum);
    return sum;
}

static float chain_of_floats(const float *a, const float *b, int64_t k) {
    float sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum = fmaf(a[i], b[i], sum);
    return sum;
}

static double sum_of_integers(const float *a, const float *b, int64_t k) {
    double sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += a[i] * b[i];
    return sum;
}

static float sum_in_stretches(const unit_model *model, const float *a, const float *b, int64_t k,
                              int64_t stretch) {
    float sum = 0;
    for (int64_t i = 0; i < k; i += stretch)
        sum += model_inner_product(model, a + i, b + i, (size_t)(k - i < stretch ? k - i : stretch),
                                   0);
    return sum;
}

static float sum_of_products(const product_sample *sample, const unit_model *model,
                             const product_form *form, int64_t element) {
    const int64_t k = sample->pair->k;
    part_product products[MAX_PRODUCTS];
    float result = 0;
    for (size_t i = 0, count = form_products(form, products); i < count; i++) {
        const float *a = sample_part(sample, SIDE_A, element, products[i].parts[SIDE_A]);
        const float *b = sample_part(sample, SIDE_B, element, products[i].parts[SIDE_B]);
        const float sum = sum_in_stretches(model, a, b, k, form_is_fp8(form) ? FP8_STRETCH : k);
        result = fmaf((float)products[i].weight, sum, result);
    }
    return result;
}

static double predict_element(const product_sample *sample, const unit_model *model,
                              const product_form *form, int64_t element) {
    const int64_t k = sample->pair->k;
    if (model)
        return sum_of_products(sample, model, form, element);
    if (form_is(form, ENCODING_FP64))
        return chain_of_doubles(sample_inputs(sample, SIDE_A, element),
                                sample_inputs(sample, SIDE_B, element), k);
    const float *a = sample_part(sample, SIDE_A, element, 0);
    const float *b = sample_part(sample, SIDE_B, element, 0);
    return form_is(form, FORMAT_FP32) ? chain_of_floats(a, b, k) : sum_of_integers(a, b, k);
}

void predict_results(product_sample *sample, published_card card, const product_form *form) {
    const unit_model *model = model_of(card, form);
#pragma omp parallel for
    for (int64_t element = 0; element < sample->count; element++)
        sample->results[element] = predict_element(sample, model, form, element);
}
