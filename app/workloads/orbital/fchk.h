/* Reads Gaussian's formatted checkpoint files. docs/wavefunctions.md says what that covers. */
#ifndef APP_WORKLOADS_ORBITAL_FCHK_H
#define APP_WORKLOADS_ORBITAL_FCHK_H

#include "workloads/orbital/text_rows.h"
#include "workloads/orbital/wavefunction.h"

/* Whether the current row is the header of a record. */
bool fchk_starts_here(const text_rows *rows);

/* Reads from the current row to the end. Functions are put in the order of angular.h, and weights
 * are left as the file has them. */
outcome fchk_read(text_rows *rows, wavefunction *wave);

#endif
