/* Tests that orbitals are orthonormal, which they are only if the basis was understood. */
#ifndef APP_WORKLOADS_ORBITAL_OVERLAP_H
#define APP_WORKLOADS_ORBITAL_OVERLAP_H

#include "workloads/orbital/wavefunction.h"

/* Coefficients printed to six decimals reach a third of this. */
#define ORTHONORMAL_TOLERANCE 1e-4

/* Refuses a wavefunction unless C^T S C is the identity within each spin, with S the analytic
 * overlap. Where that would take seconds, it tests a sample of the columns, which includes the last
 * and that of `wanted`. */
outcome wavefunction_check_orthonormal(const wavefunction *wave, const orbital *wanted);

#endif
