#include "probes/numerics/cases.h"

#include "support/random.h"

#include <math.h>

typedef enum case_kind {
    NARROW,     /* exponents within 4 of each other */
    WIDE,       /* products that straddle the last bit kept */
    ANYTHING,   /* the format's whole range */
    CARRYING,   /* one sign and one exponent: the longest totals */
    CANCELLING, /* products, and c, that all but cancel */
    SUBNORMAL,  /* subnormal a against any b */
    UNDERFLOW,  /* the least products that count, and a subnormal c */
    VANISHING,  /* the same, of one sign and with no c, so that alignment goes lowest */
    SPARSE,     /* mostly zeros, of either sign */
    OVERFLOW,   /* the largest products that count, and a c near FP32's largest */
    SPECIAL,    /* with an infinity or a NaN */
    KIND_COUNT
} case_kind;

typedef struct span {
    int32_t low, count; /* of exponents */
} span;

typedef struct recipe {
    span a, b, c;
} recipe;

typedef struct dice {
    uint64_t seed, thrown;
} dice;

static uint64_t roll(dice *from) {
    return random_bits(from->seed, from->thrown++);
}

static int32_t roll_below(dice *from, int32_t limit) {
    return (int32_t)((roll(from) >> 32) * (uint64_t)limit >> 32);
}

static int32_t clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

/* The part of low..high where the format has values, or else the nearest such exponent. */
static span within(const format_traits *format, int32_t low, int32_t high) {
    const int32_t least = format->min_exponent - format->precision + 1;
    low = clamp(low, least, format->max_exponent);
    return (span){low, clamp(high, low, format->max_exponent) - low + 1};
}

static recipe recipe_of(case_kind kind, const format_traits *format, dice *from) {
    const format_traits fp32 = format_describe(FORMAT_FP32);
    const int32_t shift = roll_below(from, 16), least = format->min_exponent;
    span a = within(format, shift - 10, shift - 7), b = a;
    if (kind == WIDE || kind == CANCELLING || kind == SPARSE)
        a = b = within(format, -shift - 1, shift / 2);
    else if (kind == CARRYING)
        a = b = within(format, shift / 2 - 4, shift / 2 - 4);
    else if (kind == UNDERFLOW)
        a = b = within(format, -70 - shift, least > -70 ? least : -62 - shift);
    else if (kind == VANISHING)
        a = b = within(format, -76, least > -70 ? least : -64 - shift / 2);
    else if (kind == OVERFLOW)
        a = b = within(format, 60, 61 + shift / 4);
    else if (kind == ANYTHING)
        a = within(format, -999, 999), b = within(format, -999, shift < 8 ? 0 : 999);
    else if (kind == SUBNORMAL)
        a = within(format, -999, least), b = within(format, -least - 8 * shift, -least);
    const int32_t top = a.low + a.count + b.low + b.count - 2;
    const span c = kind == UNDERFLOW  ? within(&fp32, -149, -124)
                   : kind == OVERFLOW ? within(&fp32, 120, 127)
                   : kind == ANYTHING ? within(&fp32, -149, 127)
                                      : within(&fp32, a.low + b.low - shift, top + shift);
    return (recipe){a, b, c};
}

/* From 32 random bits: 8 choose the exponent, 23 the fraction and one the sign. */
static inline float value_of(const format_traits *format, span range, uint32_t bits) {
    const int32_t exponent = range.low + (int32_t)((bits & 0xff) * (uint32_t)range.count >> 8);
    const int32_t normal = exponent < format->min_exponent ? format->min_exponent : exponent;
    const uint32_t units = (bits >> 8 | 0x800000) >> (24 - format->precision + (normal - exponent));
    const double size = units * power_of_two(normal - format->precision + 1);
    /* Past E4M3's largest lies its NaN. */
    const float finite = (float)(size < format->largest ? size : format->largest);
    return float_from_bits(bits_of_float(finite) | (bits & 0x80000000));
}

/* Some products get a partner of the other sign, near or far, and c may cancel one more. */
static float cancel(dice *from, size_t k, float *a, float *b, float c) {
    const size_t distance = (size_t)1 << roll_below(from, 6);
    for (size_t i = 1; i + distance < k; i++)
        if (!(i & distance) && roll_below(from, 8)) {
            a[i + distance] = -a[i];
            b[i + distance] = b[i];
        }
    return roll_below(from, 2) ? -a[0] * b[0] : c;
}

static void thin_out(dice *from, size_t k, float *a, float *b) {
    const int32_t kept = roll_below(from, 4);
    for (size_t i = 0; i < k; i++)
        if (roll_below(from, (int32_t)k) >= kept)
            (i & 1 ? a : b)[i] *= 0;
}

static float add_specials(dice *from, bool has_infinity, size_t k, float *a, float *b, float c) {
    static const float specials[] = {NAN, 0, INFINITY, -INFINITY};
    const int32_t choices = has_infinity ? 4 : 2;
    const int32_t place = roll_below(from, (int32_t)k);
    a[place] = specials[roll_below(from, choices)];
    const int32_t other = roll_below(from, 2) ? place : roll_below(from, (int32_t)k);
    b[other] = specials[1 + roll_below(from, choices - 1)];
    return roll_below(from, 4) ? c : specials[roll_below(from, 4)];
}

static float make_one_sign(float sign, size_t k, float *a, float *b, float c) {
    for (size_t i = 0; i < k; i++) {
        a[i] = copysignf(a[i], sign);
        b[i] = fabsf(b[i]);
    }
    return copysignf(c, sign);
}

float random_case(number_format format, uint64_t index, size_t k, float *a, float *b) {
    const format_traits traits = format_describe(format), fp32 = format_describe(FORMAT_FP32);
    const case_kind kind = (case_kind)(index % KIND_COUNT);
    dice from = {random_bits(format, index), 0};
    const recipe ranges = recipe_of(kind, &traits, &from);
    for (size_t i = 0; i < k; i++) {
        const uint64_t bits = roll(&from);
        a[i] = value_of(&traits, ranges.a, (uint32_t)bits);
        b[i] = value_of(&traits, ranges.b, (uint32_t)(bits >> 32));
    }
    float c = value_of(&fp32, ranges.c, (uint32_t)roll(&from));
    if (kind == VANISHING || roll_below(&from, 4) == 0)
        c *= 0;
    if (kind == SPARSE || (kind == UNDERFLOW && roll_below(&from, 2)))
        thin_out(&from, k, a, b);
    return kind == CANCELLING                      ? cancel(&from, k, a, b, c)
           : kind == CARRYING || kind == VANISHING ? make_one_sign(a[0], k, a, b, c)
           : kind == SPECIAL ? add_specials(&from, traits.has_infinity, k, a, b, c)
                             : c;
}
