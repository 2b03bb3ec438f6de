#include "support/devices.h"
#include "support/random.h"
#include "workloads/orbital/angular.h"
#include "workloads/orbital/evaluator.h"
#include "workloads/orbital/verify.h"
#include "workloads/orbital/wavefunction_file.h"

extern const char embedded_c60_molden[];

typedef struct molecule {
    wavefunction wave;
    double dense[1300];
    orbital_expansion expansion;
} molecule;

/* `small` has a shell of each l; `crowded` has more terms than one group, or one pass of a sum. */
static molecule c60, small, crowded;

static void finish_molecule(molecule *made, const char *text) {
    assert_ok(wavefunction_read_text(text, strlen(text), "test", DIALECT_STANDARD, &made->wave));
    require(made->wave.function_count <= COUNT_OF(made->dense), "too many functions");
    wavefunction_unpack(&made->wave, made->wave.orbitals, made->dense);
    for (size_t i = 0; made != &c60 && i < made->wave.function_count; i++)
        made->dense[i] = random_unit(2, i) - 0.5;
    assert_ok(orbital_expand(&made->wave, made->dense, &made->expansion));
}

static void make_molecule(molecule *made, uint64_t atoms, int32_t primitives, const char *flags) {
    static char text[1 << 15];
    char *at = text + sprintf(text, "%s\n[MO]\nEne= 0\n1 1\n[Atoms] AU\n", flags);
    for (uint64_t i = 0; i < atoms; i++)
        at += sprintf(at, "C 1 6 %f %f %f\n", 3 * random_unit(3, i), 3 * random_unit(4, i),
                      3 * random_unit(5, i));
    at += sprintf(at, "[GTO]\n");
    for (uint64_t i = 0; i < atoms; i++)
        for (int32_t l = 0; l <= MAX_L; l++) {
            at += sprintf(at, "%d 0\n%c %d\n", (int)i + 1, "spdfgh"[l], primitives);
            for (int32_t j = 0; j < primitives; j++)
                at += sprintf(at, "%f 1\n", (l < 2 ? 0.4 : 0.3 * l) * pow(3, j));
        }
    finish_molecule(made, text);
}

static bool on_debug(void) {
    return strcmp(test_device_name, "debug") == 0;
}

/* A grid's values on the device, and their copy. */
typedef struct evaluation {
    orbital_evaluator evaluator;
    float *values, *host;
    uint64_t bytes;
} evaluation;

static evaluation begin(const molecule *of, const orbital_grid *grid) {
    evaluation made = {.bytes = orbital_grid_bytes(grid)};
    assert_ok(
        orbital_evaluator_create(test_device, test_stream, &of->expansion, grid, &made.evaluator));
    made.values = test_alloc(HR_MEMORY_DEVICE, made.bytes);
    made.host = test_alloc(HR_MEMORY_PINNED, made.bytes);
    assert_hr(hr_fill(test_stream, made.values, ORBITAL_POISON, made.bytes));
    assert_ok(orbital_queue_tables(&made.evaluator));
    return made;
}

static void evaluate(evaluation *made) {
    const int32_t layers = orbital_layer_count(&made->evaluator);
    assert_ok(orbital_queue_layers(&made->evaluator, 0, layers, made->values));
    test_copy(made->host, made->values, made->bytes);
}

static void end(evaluation *made) {
    orbital_evaluator_destroy(&made->evaluator);
    hr_free(test_device, made->values);
    hr_free(test_device, made->host);
}

static void locate(const orbital_grid *grid, int64_t point, int32_t index[3], double at[3]) {
    for (size_t axis = 3; axis-- > 0; point /= grid->points[axis]) {
        index[axis] = (int32_t)(point % grid->points[axis]);
        at[axis] = grid->origin[axis] + index[axis] * grid->spacing;
    }
}

static int64_t offset_of(const orbital_grid *grid, int64_t point) {
    return point / grid->points[2] * orbital_grid_pitch(grid) + point % grid->points[2];
}

static void expect_close(const orbital_grid *grid, const float *got, const float *want,
                         double tolerance) {
    for (int64_t point = 0; point < orbital_grid_points(grid); point++)
        assert_near(got[offset_of(grid, point)], want[offset_of(grid, point)], tolerance);
}

static void expect_reference(const molecule *of, const orbital_grid *grid, const float *values) {
    const int64_t points = orbital_grid_points(grid);
    for (int64_t point = points - 1; point >= 0; point -= 1 + points / 401) {
        int32_t index[3];
        double at[3];
        locate(grid, point, index, at);
        const point_value want = orbital_at_point(&of->wave, of->dense, at);
        assert_near(values[offset_of(grid, point)], want.value, 1e-6 + 5e-7 * want.magnitude);
    }
}

/* The portable kernel against the reference, and the device's own against it at every point. */
static void check_grid(const molecule *of, orbital_grid grid, double tolerance) {
    evaluation portable = begin(of, &grid), tuned = begin(of, &grid);
    portable.evaluator.sum = &orbital_sum;
    evaluate(&portable);
    expect_reference(of, &grid, portable.host);
    if (tuned.evaluator.sum != &orbital_sum) {
        evaluate(&tuned);
        expect_close(&grid, tuned.host, portable.host, tolerance);
    }
    end(&portable);
    end(&tuned);
}

/* With FMA, tuned kernels give the portable one's bits, but for subnormal numbers. */
static void check_grids(void) {
    hr_device_info info = {.size = sizeof info};
    assert_hr(hr_device_describe(test_device, &info));
    const double tolerance = strcmp(info.architecture, "baseline") == 0 ? 2e-6 : 1e-30;
    const int32_t shapes[][3] = {{1, 1, 1},  {33, 2, 3},   {2, 35, 1},  {1, 9, 70},
                                 {3, 9, 45}, {34, 33, 64}, {37, 41, 33}};
    for (size_t i = 0; i < COUNT_OF(shapes) - (on_debug() ? 2 : 0); i++) {
        const orbital_grid grid = {{shapes[i][0], shapes[i][1], shapes[i][2]}, {1, 0.5, -1}, 0.09};
        check_grid(&small, grid, tolerance);
    }
    check_grid(&crowded, (orbital_grid){{2, 9, 13}, {1, 0, 0}, 0.3}, tolerance);
    if (!on_debug()) {
        check_grid(&crowded, (orbital_grid){{3, 9, 33}, {1, 0, 0}, 0.1}, tolerance);
        check_grid(&c60, (orbital_grid){{9, 40, 60}, {3, -5, -6}, 0.2}, tolerance);
    }
}

static void every_shape_of_grid_is_right(void **state) {
    (void)state;
    assert_true(crowded.expansion.term_count > SCREEN_GROUP);
    check_grids();
}

static void so_is_every_instruction_set(void **state) {
    (void)state;
    if (strcmp(test_device_name, "cpu") != 0)
        skip();
    hr_device *const usual = test_device;
    hr_stream *const usual_stream = test_stream;
    const char *const sets[] = {"baseline", "avx2"};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const hr_device_options choice = {.size = sizeof choice, .isa = sets[i]};
        if (hr_device_open("cpu", &choice, &test_device) != HR_OK)
            continue;
        assert_hr(hr_stream_create(test_device, &test_stream));
        check_grids();
        test_device_close(0);
    }
    test_device = usual;
    test_stream = usual_stream;
}

static void layers_and_batches_change_no_bit(void **state) {
    (void)state;
    const orbital_grid grid = {{65, 33, 1}, {-2, 0, 1}, 0.1};
    evaluation whole = begin(&small, &grid), pieces = begin(&small, &grid);
    evaluate(&whole);
    pieces.evaluator.batch_columns = 1;
    for (int32_t layer = 2; layer >= 0; layer--)
        assert_ok(orbital_queue_layers(&pieces.evaluator, layer, layer + 1,
                                       pieces.values + layer * TILE * orbital_grid_plane(&grid)));
    test_copy(pieces.host, pieces.values, pieces.bytes);
    expect_close(&grid, pieces.host, whole.host, 0);
    end(&whole);
    end(&pieces);
}

static double factor_at(const orbital_factor *factor, double position) {
    const double u = factor->scale * (position - factor->centre);
    double sum = 0;
    for (int32_t power = MAX_PARTS - 1; power >= 0; power--)
        sum = sum * u + factor->polynomial[power];
    return sum * exp(-u * u);
}

static double term_at(const orbital_expansion *expansion, int32_t term, const double at[3]) {
    const orbital_term one = expansion->terms[term];
    double w = 0;
    for (int32_t part = one.first_part; part < one.first_part + one.parts; part++)
        w += factor_at(&expansion->factors[0][part], at[0]) *
             factor_at(&expansion->factors[1][part], at[1]);
    return w * factor_at(&expansion->factors[2][term], at[2]);
}

/* The sum of the magnitudes of the terms that a point's tile dropped, in double precision. */
static double dropped_at(const molecule *of, const orbital_args *args, int64_t tile,
                         const double at[3]) {
    int32_t kept[2 * SCREEN_GROUP], count, next = 0;
    test_copy(&count, args->kept_counts + tile, sizeof count);
    test_copy(kept, args->kept + tile * args->term_count, (uint64_t)count * sizeof *kept);
    double screened = 0, dropped = 0, all = 0;
    for (int32_t term = 0; term < args->term_count; term++) {
        const double value = term_at(&of->expansion, term, at);
        const bool keeps = next < count && kept[next] == term;
        next += keeps;
        all += value;
        screened += keeps ? value : 0;
        dropped += keeps ? 0 : fabs(value);
    }
    const double unscreened = orbital_at_point(&of->wave, of->dense, at).value;
    assert_int_equal(next, count);
    assert_near(all, unscreened, 1e-12);
    assert_near(screened, unscreened, 1e-6);
    return dropped;
}

/* Small tiles make the bounds tight, so that a budget even twice too large would show. */
static void screening_drops_at_most_a_millionth(void **state) {
    (void)state;
    double most = 0;
    for (uint64_t trial = 0; trial < (on_debug() ? 4 : 24); trial++) {
        const molecule *of = trial % 4 == 3 ? &crowded : &c60;
        orbital_grid grid = {{2, 3, 34}, {0}, trial % 2 ? 0.047 : 0.002};
        for (size_t axis = 0; axis < 3; axis++)
            grid.origin[axis] = 14 * random_unit(6 + axis, trial) - 7;
        evaluation made = begin(of, &grid);
        evaluate(&made);
        for (int64_t point = 0; point < orbital_grid_points(&grid); point += 11) {
            int32_t index[3];
            double at[3];
            locate(&grid, point, index, at);
            most = fmax(most, dropped_at(of, &made.evaluator.args, index[2] / TILE, at));
        }
        end(&made);
    }
    require(most <= 1e-6 && most > 5e-7, "the most that was dropped is %g", most);
}

static void expect_verdict(const orbital_samples *samples, const evaluation *made,
                           outcome verdict) {
    double error;
    test_copy(made->values, made->host, made->bytes);
    assert_int_equal(orbital_verify_on_host(samples, made->host, &error), verdict);
    assert_int_equal(
        orbital_verify_on_device(samples, test_device, test_stream, made->values, &error), verdict);
}

static void the_check_of_a_run_can_fail(void **state) {
    (void)state;
    static orbital_samples samples;
    const orbital_grid grid = {{6, 7, 45}, {1, 1, -1}, 0.1};
    orbital_choose_samples(&small.wave, small.dense, &grid, &samples);
    evaluation made = begin(&small, &grid);
    evaluate(&made);
    expect_verdict(&samples, &made, OUTCOME_OK);
    float *last = made.host + offset_of(&grid, orbital_grid_points(&grid) - 1);
    *last += 2e-5F;
    expect_verdict(&samples, &made, OUTCOME_WRONG_ANSWER);
    assert_contains(failure_message(), "point (5, 6, 44)");
    *last -= 2e-5F;
    memset(last - 2, ORBITAL_POISON, sizeof *last);
    expect_verdict(&samples, &made, OUTCOME_WRONG_ANSWER);
    assert_contains(failure_message(), "1 points are unwritten");
    end(&made);
}

static void the_mean_of_terms_weighs_tiles_by_their_points(void **state) {
    (void)state;
    const orbital_grid grid = {{1, 1, 33}, {1, 1, 1}, 2};
    evaluation made = begin(&small, &grid);
    evaluate(&made);
    int32_t counts[2];
    double mean;
    test_copy(counts, made.evaluator.args.kept_counts, sizeof counts);
    assert_ok(orbital_mean_terms(&made.evaluator, &mean));
    assert_true(counts[0] > 0 && counts[1] == 0);
    assert_near(mean, counts[0] * 32.0 / 33, 1e-12);
    end(&made);
}

static int make_molecules(void **state) {
    (void)state;
    finish_molecule(&c60, embedded_c60_molden);
    make_molecule(&small, 2, 1, "[5D]\n[9G]");
    make_molecule(&crowded, 22, 4, "");
    return 0;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_of_grid_is_right),
        cmocka_unit_test(so_is_every_instruction_set),
        cmocka_unit_test(layers_and_batches_change_no_bit),
        cmocka_unit_test(screening_drops_at_most_a_millionth),
        cmocka_unit_test(the_check_of_a_run_can_fail),
        cmocka_unit_test(the_mean_of_terms_weighs_tiles_by_their_points),
    };
    test_device_open(argc, argv);
    const int failures = cmocka_run_group_tests(tests, make_molecules, NULL);
    molecule *const all[] = {&c60, &small, &crowded};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        orbital_expansion_destroy(&all[i]->expansion);
        wavefunction_destroy(&all[i]->wave);
    }
    return test_device_close(failures);
}
