/* Reads standard Molden files. docs/orbital.md says what that covers. */
#ifndef APP_WORKLOADS_ORBITAL_MOLDEN_H
#define APP_WORKLOADS_ORBITAL_MOLDEN_H

#include "workloads/orbital/wavefunction.h"

/* Each fills `wave`, which the caller destroys even after a failure, and which points to the name.
 * The basis is normalised; the orbitals are as written, and not yet known to be orthonormal. */
outcome molden_read_file(const char *path, wavefunction *wave);
outcome molden_read_text(const char *text, size_t bytes, const char *name, wavefunction *wave);

#endif
