/* What the two halves of the Molden reader share: molden_rows.c takes in each row, and molden.c
 * interprets the sections together, since they may come in any order. */
#ifndef APP_WORKLOADS_ORBITAL_MOLDEN_READER_H
#define APP_WORKLOADS_ORBITAL_MOLDEN_READER_H

#include "workloads/orbital/angular.h"
#include "workloads/orbital/text_rows.h"
#include "workloads/orbital/wavefunction.h"

typedef enum molden_section { IN_ATOMS, IN_GTO, IN_MO, IN_OTHER } molden_section;

typedef struct molden_reader {
    text_rows rows;
    wavefunction *wave;
    molden_section section;
    bool seen[IN_OTHER];
    bool pure[MAX_L + 1], cartesian[MAX_L + 1]; /* as flags state them */
    int64_t orca_line;                          /* where the file says that ORCA wrote it */

    double to_bohr;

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
outcome molden_basis_row(molden_reader *reader);
outcome molden_orbital_row(molden_reader *reader);

#endif
