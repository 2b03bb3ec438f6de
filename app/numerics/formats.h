/* The number formats that matrix units multiply, on the host or in a kernel. */
#ifndef APP_NUMERICS_FORMATS_H
#define APP_NUMERICS_FORMATS_H

#include "support/bits.h"

#include <stdbool.h>

typedef enum number_format {
    FORMAT_FP16,
    FORMAT_BF16,
    FORMAT_TF32,
    FORMAT_E4M3,
    FORMAT_E5M2,
    FORMAT_FP32,
    FORMAT_COUNT
} number_format;

typedef struct format_traits {
    const char *name;
    int32_t precision;    /* significant bits, the hidden one included */
    int32_t min_exponent; /* of the smallest normal number */
    int32_t max_exponent; /* of the largest finite number */
    int32_t bytes;        /* of storage */
    int32_t padding;      /* unused bits at the low end of the storage */
    bool has_infinity;
    double largest;
} format_traits;

HOST_AND_DEVICE format_traits format_describe(number_format format) {
    const format_traits fp16 = {"fp16", 11, -14, 15, 2, 0, true, 65504};
    const format_traits bf16 = {"bf16", 8, -126, 127, 2, 0, true, 0x1.fep127};
    const format_traits tf32 = {"tf32", 11, -126, 127, 4, 13, true, 0x1.ffcp127};
    const format_traits e4m3 = {"e4m3", 4, -6, 8, 1, 0, false, 448};
    const format_traits e5m2 = {"e5m2", 3, -14, 15, 1, 0, true, 57344};
    const format_traits fp32 = {"fp32", 24, -126, 127, 4, 0, true, 0x1.fffffep127};
    return format == FORMAT_FP16   ? fp16
           : format == FORMAT_BF16 ? bf16
           : format == FORMAT_TF32 ? tf32
           : format == FORMAT_E4M3 ? e4m3
           : format == FORMAT_E5M2 ? e5m2
                                   : fp32;
}

/* For exponents from -1022 to 1023. */
HOST_AND_DEVICE double power_of_two(int32_t exponent) {
    return double_from_bits((uint64_t)(exponent + 1023) << 52);
}

/* floor(log2 |value|), but not below the format's normal range. 1024 for infinities and NaN. */
HOST_AND_DEVICE int32_t format_exponent(number_format format, double value) {
    const int32_t exponent = (int32_t)(bits_of_double(value) >> 52 & 0x7ff) - 1023;
    const int32_t lowest = format_describe(format).min_exponent;
    return exponent < lowest ? lowest : exponent;
}

/* To nearest, ties to even, with subnormals. Overflow gives an infinity, also in E4M3, which
 * cannot store one: nothing saturates. A float holds the result exactly. */
HOST_AND_DEVICE double format_round(number_format format, double value) {
    const format_traits traits = format_describe(format);
    const uint64_t sign = bits_of_double(value) & 0x8000000000000000U;
    double size = double_from_bits(bits_of_double(value) ^ sign);
    const int32_t exponent = format_exponent(format, value);
    if (exponent <= traits.max_exponent) {
        /* The last place of this double is the format's, so the addition does the rounding. */
        const double shifter = power_of_two(exponent - traits.precision + 53);
        size = (size + shifter) - shifter;
    }
    return double_from_bits(sign |
                            (size > traits.largest ? 0x7ff0000000000000U : bits_of_double(size)));
}

/* Whether a finite value rounds to beyond the largest. */
HOST_AND_DEVICE bool format_overflows(number_format format, double value) {
    return format_exponent(format, value) != 1024 &&
           format_exponent(format, format_round(format, value)) == 1024;
}

/* The storage bits of format_round(value). An infinity in E4M3 is stored as NaN. */
HOST_AND_DEVICE uint32_t format_encode(number_format format, double value) {
    const format_traits traits = format_describe(format);
    const uint32_t sign = 1U << (8 * traits.bytes - 1);
    const int32_t fraction = traits.precision - 1;
    const double rounded = format_round(format, value);
    const double size = double_from_bits(bits_of_double(rounded) & 0x7fffffffffffffffU);
    const int32_t exponent = format_exponent(format, size);
    uint32_t bits = (sign - 1) >> traits.padding;
    if (exponent != 1024)
        bits = ((uint32_t)(exponent - traits.min_exponent) << fraction) +
               (uint32_t)(size * power_of_two(fraction - exponent));
    else if (traits.has_infinity && size > traits.largest)
        bits = bits >> fraction << fraction;
    return (bits_of_double(value) >> 63 ? sign : 0) | bits << traits.padding;
}

/* The value of storage bits. Padding, and bits above the storage, are ignored. */
HOST_AND_DEVICE double format_decode(number_format format, uint32_t bits) {
    const format_traits traits = format_describe(format);
    const uint32_t sign = 1U << (8 * traits.bytes - 1);
    const int32_t fraction = traits.precision - 1;
    const uint32_t body = (bits & (sign - 1)) >> traits.padding;
    const uint32_t steps = body >> fraction ? (body >> fraction) - 1 : 0;
    const uint32_t units = body - (steps << fraction);
    double size = units * power_of_two(traits.min_exponent + (int32_t)steps - fraction);
    if (size > traits.largest)
        size =
            double_from_bits(units == 1U << fraction ? 0x7ff0000000000000U : 0x7ff8000000000000U);
    return bits & sign ? -size : size;
}

#endif
