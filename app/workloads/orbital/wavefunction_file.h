/* Reads a Molden or fchk file, told by its content. */
#ifndef APP_WORKLOADS_ORBITAL_WAVEFUNCTION_FILE_H
#define APP_WORKLOADS_ORBITAL_WAVEFUNCTION_FILE_H

#include "workloads/orbital/dialect.h"

/* Each fills `wave` in the conventions of wavefunction.h; the caller destroys it even after a
 * failure. With DIALECT_AUTO, orbitals that are orthonormal in no dialect are refused. With any
 * other they are taken as they are, and `wave->warning` says if they are not orthonormal. */
outcome wavefunction_read_file(const char *path, dialect_kind dialect, wavefunction *wave);
outcome wavefunction_read_text(const char *text, size_t bytes, const char *name,
                               dialect_kind dialect, wavefunction *wave);

#endif
