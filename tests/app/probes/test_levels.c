/* Finding levels in curves whose levels are known. */
#include "probes/common/plateau.h"
#include "support/check.h"
#include "support/random.h"

enum { POINTS = 37 };

static double bytes[POINTS], values[POINTS];

/* Random access under least-recently-used caches: a cache of c serves c / size of a larger set. */
static void model_latency(const double capacities[3], const double times[4], uint64_t seed) {
    for (uint64_t i = 0; i < POINTS; i++) {
        bytes[i] = 4096 * pow(2, 0.5 * (double)i);
        values[i] = times[0];
        for (int k = 0; k < 3; k++)
            values[i] += (times[k + 1] - times[k]) * fmax(0, 1 - pow(capacities[k] / bytes[i], 3));
        values[i] *= 1 + 0.06 * (random_unit(seed, i) - 0.5);
    }
}

static void find(level levels[4], size_t count) {
    const level nominal[] = {{.name = "L1", .nominal_bytes = 1 << 15},
                             {.name = "L2", .nominal_bytes = 1 << 20},
                             {.name = "L3", .nominal_bytes = 1 << 27, .contrast = 2},
                             {.name = "DRAM"}};
    memcpy(levels, nominal, sizeof nominal);
    find_levels(bytes, values, count, levels, 4);
}

/* The last cache holds an eighth of what it claims, as a guest's does. */
static void levels_and_true_capacities_are_found_through_noise(void **state) {
    (void)state;
    const double capacities[] = {1 << 15, 1 << 20, 1 << 24}, times[] = {1, 4, 15, 110};
    for (uint64_t seed = 0; seed < 200; seed++) {
        level levels[4];
        model_latency(capacities, times, seed);
        find(levels, POINTS);
        for (int k = 0; k < 4; k++) {
            assert_true(levels[k].found);
            assert_near(values[levels[k].typical], times[k], 0.05 * times[k]);
            if (k < 3)
                assert_near(log2(levels[k].capacity_bytes / capacities[k]), 0, 0.51);
        }
    }
}

static void a_cache_that_serves_nothing_is_not_invented(void **state) {
    (void)state;
    level levels[4];
    model_latency((const double[]){1 << 15, 1 << 20, 1 << 27}, (const double[]){1, 4, 120, 170}, 1);
    find(levels, POINTS);
    assert_true(levels[1].found && !levels[2].found && levels[3].found);
}

static void a_curve_that_ends_in_the_cache_has_no_main_memory(void **state) {
    (void)state;
    level levels[4];
    model_latency((const double[]){1 << 15, 1 << 20, 1 << 27}, (const double[]){1, 4, 15, 110}, 1);
    find(levels, 29);
    assert_true(levels[2].found && !levels[3].found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_and_true_capacities_are_found_through_noise),
        cmocka_unit_test(a_cache_that_serves_nothing_is_not_invented),
        cmocka_unit_test(a_curve_that_ends_in_the_cache_has_no_main_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
