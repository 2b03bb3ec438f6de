/* Finding METIS where the file that the build found is gone, or is another build of it. */
#include "probes/halo/with_metis.h"
#include "support/check.h"

#ifndef FAKE_METIS
#define FAKE_METIS ""
#endif

enum { CELLS = 40 };

/* The best cut of a ring in two crosses 2 edges, and a random one about 20. */
static int edges_cut_by(const char *file) {
    int64_t offsets[CELLS + 1] = {0};
    int32_t neighbours[CELLS][2], parts[CELLS] = {0};
    for (int32_t cell = 0; cell < CELLS; cell++) {
        neighbours[cell][0] = (cell + CELLS - 1) % CELLS;
        neighbours[cell][1] = (cell + 1) % CELLS;
        offsets[cell + 1] = offsets[cell] + 2;
    }
    const cell_graph ring = {.cells = CELLS, .offsets = offsets, .neighbours = neighbours[0]};
    assert_ok(metis_partition(file, &ring, 2, parts));
    int cut = 0;
    for (int32_t cell = 0; cell < CELLS; cell++)
        cut += parts[cell] != parts[(cell + 1) % CELLS];
    return cut;
}

static void a_file_that_is_gone_gives_way_to_the_loaders(void **state) {
    (void)state;
    assert_in_range(edges_cut_by("/nonexistent/libmetis.so.5.0.0"), 2, 6);
}

static void integers_of_another_width_are_passed_over(void **state) {
    (void)state;
    assert_in_range(edges_cut_by(FAKE_METIS), 2, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_is_gone_gives_way_to_the_loaders),
        cmocka_unit_test(integers_of_another_width_are_passed_over),
    };
    return *metis_version().text ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_SKIPPED;
}
