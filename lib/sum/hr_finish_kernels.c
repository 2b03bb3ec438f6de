/* Merging and rounding sums, sums of columns, and fixed-point bins: one index for each. */
#include "sum/digits.h"
#include "sum/launches.h"

HR_KERNEL(hr_merge_sums, finish_args, a, i) {
    hr_sum *into = (hr_sum *)a->to + i;
    add_and_carry(into, into, &a->from[i]);
}

/* The top 96 bits of a magnitude that is fed in digit by digit, from the least. */
typedef struct leading_digits {
    uint64_t recent; /* the last two digits fed */
    bool older;      /* any before those was not zero */
    uint128 top;     /* the highest digit that is not zero, and the two below */
    bool sticky;     /* any below those is not zero */
    int32_t top_digit;
} leading_digits;

HR_FUNCTION void feed(leading_digits *l, int32_t k, uint32_t digit) {
    if (digit != 0) {
        l->top = (uint128)digit << 64 | l->recent;
        l->sticky = l->older;
        l->top_digit = k;
    }
    l->older |= (uint32_t)l->recent != 0;
    l->recent = l->recent >> 32 | (uint64_t)digit << 32;
}

/* Of the sum times `sign`, which must not be negative for the digits to mean anything. Gives
 * whether it was not. */
HR_FUNCTION bool find_leading(const int64_t *words, int32_t first, int32_t end, int64_t sign,
                              leading_digits *l) {
    const leading_digits none = {0, false, 0, false, 0};
    int64_t carry = 0;
    *l = none;
    for (int32_t k = first; k < end + 2; k++) {
        carry += k < end ? sign * words[k] : 0;
        feed(l, k, (uint32_t)carry);
        carry >>= 32;
    }
    return carry >= 0;
}

/* The bits of an IEEE number of `width` bits. */
HR_FUNCTION uint64_t round_words(const int64_t *words, int32_t width) {
    const int32_t precision = width == 64 ? 53 : 24, greatest = width == 64 ? 1023 : 127;
    const uint64_t infinity = (uint64_t)(2 * greatest + 1) << (precision - 1),
                   minus = (uint64_t)1 << (width - 1);
    if (words[NAN_WORD] || (words[PLUS_INFINITY_WORD] && words[MINUS_INFINITY_WORD]))
        return infinity | (uint64_t)1 << (precision - 2);
    if (words[PLUS_INFINITY_WORD] || words[MINUS_INFINITY_WORD])
        return words[MINUS_INFINITY_WORD] ? infinity | minus : infinity;
    int32_t first = DIGITS, end = 0;
    for (int32_t k = 0; k < DIGITS; k++) {
        first = words[k] != 0 && k < first ? k : first;
        end = words[k] != 0 ? k + 1 : end;
    }
    leading_digits l;
    const bool negative = !find_leading(words, first, end, 1, &l);
    if (negative)
        find_leading(words, first, end, -1, &l);
    if (l.top == 0)
        return 0;
    const int32_t excess = 64 - leading_zeros((uint64_t)(l.top >> 64));
    const bool sticky = l.sticky || (uint64_t)l.top << (64 - excess) != 0;
    return (negative ? minus : 0) | round_to_even((uint64_t)(l.top >> excess), sticky,
                                                  32 * (l.top_digit - 2) + excess - BIAS, precision,
                                                  greatest);
}

/* The block fetches the words together, since one thread alone would wait for each in turn. */
enum { ROUND_THREADS = 160 };

HR_BLOCK_KERNEL(hr_round_sums, finish_args, a, i, ROUND_THREADS) {
    HR_SHARED(int64_t, words, [USED_WORDS]);
    HR_THREADS(t) {
        if (t < USED_WORDS)
            words[t] = a->from[i].words_[t];
    }
    HR_THREADS(t) {
        if (t > 0)
            continue;
        const uint64_t bits = round_words(words, a->width);
        if (a->width == 64)
            ((double *)a->to)[i] = double_of(bits);
        else
            ((float *)a->to)[i] = float_of((uint32_t)bits);
    }
}

HR_FUNCTION double add_column_in_digits(const double *column, int64_t pitch, int32_t count) {
    int64_t words[USED_WORDS] = {0};
    for (int32_t row = 0; row < count; row++) {
        const double value = column[row * pitch];
        if (exponent_field(value) == NOT_FINITE) {
            words[word_of_special(value)] = 1;
            continue;
        }
        const term t = term_of(value);
        const uint128 placed = (uint128)t.magnitude << t.position % 32;
        for (int32_t k = 0; k < 3; k++)
            words[t.position / 32 + k] += t.sign * (int64_t)(uint32_t)(placed >> 32 * k);
    }
    return double_of(round_words(words, 64));
}

/* Knuth's two-sum: adds, and gives what the rounding lost. */
HR_FUNCTION double add_and_lose(double *total, double value) {
    const double before = *total, after = before + value, added = after - before;
    *total = after;
    return (before - (after - added)) + (value - added);
}

/* Whether this thread rounds to nearest and keeps subnormals, as two-sum needs. */
HR_FUNCTION bool rounds_plainly(const rows_args *a) {
    return a->one + 0x1p-60 == a->one - 0x1p-60 && bits_of(a->least + a->least) == 2;
}

/* Most columns' sums fit in two doubles, whose own sum is then the one rounding. An overflow or a
 * value that is not finite loses a NaN. */
HR_KERNEL(hr_add_rows, rows_args, a, i) {
    double high = 0, low = 0;
    bool exact = rounds_plainly(a);
    for (int32_t row = 0; row < a->count; row++)
        exact &= add_and_lose(&low, add_and_lose(&high, a->rows[row * a->pitch + i])) == 0;
    a->rows[i] = exact ? high + low : add_column_in_digits(a->rows + i, a->pitch, a->count);
}

/* The whole number nearest to value 2^scale, or false if there is none in 64 signed bits. */
HR_FUNCTION bool to_units(double value, int32_t scale, int64_t *units) {
    const term t = term_of(value);
    const int32_t shift = t.position - BIAS + scale;
    uint64_t magnitude = 0;
    if (exponent_field(value) == NOT_FINITE || shift > 11)
        return false;
    if (shift >= 0) {
        magnitude = t.magnitude << shift;
    } else if (shift > -64) {
        const uint64_t rest = t.magnitude << (64 + shift), half = (uint64_t)1 << 63;
        magnitude = t.magnitude >> -shift;
        magnitude += rest > half || (rest == half && magnitude % 2 == 1);
    }
    *units = (int64_t)(t.sign < 0 ? -magnitude : magnitude);
    return magnitude <= (uint64_t)INT64_MAX + (t.sign < 0);
}

/* Each addition that wraps round is counted with its direction. The count ends at zero exactly
 * when the true total fits, whatever the order was. */
HR_KERNEL(hr_scatter_to_bins, bins_args, a, i) {
    int64_t units = 0;
    if (a->index[i] < 0 || a->index[i] >= a->bin_count) {
        hr_atomic_add(a->faults, (int64_t)1);
        return;
    }
    hr_bin *bin = &a->bins[a->index[i]];
    if (!to_units(a->values[i], a->scale, &units)) {
        hr_atomic_max(&bin->spoilt_, 1);
        return;
    }
    const int64_t before = hr_atomic_add(&bin->units_, units);
    const int64_t after = (int64_t)((uint64_t)before + (uint64_t)units);
    if (((before ^ after) & (units ^ after)) < 0)
        hr_atomic_add(&bin->wraps_, units < 0 ? -1 : 1);
}

HR_KERNEL(hr_total_bins, bins_args, a, i) {
    const hr_bin *bin = &a->bins[i];
    const uint64_t sign = (uint64_t)bin->units_ & (uint64_t)1 << 63;
    const uint64_t magnitude = sign ? -(uint64_t)bin->units_ : (uint64_t)bin->units_;
    const bool overflowed = bin->wraps_ != 0 || bin->spoilt_ != 0;
    a->totals[i] =
        double_of(overflowed ? 0x7ff8000000000000U
                             : sign | round_to_even(magnitude, false, -a->scale, 53, 1023));
    if (overflowed)
        hr_atomic_add(a->faults, (int64_t)1);
}
