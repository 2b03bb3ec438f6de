/* The choice of counters and of launches, which needs CUPTI but no GPU. */
#include "cuda/counters.h"
#include "cuda/library.h"
#include "cuda/metrics.h"
#include "cuda/turns.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

#ifdef HAVE_RANGE_PROFILER
static size_t passes_of(const metric_set *set) {
    CUpti_Profiler_Host_GetNumOfPasses_Params asked = {
        .structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
        .configImageSize = set->schedule_bytes,
        .pConfigImage = set->schedule};
    assert_int_equal(cuptiProfilerHostGetNumOfPasses(&asked), CUPTI_SUCCESS);
    return asked.numOfPasses;
}

/* Every metric reads `value`, but those with `part` in their names read `other`. */
static kernel_counts counts_from(const char *chip, double value, const char *part, double other) {
    metric_set set = {0};
    double values[MAX_METRICS];
    assert_true(cupti_open_counting() && metrics_choose(chip, NULL, false, &set));
    for (size_t i = 0; i < set.count; i++)
        values[i] = strstr(set.names[i], part) ? other : value;
    const kernel_counts counts = metrics_to_counts(&set, values);
    metrics_release(&set);
    return counts;
}

static void hopper_has_every_count_and_ampere_all_but_fp8(void **state) {
    (void)state;
    const kernel_counts hopper = counts_from("GH100", 1, "none", 0),
                        ampere = counts_from("GA100", 1, "none", 0);
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        assert_true(isfinite(hopper.of[kind]));
        assert_int_equal(isfinite(ampere.of[kind]) != 0, kind != COUNT_MATRIX_FP8);
    }
    assert_true(hopper.of[COUNT_MATRIX_FP16] == 1); /* not its parts again */
}

static void a_multiply_add_is_two_operations(void **state) {
    (void)state;
    const kernel_counts counts = counts_from("GH100", 0, "fma", 10);
    assert_true(counts.of[COUNT_FP64] == 20 && counts.of[COUNT_FP32] == 20);
    assert_true(counts.of[COUNT_FP16] == 40 && counts.of[COUNT_FP16_INSTRUCTIONS] == 10);
}

static void a_replayed_kernel_that_only_reads_writes_nothing(void **state) {
    (void)state;
    const kernel_counts counts = counts_from("GH100", 1000, "none", 0);
    assert_true(counts.of[COUNT_DRAM_READ_BYTES] == 1000 && counts.of[COUNT_DRAM_WRITE_BYTES] == 0);
}

static void reading_in_place_takes_one_pass(void **state) {
    (void)state;
    static const char *const chips[] = {"GA100", "GA102", "AD102", "GH100"};
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++) {
        metric_set set = {0};
        assert_true(cupti_open_counting() && metrics_choose(chips[i], NULL, true, &set));
        assert_int_equal(passes_of(&set), 1);
        metrics_release(&set);
    }
}
#endif

static void a_shape_is_replayed_once_and_then_read_in_place_twice(void **state) {
    (void)state;
    static const turn expected[] = {TURN_REPLAY,   TURN_NONE,     TURN_CHANGE,
                                    TURN_NONE,     TURN_NONE,     TURN_IN_PLACE,
                                    TURN_IN_PLACE, TURN_IN_PLACE, TURN_NONE};
    for (size_t launch = 0; launch < sizeof expected / sizeof *expected; launch++) {
        shape *taken = NULL;
        const turn kind = turns_take(0, 1, 5, &taken);
        assert_int_equal(kind, expected[launch]);
        if (kind == TURN_NONE)
            continue;
        const bool other_work = launch == 5, replayed = kind == TURN_REPLAY;
        const bool useful = !other_work && kind != TURN_CHANGE;
        kernel_counts counts = {.of = {[COUNT_INSTRUCTIONS] = other_work ? 200 : 100,
                                       [COUNT_FP64] = replayed ? 7 : NAN,
                                       [COUNT_DRAM_READ_BYTES] = replayed ? 64 : 8}};
        assert_int_equal(turns_complete(taken, kind, &counts), useful);
        assert_true(!useful || (counts.of[COUNT_FP64] == 7 &&
                                counts.of[COUNT_DRAM_READ_BYTES] == (replayed ? 64 : 8)));
    }
}

static void a_kernel_of_many_shapes_is_replayed_a_few_times(void **state) {
    (void)state;
    int replays = 0;
    shape *taken = NULL;
    for (uint64_t sizes = 0; sizes < 1000; sizes++)
        replays += turns_take(1, 2, sizes, &taken) == TURN_REPLAY;
    assert_int_equal(replays, 8);
}

static void each_gpu_has_its_own_turns_and_rests_once(void **state) {
    (void)state;
    int rests = 0;
    shape *taken = NULL;
    assert_int_equal(turns_take(2, 3, 5, &taken), TURN_REPLAY);
    assert_int_equal(turns_take(3, 3, 5, &taken), TURN_REPLAY);
    for (int launch = 0; launch < 10000; launch++)
        rests += turns_take(2, 3, 5, &taken) == TURN_REST;
    assert_int_equal(rests, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#ifdef HAVE_RANGE_PROFILER
        cmocka_unit_test(hopper_has_every_count_and_ampere_all_but_fp8),
        cmocka_unit_test(a_multiply_add_is_two_operations),
        cmocka_unit_test(a_replayed_kernel_that_only_reads_writes_nothing),
        cmocka_unit_test(reading_in_place_takes_one_pass),
#endif
        cmocka_unit_test(a_shape_is_replayed_once_and_then_read_in_place_twice),
        cmocka_unit_test(a_kernel_of_many_shapes_is_replayed_a_few_times),
        cmocka_unit_test(each_gpu_has_its_own_turns_and_rests_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
