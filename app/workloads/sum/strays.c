#include "workloads/sum/strays.h"

#include "support/bits.h"

#include <math.h>

void strays_add(strays *all, const double *values, int64_t count) {
    double plain = all->plain, kahan = all->kahan, error = all->kahan_error;
    for (int64_t i = 0; i < count; i++) {
        const double x = values[i], corrected = x - error, next = kahan + corrected;
        error = (next - kahan) - corrected;
        kahan = next;
        plain += x;

        double run = x;
        int level = 0;
        for (uint64_t filled = all->count++; filled & 1; filled >>= 1)
            run = all->pairs[level++] + run;
        all->pairs[level] = run;

        const uint64_t bits = bits_of_double(x), field = bits >> 52 & 0x7ff;
        const int64_t mantissa =
            (int64_t)((bits & 0xfffffffffffffU) | (uint64_t)(field != 0) << 52);
        if (field == 0x7ff)
            all->specials += x;
        else
            all->by_exponent[field ? field : 1] += mantissa * (1 - 2 * (int64_t)(bits >> 63));
    }
    all->plain = plain;
    all->kahan = kahan;
    all->kahan_error = error;
}

double strays_result(const strays *all, int method) {
    double pairwise = 0;
    for (int level = 0; level < 64; level++)
        if (all->count >> level & 1)
            pairwise = all->pairs[level] + pairwise;
    return method == STRAY_PLAIN ? all->plain : method == STRAY_KAHAN ? all->kahan : pairwise;
}

/* Takes each exponent's total away in three pieces. A piece may be beyond the largest double, so it
 * goes in as a product of two. */
static outcome take_away(const strays *all, hr_sum *sum) {
    for (int field = 1; field < 0x7ff; field++) {
        int128 left = all->by_exponent[field];
        for (int place = field - 1075; left != 0; place += 43) {
            const int64_t piece = (int64_t)(left % ((int64_t)1 << 43));
            const double x = ldexp((double)-piece, place / 2), y = ldexp(1, place - place / 2);
            TRY_HR(hr_sum_dot(NULL, sum, &x, &y, 1));
            left /= (int64_t)1 << 43;
        }
    }
    return OUTCOME_OK;
}

/* A sum of doubles is a multiple of the least one, so it rounds to zero only if it is zero. */
outcome strays_verify(const strays *all, const hr_sum *sum) {
    hr_sum rest = *sum;
    double difference = 0;
    TRY(take_away(all, &rest));
    TRY_HR(hr_sum_round(NULL, &rest, 1, &difference));
    if (difference == all->specials || (isnan(difference) && isnan(all->specials)))
        return OUTCOME_OK;
    return FAIL(OUTCOME_WRONG_ANSWER, "the exact sum is wrong by %g", difference);
}
