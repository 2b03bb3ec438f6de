#include "workloads/atmosphere/problem.h"

#include "mesh/partition.h"

#include <stdlib.h>

static const point axis = {M_SQRT1_2, 0, M_SQRT1_2}, first_centre = {0, 1, 0};

/* The first centre is at right angles to the axis. */
static point centre_after(double turns) {
    return point_add(point_scale(first_centre, cos(2 * M_PI * turns)),
                     point_scale(point_cross(axis, first_centre), sin(2 * M_PI * turns)));
}

static double hill(point where, point centre) {
    const point offset = point_subtract(where, centre);
    return exp(-5 * point_dot(offset, offset));
}

static double stream_function(point where) {
    return 2 * M_PI * point_dot(axis, where);
}

/* The flow out through a side is the rise of the stream function along it. */
static void weigh_sides(const problem *p, int64_t cell) {
    point corners[ICOSAHEDRON_MAX_SIDES];
    const int sides = icosahedron_corners(&p->mesh, cell, corners);
    for (int k = 0; k < sides; k++)
        p->weights[cell][k] =
            (stream_function(corners[k]) - stream_function(corners[(k + 1) % sides])) /
            (2 * p->cells[cell].area);
}

static void describe_cells(const problem *p, double turns) {
    const point last_centre = centre_after(turns);
#pragma omp parallel for
    for (int64_t cell = 0; cell < p->mesh.cells; cell++) {
        p->cells[cell] = (cell_factors){.area = icosahedron_area(&p->mesh, cell),
                                        .first_hill = hill(p->mesh.centres[cell], first_centre),
                                        .last_hill = hill(p->mesh.centres[cell], last_centre)};
        weigh_sides(p, cell);
    }
}

/* Each tracer's wave starts at its own height, so that none can stand in for another. */
static void describe_levels(const scenario *s, double turns, level_factors *levels) {
    for (int64_t tracer = 0; tracer < s->tracers; tracer++) {
        for (int64_t k = 0; k < s->levels; k++) {
            const double z =
                ((double)k + 0.5) / (double)s->levels - (double)tracer / (double)s->tracers;
            *levels++ = (level_factors){sin(2 * M_PI * z), cos(2 * M_PI * z),
                                        1 + 0.5 * sin(2 * M_PI * (z - turns))};
        }
    }
}

outcome problem_create(const scenario *s, problem *made) {
    const size_t cells = (size_t)s->cells;
    *made = (problem){.step = 1 / (double)scenario_steps_a_turn(s)};
    TRY(icosahedron_create(s->cells, &made->mesh));
    made->weights = calloc(cells, sizeof *made->weights);
    made->cells = calloc(cells, sizeof *made->cells);
    made->levels = calloc((size_t)(s->tracers * s->levels), sizeof *made->levels);
    made->parts = calloc(cells, sizeof *made->parts);
    if (!made->weights || !made->cells || !made->levels || !made->parts)
        return OUT_OF_MEMORY();
    describe_cells(made, (double)s->steps * made->step);
    describe_levels(s, (double)s->steps * made->step, made->levels);
    TRY(partition_points(made->mesh.centres, s->cells, (int32_t)s->parts, made->parts));
    return problem_solve_reference(s, made);
}

void problem_destroy(problem *p) {
    icosahedron_destroy(&p->mesh);
    free(p->weights);
    free(p->cells);
    free(p->levels);
    free(p->parts);
}
