/* What goes on a grid: one orbital, or a density, which is a weighted sum of orbitals' squares. */
#ifndef APP_WORKLOADS_ORBITAL_FIELD_H
#define APP_WORKLOADS_ORBITAL_FIELD_H

#include "workloads/orbital/expansion.h"

typedef enum field_kind { FIELD_ELECTRON_DENSITY, FIELD_SPIN_DENSITY, FIELD_ORBITAL } field_kind;
extern const char *const density_names[FIELD_ORBITAL];

typedef struct field_member {
    double weight;
    double *dense; /* a coefficient for each basis function */
    orbital_expansion expansion;
} field_member;

typedef struct orbital_field {
    const wavefunction *wave;
    field_kind kind;
    field_member *members;
    size_t count;
    int32_t most_terms, most_parts; /* of any member */
} orbital_field;

/* Whether the file's occupations define that density. */
outcome field_check_density(const wavefunction *wave, field_kind kind);

/* `which` is NULL for a density. The caller destroys the field, even after a failure. */
outcome field_create(const wavefunction *wave, field_kind kind, const orbital *which,
                     orbital_field *made);
void field_destroy(orbital_field *of);

/* The integral over all space: of the square of an orbital, or of a density. */
double field_integral(const orbital_field *of);

/* The value from reference.h, and how far from it the grid's may lie. */
typedef struct expectation {
    double value, tolerance;
} expectation;

expectation field_at_point(const orbital_field *of, const double at[3], bool wide);

#endif
