/* The built-in mesh and its partition, against what geometry says of them. */
#include "mesh/icosahedron.h"
#include "mesh/partition.h"
#include "support/check.h"

static double distance(point a, point b) {
    return sqrt(point_dot(point_subtract(a, b), point_subtract(a, b)));
}

static int side_facing(const icosahedron *mesh, int64_t cell, int64_t other) {
    for (int64_t at = mesh->offsets[cell]; at < mesh->offsets[cell + 1]; at++)
        if (mesh->neighbours[at] == other)
            return (int)(at - mesh->offsets[cell]);
    require(false, "cell %ld does not list %ld", (long)cell, (long)other);
}

/* Each side is shared, in the opposite sense, and its ends are as far from both centres. */
static int check_sides(const icosahedron *mesh, int64_t cell) {
    point own[ICOSAHEDRON_MAX_SIDES], theirs[ICOSAHEDRON_MAX_SIDES];
    const int sides = icosahedron_corners(mesh, cell, own);
    for (int k = 0; k < sides; k++) {
        const int32_t other = mesh->neighbours[mesh->offsets[cell] + k];
        const int their_sides = icosahedron_corners(mesh, other, theirs);
        const int back = side_facing(mesh, other, cell);
        assert_memory_equal(&own[k], &theirs[(back + 1) % their_sides], sizeof(point));
        assert_near(distance(own[k], mesh->centres[cell]), distance(own[k], mesh->centres[other]),
                    1e-13);
    }
    return sides;
}

static void cells_tile_the_sphere(void **state) {
    (void)state;
    for (int64_t cells = 12; cells <= 2562; cells = 4 * cells - 6) {
        icosahedron mesh;
        assert_ok(icosahedron_create(cells, &mesh));
        double total = 0;
        int pentagons = 0;
        for (int64_t cell = 0; cell < cells; cell++) {
            const double area = icosahedron_area(&mesh, cell);
            assert_near(area * (double)cells / (4 * M_PI), 1, 0.25);
            total += area;
            pentagons += check_sides(&mesh, cell) == 5;
        }
        assert_near(total, 4 * M_PI, 1e-12);
        assert_int_equal(pentagons, 12);
        assert_int_equal(mesh.offsets[cells], 6 * cells - 12);
        icosahedron_destroy(&mesh);
    }
}

static void consecutive_cells_of_a_rhombus_touch(void **state) {
    (void)state;
    icosahedron mesh;
    assert_ok(icosahedron_create(642, &mesh));
    for (int64_t cell = 1; cell < 640; cell++)
        if (cell % 64 != 0)
            assert_in_range(side_facing(&mesh, cell, cell - 1), 0, 5);
    icosahedron_destroy(&mesh);
}

static void other_counts_get_the_nearest(void **state) {
    (void)state;
    assert_int_equal(icosahedron_check_cells(10000), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "2562 and 10242");
    assert_int_equal(icosahedron_check_cells(2), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "is 12");
    assert_int_equal(icosahedron_check_cells(INT64_MAX), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "is 671088642");
}

static int64_t cut_edges(const icosahedron *mesh, const int32_t *parts) {
    int64_t ends = 0;
    for (int64_t cell = 0; cell < mesh->cells; cell++)
        for (int64_t at = mesh->offsets[cell]; at < mesh->offsets[cell + 1]; at++)
            ends += parts[cell] != parts[mesh->neighbours[at]];
    return ends / 2;
}

/* A hexagon of n cells, the best shape, has about 2 sqrt(12 n) edges leaving it. */
static void parts_are_even_and_compact(void **state) {
    (void)state;
    enum { CELLS = 2562, MOST = 3000 };
    static const int32_t counts[] = {1, 2, 3, 7, 10, 64, CELLS, MOST};
    static int32_t parts[CELLS];
    icosahedron mesh;
    assert_ok(icosahedron_create(CELLS, &mesh));
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        int32_t sizes[MOST] = {0};
        assert_ok(partition_points(mesh.centres, CELLS, counts[i], parts));
        for (int64_t cell = 0; cell < CELLS; cell++) {
            assert_in_range(parts[cell], 0, counts[i] - 1);
            sizes[parts[cell]]++;
        }
        for (int32_t part = 0; part < counts[i]; part++)
            assert_in_range(sizes[part], CELLS / counts[i], (CELLS - 1) / counts[i] + 1);
        assert_in_range(cut_edges(&mesh, parts), 0, 1.25 * sqrt(12.0 * CELLS * counts[i]));
    }
    icosahedron_destroy(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_tile_the_sphere),
        cmocka_unit_test(consecutive_cells_of_a_rhombus_touch),
        cmocka_unit_test(other_counts_get_the_nearest),
        cmocka_unit_test(parts_are_even_and_compact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
