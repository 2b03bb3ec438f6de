/* An exact sum is one long integer, in units of 2^-BIAS: small enough for the least product of two
 * doubles, and long enough for 2^60 of the greatest. Word k holds the 32-bit digit k, and whatever
 * carries have not yet been passed on. Everything here is integer arithmetic, so no floating-point
 * mode can change it. */
#ifndef LIB_SUM_DIGITS_H
#define LIB_SUM_DIGITS_H

#include <headroom/kernel.h>
#include <headroom/sum.h>

enum {
    BIAS = 2176,
    DIGITS = 134,
    NAN_WORD = DIGITS,
    PLUS_INFINITY_WORD,
    MINUS_INFINITY_WORD,
    USED_WORDS
};
enum { NOT_FINITE = 0x7ff }; /* as an exponent field */

/* A double with exponent field e has the last bit of its mantissa at this position plus e. */
enum { DOUBLE_POSITION = BIAS - 1075 };

__extension__ typedef unsigned __int128 uint128;

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

HR_FUNCTION uint64_t bits_of(double value) {
    double_bits both;
    both.value = value;
    return both.bits;
}

HR_FUNCTION double double_of(uint64_t bits) {
    double_bits both;
    both.bits = bits;
    return both.value;
}

HR_FUNCTION float float_of(uint32_t bits) {
    union {
        uint32_t bits;
        float value;
    } both;
    both.bits = bits;
    return both.value;
}

HR_FUNCTION int32_t exponent_field(double value) {
    return (int32_t)(bits_of(value) >> 52 & 0x7ff);
}

/* 1.5 times the power of two with that exponent field. Adding it to a much smaller number rounds
 * that number to a fixed place, whatever its sign. */
HR_FUNCTION double splitter(int32_t field) {
    return double_of((uint64_t)field << 52 | (uint64_t)1 << 51);
}

/* A whole number of units, at a position in the long integer. */
typedef struct term {
    uint64_t magnitude;
    int32_t position, sign; /* the sign is 1 or -1 */
} term;

/* Of a finite value. */
HR_FUNCTION term term_of(double value) {
    const uint64_t bits = bits_of(value), fraction = bits & 0xfffffffffffffU;
    const int32_t field = exponent_field(value);
    const term made = {field ? fraction | (uint64_t)1 << 52 : fraction,
                       DOUBLE_POSITION + (field ? field : 1), bits >> 63 ? -1 : 1};
    return made;
}

/* The 106-bit product of two finite values, as two terms. */
HR_FUNCTION void terms_of_product(double x, double y, term halves[2]) {
    const term a = term_of(x), b = term_of(y);
    const uint128 product = (uint128)a.magnitude * b.magnitude;
    const term low = {(uint64_t)product, a.position + b.position - BIAS, a.sign * b.sign};
    const term high = {(uint64_t)(product >> 64), low.position + 64, low.sign};
    halves[0] = low;
    halves[1] = high;
}

/* The word that counts a value which is not finite. */
HR_FUNCTION int32_t word_of_special(double value) {
    const uint64_t bits = bits_of(value);
    return bits << 12 ? NAN_WORD : bits >> 63 ? MINUS_INFINITY_WORD : PLUS_INFINITY_WORD;
}

/* Adds to digit k while others may be adding too. Whoever finds the word large passes a fixed part
 * of it on, more than it added, so no number of calls can overflow it. */
HR_FUNCTION void share_digit(hr_sum *sum, int32_t k, int64_t amount) {
    int64_t carry = amount >> 32;
    if (hr_atomic_add(&sum->words_[k], amount & 0xffffffff) > (int64_t)1 << 52) {
        hr_atomic_add(&sum->words_[k], -((int64_t)1 << 40));
        carry += 1 << 8;
    }
    if (carry != 0)
        hr_atomic_add(&sum->words_[k + 1], carry);
}

/* Sets `to` to a plus b, which may be NULL, with every carry passed on: only the top digit is then
 * signed. `to` may be `a`. */
HR_FUNCTION void add_and_carry(hr_sum *to, const hr_sum *a, const hr_sum *b) {
    int64_t carry = 0;
    for (int32_t k = 0; k < USED_WORDS; k++) {
        const int64_t total = a->words_[k] + (b ? b->words_[k] : 0) + carry;
        carry = k < DIGITS - 1 ? total >> 32 : 0;
        to->words_[k] = k < DIGITS - 1 ? total & 0xffffffff : k < DIGITS ? total : total != 0;
    }
}

HR_FUNCTION int32_t leading_zeros(uint64_t bits) {
#if HR_ON_GPU
    return __clzll((long long)bits);
#else
    return __builtin_clzll(bits);
#endif
}

/* The bits, but for the sign, of the IEEE number with that precision and greatest exponent which
 * is nearest to (magnitude + a little, if `sticky`) 2^exponent. */
HR_FUNCTION uint64_t round_to_even(uint64_t magnitude, bool sticky, int32_t exponent,
                                   int32_t precision, int32_t greatest) {
    if (magnitude == 0)
        return 0;
    const int32_t shift = leading_zeros(magnitude), top = exponent + 63 - shift,
                  least = 1 - greatest;
    const int32_t dropped = 64 - precision + (top < least ? least - top : 0);
    if (top > greatest || dropped > 64)
        return top > greatest ? (uint64_t)(2 * greatest + 1) << (precision - 1) : 0;
    const uint64_t kept = magnitude << shift >> (dropped - 1) >> 1;
    const uint64_t rest = magnitude << shift << (64 - dropped) | sticky, half = (uint64_t)1 << 63;
    /* The leading bit adds one to the exponent field, and a carry out of the mantissa another. */
    return ((uint64_t)(top < least ? 0 : top - least) << (precision - 1)) + kept +
           (rest > half || (rest == half && kept % 2 == 1));
}

#endif
