#include "workloads/precision/forms.h"

const product_form product_forms[FORM_COUNT] = {
    {"fp64", {ENCODING_FP64, ENCODING_FP64}, CUBLAS_INPUT_FP64, 1, false},
    {"fp32", {FORMAT_FP32, FORMAT_FP32}, CUBLAS_INPUT_FP32, 1, false},
    {"tf32x3", {FORMAT_TF32, FORMAT_TF32}, CUBLAS_INPUT_TF32, 2, false},
    {"bf16x6", {FORMAT_BF16, FORMAT_BF16}, CUBLAS_INPUT_BF16, 3, false},
    {"fp16x3", {FORMAT_FP16, FORMAT_FP16}, CUBLAS_INPUT_FP16, 2, false},
    {"bf16x3", {FORMAT_BF16, FORMAT_BF16}, CUBLAS_INPUT_BF16, 2, false},
    {"tf32", {FORMAT_TF32, FORMAT_TF32}, CUBLAS_INPUT_TF32, 1, false},
    {"fp16", {FORMAT_FP16, FORMAT_FP16}, CUBLAS_INPUT_FP16, 1, false},
    {"fp16-scaled", {FORMAT_FP16, FORMAT_FP16}, CUBLAS_INPUT_FP16, 1, true},
    {"bf16", {FORMAT_BF16, FORMAT_BF16}, CUBLAS_INPUT_BF16, 1, false},
    {"e4m3", {FORMAT_E4M3, FORMAT_E4M3}, CUBLAS_INPUT_E4M3, 1, false},
    {"e4m3-scaled", {FORMAT_E4M3, FORMAT_E4M3}, CUBLAS_INPUT_E4M3, 1, true},
    {"e5m2-e4m3", {FORMAT_E5M2, FORMAT_E4M3}, CUBLAS_INPUT_E5M2_E4M3, 1, false},
    {"int8", {ENCODING_INT8, ENCODING_INT8}, CUBLAS_INPUT_INT8, 1, false},
    {"int8-scaled", {ENCODING_INT8, ENCODING_INT8}, CUBLAS_INPUT_INT8, 1, true},
};

/* Products whose parts' numbers add up to `parts` or more are no larger than what the split itself
 * leaves out. */
size_t form_products(const product_form *form, part_product products[MAX_PRODUCTS]) {
    const int32_t precision = encoding_describe(form->types[SIDE_A]).precision;
    size_t count = 0;
    for (int32_t order = form->parts - 1; order >= 0; order--)
        for (int32_t of_a = order; of_a >= 0; of_a--)
            products[count++] =
                (part_product){{of_a, order - of_a}, power_of_two(-order * precision)};
    return count;
}

double form_scale(const product_form *form, int side, double largest) {
    return form->scaled ? encoding_scale(form->types[side], largest) : 1;
}

outcome form_lacking(const product_form *form) {
    if (form_is_fp8(form))
        return FAIL(OUTCOME_UNAVAILABLE, "fp8 needs Ada or later");
    return FAIL(OUTCOME_UNAVAILABLE, "%s needs Ampere or later",
                encoding_describe(form->types[SIDE_A]).name);
}
