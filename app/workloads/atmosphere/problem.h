/* The problem on the whole grid, in host memory: a hill that the wind turns about the sphere,
 * times a wave that it lifts. docs/atmosphere.md defines it. */
#ifndef APP_WORKLOADS_ATMOSPHERE_PROBLEM_H
#define APP_WORKLOADS_ATMOSPHERE_PROBLEM_H

#include "mesh/icosahedron.h"
#include "workloads/atmosphere/scenario.h"
#include "workloads/atmosphere/solution.h"

typedef struct problem {
    icosahedron mesh;
    double step;              /* in turns */
    double (*weights)[SIDES]; /* each side's inflow over twice the cell's area */
    cell_factors *cells;
    level_factors *levels;
    int32_t *parts;
} problem;

/* The caller destroys the problem, even after a failure. */
outcome problem_create(const scenario *s, problem *made);
void problem_destroy(problem *p);

/* Sets each cell's `last_wave`. */
outcome problem_solve_reference(const scenario *s, problem *p);

#endif
