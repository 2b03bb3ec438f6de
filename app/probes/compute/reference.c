#include "probes/compute/reference.h"

#include "numerics/formats.h"
#include "probes/compute/chains_kernels.h"

#include <math.h>

/* A half's square plus a half is exact in a double, so there is one rounding, as in the hardware.
 */
static uint32_t step_half(uint32_t bits) {
    const double x = format_decode(FORMAT_FP16, bits);
    return format_encode(FORMAT_FP16,
                         x * x + format_decode(FORMAT_FP16, CHAIN_FP16_TERMS & 0xffff));
}

static uint32_t step_32(int32_t type, uint32_t bits, bool fused) {
    const float x = float_from_bits(bits);
    if (type == CHAIN_FP32)
        return bits_of_float(fused ? fmaf(x, x, CHAIN_FP32_TERM) : x * x + CHAIN_FP32_TERM);
    if (type == CHAIN_FP16)
        return step_half(bits >> 16) << 16 | step_half(bits & 0xffff);
    return bits * CHAIN_INT_FACTOR + CHAIN_INT_TERM;
}

uint64_t chain_reference(int32_t type, uint64_t word, int32_t steps, bool fused) {
    for (int32_t n = 0; n < steps; n++) {
        const double x = double_from_bits(word);
        if (type == CHAIN_FP64)
            word = bits_of_double(fused ? fma(x, x, CHAIN_FP64_TERM) : x * x + CHAIN_FP64_TERM);
        else
            word = (uint64_t)step_32(type, (uint32_t)(word >> 32), fused) << 32 |
                   step_32(type, (uint32_t)word, fused);
    }
    return word;
}
