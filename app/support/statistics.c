#include "support/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double samples_quantile(const double *samples, size_t count, double fraction) {
    double sorted[STATISTICS_MAX_COUNT];
    memcpy(sorted, samples, count * sizeof *samples);
    qsort(sorted, count, sizeof *sorted, ascending);
    const double position = fraction * (double)(count - 1);
    const size_t below = (size_t)position;
    const double weight = position - (double)below;
    return weight == 0 ? sorted[below] : (1 - weight) * sorted[below] + weight * sorted[below + 1];
}

double samples_median(const double *samples, size_t count) {
    return samples_quantile(samples, count, 0.5);
}

double samples_spread(const double *samples, size_t count) {
    const double range =
        samples_quantile(samples, count, 0.75) - samples_quantile(samples, count, 0.25);
    return range > 0 ? range / fabs(samples_median(samples, count)) : 0;
}
