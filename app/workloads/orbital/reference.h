/* An orbital at one point, from the definition: every primitive, in double precision. It shares
 * neither the tables nor the expansion of harmonics with the grid path, which it checks. */
#ifndef APP_WORKLOADS_ORBITAL_REFERENCE_H
#define APP_WORKLOADS_ORBITAL_REFERENCE_H

#include "workloads/orbital/wavefunction.h"

typedef struct point_value {
    double value;
    double
        magnitude; /* the size of what was added up, to which rounding errors are in proportion */
} point_value;

/* `dense` holds a coefficient for each basis function. */
point_value orbital_at_point(const wavefunction *wave, const double *dense, const double at[3]);

#endif
