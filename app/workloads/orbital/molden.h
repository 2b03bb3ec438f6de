/* Reads Molden files. docs/wavefunctions.md says what that covers. */
#ifndef APP_WORKLOADS_ORBITAL_MOLDEN_H
#define APP_WORKLOADS_ORBITAL_MOLDEN_H

#include "workloads/orbital/text_rows.h"
#include "workloads/orbital/wavefunction.h"

/* Whether the current row is the header of a section. */
bool molden_starts_here(const text_rows *rows);

/* Reads from the current row to the end. Weights and coefficients are left as the file has them.
 * `by_orca` is whether the file says that ORCA wrote it. */
outcome molden_read(text_rows *rows, wavefunction *wave, bool *by_orca);

#endif
