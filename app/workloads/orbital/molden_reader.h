/* What the parts of the Molden reader share: molden_atoms.c and molden_rows.c take in each row, and
 * molden.c interprets the sections together, since they may come in any order. */
#ifndef APP_WORKLOADS_ORBITAL_MOLDEN_READER_H
#define APP_WORKLOADS_ORBITAL_MOLDEN_READER_H

#include "workloads/orbital/angular.h"
#include "workloads/orbital/text_rows.h"
#include "workloads/orbital/wavefunction.h"

typedef enum molden_section {
    IN_ATOMS,
    IN_GTO,
    IN_MO,
    IN_CORE,
    IN_PSEUDO,
    IN_NVAL,
    IN_OTHER
} molden_section;
enum { NEEDED_SECTIONS = IN_MO + 1 };

/* A row of [Core], [Pseudo] or [Nval], kept until the atoms are known. */
typedef struct core_row {
    int64_t atom; /* from 1, or 0 for all of an element */
    int32_t element;
    bool of_core; /* `electrons` counts those replaced, and not those left */
    double electrons;
    int64_t line;
} core_row;

typedef struct molden_reader {
    text_rows *rows;
    wavefunction *wave;
    molden_section section;
    int64_t seen[NEEDED_SECTIONS];              /* how often */
    bool pure[MAX_L + 1], cartesian[MAX_L + 1]; /* as flags state them */
    bool names_orca;

    /* Molpro joins two documents for the two spins. The second's atoms and basis go to `repeat`. */
    wavefunction *molecule, repeat;
    int64_t repeat_line;
    size_t orbitals_before_repeat;

    double to_bohr;
    core_row *cores;
    size_t core_count;

    int64_t atom;       /* whose shells are being read, from 1 */
    size_t rows_wanted; /* primitives still to come in this shell */
    size_t open_shells; /* the shells that those rows fill: two for sp */

    size_t highest_index; /* of any coefficient, and where it stands */
    int64_t highest_index_line;
    size_t fewest_decimals, last_decimals; /* of the earlier coefficients, and of the latest */
    bool has_whole_numbers;                /* an earlier coefficient has no decimal point */
    size_t listed_by[MAX_FUNCTIONS];       /* the last orbital, from 1, to list each function */
} molden_reader;

/* Each takes in the current row of its section. */
outcome molden_atom_row(molden_reader *reader);
outcome molden_core_row(molden_reader *reader);
outcome molden_basis_row(molden_reader *reader);
outcome molden_orbital_row(molden_reader *reader);

/* Gives the atoms the charges that the rows about core potentials state. */
outcome molden_apply_cores(const molden_reader *reader);

#endif
