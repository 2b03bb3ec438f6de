/* Linear least squares in a few unknowns, none of which may be negative. */
#ifndef APP_SUPPORT_LEAST_SQUARES_H
#define APP_SUPPORT_LEAST_SQUARES_H

enum { MAX_UNKNOWNS = 32 };

/* The normal equations. Zeroed but for `unknowns`, it has no rows. */
typedef struct least_squares {
    int unknowns;
    double products[MAX_UNKNOWNS][MAX_UNKNOWNS], targets[MAX_UNKNOWNS];
} least_squares;

void least_squares_add(least_squares *sums, const double *row, double target);

/* An unknown that no row holds comes out 0. */
void least_squares_solve(const least_squares *sums, double *unknowns);

#endif
