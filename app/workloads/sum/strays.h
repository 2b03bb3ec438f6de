/* The usual ways of summing, fed a piece at a time, and a second exact sum to check the first by.
 */
#ifndef APP_WORKLOADS_SUM_STRAYS_H
#define APP_WORKLOADS_SUM_STRAYS_H

#include "support/outcome.h"

#include <headroom/sum.h>

enum { STRAY_PLAIN, STRAY_PAIRWISE, STRAY_KAHAN, STRAY_METHODS };

__extension__ typedef __int128 int128;

/* Starts zeroed. */
typedef struct strays {
    uint64_t count;
    double plain, kahan, kahan_error;
    double pairs[64];         /* the sum of a run of 2^k terms, where bit k of the count is set */
    int128 by_exponent[2048]; /* the mantissas of the finite terms */
    double specials;          /* the sum of the others */
} strays;

void strays_add(strays *all, const double *values, int64_t count);
double strays_result(const strays *all, int method);

/* OUTCOME_WRONG_ANSWER unless `sum` is exactly the sum of the same terms. */
outcome strays_verify(const strays *all, const hr_sum *sum);

#endif
