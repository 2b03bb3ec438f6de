/* What is learnt from the slabs of a field as they pass: that they are right, and their integral.
 */
#ifndef APP_WORKLOADS_ORBITAL_INSPECTION_H
#define APP_WORKLOADS_ORBITAL_INSPECTION_H

#include "workloads/orbital/field.h"
#include "workloads/orbital/slabs.h"
#include "workloads/orbital/verify.h"

typedef struct inspection {
    bool squares; /* the integral is of the square */
    size_t count;
    int32_t indices[ORBITAL_SAMPLES][3];
    expectation expected[ORBITAL_SAMPLES];
    size_t largest; /* the sample of the largest magnitude */

    double largest_error, integral; /* so far, on this rank */
} inspection;

void inspection_prepare(const orbital_field *of, const slab_plan *plan, inspection *made);

/* OUTCOME_WRONG_ANSWER unless every value is finite, and every sample that it holds is right. */
outcome inspect_slab(inspection *so_far, const slab *next);

#endif
