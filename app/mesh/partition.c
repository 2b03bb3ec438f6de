/* Recursive bisection, each cut across the direction in which the cells spread most. */
#include "mesh/partition.h"

#include <stdlib.h>

enum { POWER_ITERATIONS = 24, MAX_PENDING = 64 };

typedef struct placed {
    double along;
    int64_t cell;
} placed;

/* The parts from `first` up to `end`, whose cells are still mixed. */
typedef struct group {
    int64_t first, end;
} group;

static int compare_placed(const void *left, const void *right) {
    const placed *a = left, *b = right;
    if (a->along != b->along)
        return a->along < b->along ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

static void find_covariance(const point *centres, const placed *cells, int64_t count,
                            point rows[3]) {
    point mean = {0};
    for (int64_t i = 0; i < count; i++)
        mean = point_add(mean, point_scale(centres[cells[i].cell], 1 / (double)count));
    for (int64_t i = 0; i < count; i++) {
        const point d = point_subtract(centres[cells[i].cell], mean);
        rows[0] = point_add(rows[0], point_scale(d, d.x));
        rows[1] = point_add(rows[1], point_scale(d, d.y));
        rows[2] = point_add(rows[2], point_scale(d, d.z));
    }
}

/* The covariance's leading eigenvector. Where there is none, as on a whole sphere, any will do. */
static point widest_direction(const point *centres, const placed *cells, int64_t count) {
    point rows[3] = {{0}}, direction = {0.36, 0.48, 0.8};
    find_covariance(centres, cells, count, rows);
    for (int i = 0; i < POWER_ITERATIONS; i++) {
        const point next = {point_dot(rows[0], direction), point_dot(rows[1], direction),
                            point_dot(rows[2], direction)};
        if (point_dot(next, next) > 0)
            direction = point_unit(next);
    }
    return direction;
}

static void line_up(const point *centres, placed *cells, int64_t count) {
    const point direction = widest_direction(centres, cells, count);
    for (int64_t i = 0; i < count; i++)
        cells[i].along = point_dot(centres[cells[i].cell], direction);
    qsort(cells, (size_t)count, sizeof *cells, compare_placed);
}

/* Leaves part p's cells in `order` from cells * p / part_count on. */
static void bisect(const point *centres, placed *order, int64_t cells, int32_t part_count) {
    group pending[MAX_PENDING] = {{0, part_count}};
    for (int count = 1; count > 0;) {
        const group parts = pending[--count];
        const int64_t from = cells * parts.first / part_count, to = cells * parts.end / part_count;
        if (parts.end - parts.first < 2 || to - from < 2)
            continue;
        line_up(centres, order + from, to - from);
        const int64_t middle = (parts.first + parts.end) / 2;
        pending[count++] = (group){parts.first, middle};
        pending[count++] = (group){middle, parts.end};
    }
}

outcome partition_points(const point *centres, int64_t cells, int32_t part_count, int32_t *parts) {
    placed *order = calloc((size_t)cells + 1, sizeof *order);
    if (!order)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < cells; i++)
        order[i].cell = i;
    bisect(centres, order, cells, part_count);
    for (int64_t i = 0; i < cells; i++)
        parts[order[i].cell] = (int32_t)(((i + 1) * part_count - 1) / cells);
    free(order);
    return OUTCOME_OK;
}
