/* What a matrix unit computes for one element of D = A B + C, with FP32 output, bit for bit.
 *
 * The products are taken a block at a time. Those of a block, and the running sum, are aligned to
 * the largest exponent among them, lose the bits that fall off, and are added exactly. The total
 * is rounded once and is the next running sum. After Khattak and Mikaitis, "Accurate Models of
 * NVIDIA Tensor Cores", https://doi.org/10.1145/3830409. */
#ifndef APP_NUMERICS_MODEL_H
#define APP_NUMERICS_MODEL_H

#include "numerics/formats.h"

#include <stddef.h>

typedef enum rounding {
    ROUND_TOWARD_ZERO,
    ROUND_NEAREST_EVEN,
    ROUND_DOWN,
    ROUND_UP,
    ROUNDING_COUNT
} rounding;

enum { MODEL_MAX_BLOCK = 64, MODEL_MAX_ALIGNMENT_BITS = 48, MODEL_NO_FLOOR = -1000 };

typedef struct unit_model {
    number_format format;   /* of A and B */
    int32_t block;          /* products added at once */
    int32_t product_bits;   /* significant bits that a product is cut to; 0 if it is exact */
    int32_t alignment_bits; /* kept below the largest exponent */
    int32_t exponent_floor; /* the lowest exponent that a block is aligned to */
    int32_t result_bits;    /* significant bits of a block's total; at most 24 */
    rounding alignment_rounding;
    rounding result_rounding;
    bool normalises_products; /* if not, a product's exponent is the sum of its factors' */
    bool adds_c_late;         /* to the block's rounded total, as an IEEE addition */
    bool flushes_inputs;      /* subnormal A and B count as zero */
    bool flushes_outputs;     /* and so do subnormal C and D */
} unit_model;

/* c + a[0] b[0] + ... + a[k-1] b[k-1]. Every a and b must be a value of the model's format, as
 * format_round gives. Infinities and NaN propagate, and overflow gives an infinity. */
float model_inner_product(const unit_model *model, const float *a, const float *b, size_t k,
                          float c);

typedef enum published_card { CARD_V100, CARD_A100, CARD_H100, CARD_COUNT } published_card;

const char *published_card_name(published_card card);

/* NULL if the card's matrix units lack the format. The H100's FP8 is that of wgmma. */
const unit_model *published_model(published_card card, number_format format);

#endif
