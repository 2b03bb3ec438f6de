/* Tests that orbitals are orthonormal, which they are only if the basis was understood. */
#ifndef APP_WORKLOADS_ORBITAL_OVERLAP_H
#define APP_WORKLOADS_ORBITAL_OVERLAP_H

#include "workloads/orbital/wavefunction.h"

/* Coefficients printed to six decimals reach a third of this. */
#define ORTHONORMAL_TOLERANCE 1e-4

typedef struct overlap_fault {
    double error;   /* the largest in C^T S C - I; of a sum of n elements, over sqrt(n) */
    size_t orbital; /* the one most to blame */
} overlap_fault;

/* Tests several readings of the orbitals, within each spin, in one pass over the analytic overlap
 * S. Reading i multiplies the coefficients of each function f by `scales[i][f]`. */
outcome overlap_find_faults(const wavefunction *wave, const double *const *scales, size_t readings,
                            overlap_fault *faults);

#endif
