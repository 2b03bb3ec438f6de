/* What the command line asks of the orbital workload, read and checked before any device opens. */
#ifndef APP_WORKLOADS_ORBITAL_REQUEST_H
#define APP_WORKLOADS_ORBITAL_REQUEST_H

#include "workloads/orbital/expansion.h"
#include "workloads/orbital/grid.h"

typedef struct orbital_request {
    wavefunction wave;
    bool built_in; /* the molecule is */
    phrase molecule;
    int64_t number;
    spin_kind spin;
    double *dense; /* the orbital's coefficients */
    orbital_expansion expansion;
    orbital_grid grid;
    bool may_shrink;  /* the grid is the built-in one, and no cube of it is wanted */
    const char *cube; /* its path as given, or NULL */
} orbital_request;

extern const option_spec orbital_options[];

/* Fills a zeroed request, which the caller destroys even after a failure. */
outcome orbital_request_read(const options *given, orbital_request *request);
void orbital_request_destroy(orbital_request *request);

#endif
