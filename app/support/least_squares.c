/* Cyclic coordinate descent: each unknown in turn takes its best value that is not negative. The
 * problem is convex, so that converges, and the unknowns' scales do not matter to it. */
#include "support/least_squares.h"

#include <math.h>

enum { MOST_SWEEPS = 1000000 };

void least_squares_add(least_squares *sums, const double *row, double target) {
    for (int i = 0; i < sums->unknowns; i++) {
        for (int j = 0; j < sums->unknowns; j++)
            sums->products[i][j] += row[i] * row[j];
        sums->targets[i] += row[i] * target;
    }
}

/* Gives how far the fitted values moved. */
static double improve(const least_squares *sums, int i, double *unknowns) {
    const double weight = sums->products[i][i], before = unknowns[i];
    double slope = sums->targets[i];
    for (int j = 0; j < sums->unknowns; j++)
        slope -= sums->products[i][j] * unknowns[j];
    unknowns[i] = weight > 0 ? fmax(before + slope / weight, 0) : 0;
    return fabs(unknowns[i] - before) * sqrt(weight);
}

void least_squares_solve(const least_squares *sums, double *unknowns) {
    double first = 0, moved = 1;
    for (int i = 0; i < sums->unknowns; i++)
        unknowns[i] = 0;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > 1e-13 * first; sweep++) {
        moved = 0;
        for (int i = 0; i < sums->unknowns; i++)
            moved += improve(sums, i, unknowns);
        first = sweep == 0 ? moved : first;
    }
}
