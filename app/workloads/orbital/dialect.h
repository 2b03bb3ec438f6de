/* The ways in which programs that write Molden files scale their basis functions.
 * docs/wavefunctions.md has the table. */
#ifndef APP_WORKLOADS_ORBITAL_DIALECT_H
#define APP_WORKLOADS_ORBITAL_DIALECT_H

#include "cli/options.h"
#include "workloads/orbital/wavefunction.h"

typedef enum dialect_kind {
    DIALECT_STANDARD,
    DIALECT_FOLDED,
    DIALECT_ORCA,
    DIALECT_PSI4_1_3,
    DIALECT_PSI4_OLD,
    DIALECT_TURBOMOLE,
    DIALECT_CFOUR,
    DIALECT_AUTO, /* whichever fits */
} dialect_kind;

/* Reads --dialect. */
outcome dialect_option(const options *given, dialect_kind *dialect);

/* What a file says of its writer. */
typedef enum writer_clue { WRITER_UNKNOWN, WRITER_ORCA, WRITER_FCHK } writer_clue;

/* Turns the weights and coefficients from the file's numbers into those of wavefunction.h, and sets
 * the dialect's name and the warning. */
outcome dialect_apply(wavefunction *wave, dialect_kind dialect, writer_clue writer);

#endif
