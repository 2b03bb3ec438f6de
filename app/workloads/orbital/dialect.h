/* The ways in which programs that write Molden files scale their basis functions.
 * docs/wavefunctions.md has the table. */
#ifndef APP_WORKLOADS_ORBITAL_DIALECT_H
#define APP_WORKLOADS_ORBITAL_DIALECT_H

#include "cli/options.h"
#include "workloads/orbital/wavefunction.h"

typedef enum dialect_kind {
    DIALECT_STANDARD,
    DIALECT_ORCA,
    DIALECT_FOLDED,
    DIALECT_PSI4_CARTESIAN,
    DIALECT_TURBOMOLE,
    DIALECT_CFOUR,
    DIALECT_AUTO, /* whichever fits */
} dialect_kind;

/* Reads --dialect. */
outcome dialect_option(const options *given, dialect_kind *dialect);

#endif
