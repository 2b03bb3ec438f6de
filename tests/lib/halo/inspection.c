/* Verifying ghosts, and checksums. */
#include "world.h"

static const hr_field fields[] = {
    {sizeof(hr_field), HR_INT32, .depth = 1},
    {sizeof(hr_field), HR_FLOAT64, .levels = 4, .slabs = 3, .cell_stride = 6},
};

static void set_real(arrays *a, int32_t d, int64_t cell, int64_t value, double real) {
    memcpy(arrays_at(a, d, 1, cell, value), &real, sizeof real);
}

static void try_verify(hr_halo *halo, const world *w) {
    arrays *a = arrays_make(w, fields, 2, 1);
    assert_refused(hr_halo_verify(halo, here.stream, a->data), HR_ERROR_STALE, "153 stale values");
    arrays_check(a, "after verifying");
    assert_true(describe(halo).waited == 0);
    exchange(halo, a, false);
    assert_hr(hr_halo_verify(halo, here.stream, a->data));
    for (int32_t d = 1; d < 3; d++) {
        set_real(a, d, 2, 11, 7);
        set_real(a, d, 2, 6, d == 1 ? 0.1 : 0);
    }
    set_real(a, 1, 5, 6, 2.5), set_real(a, 2, 5, 6, -0.0);
    arrays_send(a);
    assert_refused(hr_halo_verify(halo, here.stream, a->data), HR_ERROR_STALE,
                   "4 stale values; the first: in field 2, value 7 of the ghost at cell 6 (id "
                   "20000002) of domain 1 is 2.5, and its owner, domain 2, has 0");
    arrays_free(a);
}

/* Domain 2 copies domain 1's cell too, where -0 stands against 0.1. */
static void verify_names_the_first_stale_ghost(void **state) {
    (void)state;
    world w = world_plain(3, 8);
    w.base = 1;
    for (int32_t d = 0; d < 3; d++)
        for (int32_t g = 0; g < 4; g++)
            world_add_ghost(&w, d, 4 + g, d == 1 ? 2 : d == 2, d ? 3 - g : g, g == 3 ? 2 : 1);
    hr_pattern *pattern = world_pattern(&w, true);
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *halo = plan_by(transports[t], pattern, fields, 2);
        if (halo)
            try_verify(halo, &w);
        hr_halo_destroy(halo);
    }
    hr_pattern_destroy(pattern);
    world_free(&w);
}

/* As the manual gives it. */
static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static uint64_t by_formula(const arrays *a, int32_t f, uint64_t values, size_t width) {
    uint64_t total = 0;
    for (int32_t d = 0; d < a->world->total; d++) {
        const domain *own = &a->world->domains[d];
        for (int64_t cell = 0; cell < own->cells; cell++) {
            for (uint64_t v = 0; v < values && own->rings[cell] == 0; v++) {
                uint64_t bits = 0;
                memcpy(&bits, arrays_at(a, d, f, cell, (int64_t)v), width);
                const uint64_t id = (uint64_t)(own->ids[cell] - a->world->base);
                total += mix((mix(id) + (v + 1) * 0x9e3779b97f4a7c15U) ^ bits);
            }
        }
    }
    return total;
}

static void a_checksum_follows_the_formula(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        world w = seed < 2 ? world_random(seed, 7) : world_plain(2, 3000);
        hr_pattern *pattern = world_pattern(&w, seed == 0);
        hr_halo *halo = plan_by("auto", pattern, fields, 2);
        arrays *a = arrays_make(&w, fields, 2, seed);
        uint64_t checksums[2] = {0};
        assert_hr(hr_halo_checksum(halo, here.stream, a->data, checksums));
        assert_int_equal(checksums[0], by_formula(a, 0, 1, 4));
        assert_int_equal(checksums[1], by_formula(a, 1, 12, 8));
        arrays_free(a);
        hr_halo_destroy(halo);
        hr_pattern_destroy(pattern);
        world_free(&w);
    }
}

int run_inspection_cases(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verify_names_the_first_stale_ghost),
        cmocka_unit_test(a_checksum_follows_the_formula),
    };
    return cmocka_run_group_tests_name("inspection", tests, NULL, NULL);
}
