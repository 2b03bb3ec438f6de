#include "profile/ledger/series.h"

#include <math.h>

static double bin_at(const series *all, int64_t time) {
    return ldexp(fmax((double)time, 0), -16 - all->doublings);
}

static double overlap(int bin, double from, double to) {
    return fmin(to, bin + 1) - fmax(from, bin);
}

static void widen(series *all) {
    for (int i = 0; i < SERIES_BINS; i++)
        all->bins[i] = i < SERIES_BINS / 2 ? all->bins[i + i] + all->bins[i + i + 1] : 0;
    all->doublings++;
}

void series_add(series *all, int64_t start, int64_t end, double amount) {
    while (bin_at(all, end) >= SERIES_BINS)
        widen(all);
    const double to = bin_at(all, end), from = fmin(bin_at(all, start), to);
    if (from == to)
        all->bins[(int)to] += amount;
    for (int bin = (int)from; from < to && bin < to; bin++)
        all->bins[bin] += amount * overlap(bin, from, to) / (to - from);
}

double series_sum(const series *all, int64_t start, int64_t end) {
    const double to = fmin(bin_at(all, end), SERIES_BINS), from = fmin(bin_at(all, start), to);
    double sum = 0;
    for (int bin = (int)from; bin < to; bin++)
        sum += all->bins[bin] * overlap(bin, from, to);
    return sum;
}
