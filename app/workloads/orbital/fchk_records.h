/* The records of an fchk file that a wavefunction needs, as lists of numbers within their limits.
 */
#ifndef APP_WORKLOADS_ORBITAL_FCHK_RECORDS_H
#define APP_WORKLOADS_ORBITAL_FCHK_RECORDS_H

#include "workloads/orbital/text_rows.h"

/* Those of beta spin follow those of alpha. */
typedef enum fchk_key {
    FCHK_ALPHA_ELECTRONS,
    FCHK_BETA_ELECTRONS,
    FCHK_FUNCTIONS,
    FCHK_ELEMENTS,
    FCHK_CHARGES,
    FCHK_COORDINATES,
    FCHK_SHELL_TYPES,
    FCHK_SHELL_LENGTHS,
    FCHK_SHELL_ATOMS,
    FCHK_EXPONENTS,
    FCHK_WEIGHTS,
    FCHK_SP_WEIGHTS,
    FCHK_ALPHA_ENERGIES,
    FCHK_BETA_ENERGIES,
    FCHK_ALPHA_ORBITALS,
    FCHK_BETA_ORBITALS,
    FCHK_KEYS
} fchk_key;

typedef struct fchk_record {
    double *values;
    size_t value_count;
    size_t per_line; /* values in its first row */
    int64_t line;    /* of its header; 0 if the file lacks it */
} fchk_record;

const char *fchk_record_name(fchk_key key);

/* Fills zeroed records from the current row on. The caller frees their values, even after a
 * failure. */
outcome fchk_read_records(text_rows *rows, fchk_record records[FCHK_KEYS]);

#endif
