/* An amount over time, in a fixed number of bins that widen as the run grows. */
#ifndef APP_PROFILE_LEDGER_SERIES_H
#define APP_PROFILE_LEDGER_SERIES_H

#include <stdint.h>

enum { SERIES_BINS = 1024 };

/* Zeroed, it is empty. Times count from the command's start. */
typedef struct series {
    int doublings;
    double bins[SERIES_BINS];
} series;

/* Spreads `amount` evenly over the interval. */
void series_add(series *all, int64_t start, int64_t end, double amount);
double series_sum(const series *all, int64_t start, int64_t end);

#endif
