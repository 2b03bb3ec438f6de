/* The parameters that Khattak and Mikaitis give. The numerics probe never reads them. */
#include "numerics/model.h"

#define UNIT(input, products, kept, lowest, result)                                                \
    [input] = {.format = (input),                                                                  \
               .block = (products),                                                                \
               .alignment_bits = (kept),                                                           \
               .exponent_floor = (lowest),                                                         \
               .result_bits = (result),                                                            \
               .alignment_rounding = ROUND_TOWARD_ZERO,                                            \
               .result_rounding = ROUND_TOWARD_ZERO}

static const unit_model units[CARD_COUNT][FORMAT_COUNT] = {
    [CARD_V100] = {UNIT(FORMAT_FP16, 4, 23, MODEL_NO_FLOOR, 24)},
    [CARD_A100] = {UNIT(FORMAT_FP16, 8, 24, -132, 24), UNIT(FORMAT_BF16, 8, 24, -132, 24),
                   UNIT(FORMAT_TF32, 4, 24, -132, 24)},
    [CARD_H100] = {UNIT(FORMAT_FP16, 16, 25, -133, 24), UNIT(FORMAT_BF16, 16, 25, -133, 24),
                   UNIT(FORMAT_TF32, 8, 25, -133, 24), UNIT(FORMAT_E4M3, 32, 13, -133, 14),
                   UNIT(FORMAT_E5M2, 32, 13, -133, 14)},
};

const char *published_card_name(published_card card) {
    static const char *const names[CARD_COUNT] = {"V100", "A100", "H100"};
    return names[card];
}

const unit_model *published_model(published_card card, number_format format) {
    return units[card][format].block ? &units[card][format] : NULL;
}
