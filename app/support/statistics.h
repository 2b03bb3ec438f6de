/* Order statistics of a few samples. */
#ifndef APP_SUPPORT_STATISTICS_H
#define APP_SUPPORT_STATISTICS_H

#include <stddef.h>

enum { STATISTICS_MAX_COUNT = 256 };

/* Interpolates between neighbours, as NumPy does. `count` is 1 to STATISTICS_MAX_COUNT. */
double samples_quantile(const double *samples, size_t count, double fraction);
double samples_median(const double *samples, size_t count);

/* The interquartile range over the median. */
double samples_spread(const double *samples, size_t count);

#endif
