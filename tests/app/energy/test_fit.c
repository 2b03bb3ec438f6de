/* The solver, the fit on made-up loads whose coefficients are known, and the prediction. */
#include "probes/energy/fit.h"
#include "support/check.h"
#include "support/least_squares.h"
#include "support/random.h"

static uint64_t draws;

static double draw(void) {
    return random_unit(7, draws++);
}

/* At the optimum each slope is 0, or else points below an unknown that is 0. */
static void solutions_meet_the_conditions_of_an_optimum(void **state) {
    (void)state;
    enum { ROWS = 12, COLUMNS = 7 };
    int held_at_zero = 0;
    for (int trial = 0; trial < 100; trial++) {
        least_squares sums = {.unknowns = COLUMNS};
        double rows[ROWS][COLUMNS], residuals[ROWS], x[COLUMNS];
        for (int i = 0; i < ROWS; i++) {
            for (int j = 0; j < COLUMNS; j++)
                rows[i][j] = draw() * pow(1000, j);
            least_squares_add(&sums, rows[i], residuals[i] = draw());
        }
        least_squares_solve(&sums, x);
        for (int i = 0; i < ROWS * COLUMNS; i++)
            residuals[i / COLUMNS] -= rows[i / COLUMNS][i % COLUMNS] * x[i % COLUMNS];
        for (int j = 0; j < COLUMNS; j++) {
            double slope = 0;
            for (int i = 0; i < ROWS; i++)
                slope += rows[i][j] * residuals[i] / pow(1000, j);
            assert_true(x[j] >= 0 && slope < 1e-9 && (x[j] == 0 || slope > -1e-9));
            held_at_zero += x[j] == 0;
        }
    }
    assert_in_range(held_at_zero, 100, 600);
}

static double true_coefficient(int term) {
    return term == TERM_BASE ? 110 : term == TERM_ACTIVE ? 30 : 1e-12 * term;
}

/* A millisecond of a little of everything, and much of the load's own term. */
static load_result made_up(const energy_load *load) {
    const double seconds = 1e-3, active = load->role == ROLE_TERM && !load->term ? 0.01 : draw();
    load_result made = {load, .has_power = true, .has_counts = true, .found.wall_seconds = seconds};
    double *of = made.counts.of, joules = (110 + 30 * active) * seconds;
    of[COUNT_SECONDS] = seconds;
    of[COUNT_CYCLES] = 2e6;
    of[COUNT_ACTIVE_CYCLES] = 2e6 * active;
    for (int term = TERM_FP64; term < ENERGY_TERMS; term++) {
        const bool own = load->role == ROLE_TERM && (int)load->term == term;
        const bool rare = energy_terms[term].cause == ENERGY_MATRIX && load->role == ROLE_TERM;
        const double amount = own ? 1e10 : rare ? 0 : 1e9 * draw();
        of[COUNT_INSTRUCTIONS] += term < TERM_OTHER ? amount : 0;
        of[energy_terms[term].count] += amount;
        joules += amount * true_coefficient(term);
    }
    made.found.power.watts = joules / seconds;
    return made;
}

static load_results *made_up_loads(void) {
    static load_results all;
    const energy_load *loads = loads_for(true, &all.count);
    for (size_t i = 0; i < all.count; i++)
        all.items[i] = made_up(&loads[i]);
    return &all;
}

static void expect_true_coefficients(const load_results *all, int missing) {
    double found[ENERGY_TERMS];
    assert_true(energy_fit(all, found) >= ENERGY_TERMS - 1);
    for (int term = 0; term < ENERGY_TERMS; term++)
        if (term == missing)
            assert_true(isnan(found[term]));
        else
            assert_near(found[term] / true_coefficient(term), 1, 1e-6);
}

static void the_fit_finds_known_coefficients(void **state) {
    (void)state;
    expect_true_coefficients(made_up_loads(), -1);
}

static void unseen_and_capped_loads_stay_out_of_the_fit(void **state) {
    (void)state;
    load_results *all = made_up_loads();
    int unseen = 0;
    for (load_result *each = all->items; each < all->items + all->count; each++) {
        each->found.held_down = each->load->role == ROLE_MIXED;
        each->found.power.watts *= each->load->role == ROLE_TERM ? 1 : 3;
        unseen += each->load->role == ROLE_UNSEEN;
    }
    assert_true(unseen >= 12);
    expect_true_coefficients(all, -1);
}

static void a_term_without_its_load_is_not_guessed(void **state) {
    (void)state;
    load_results *all = made_up_loads();
    energy_model model = {0};
    energy_estimate estimate;
    ((load_result *)load_for_term(all, TERM_MATRIX_FP8))->has_counts = false;
    expect_true_coefficients(all, TERM_MATRIX_FP8);
    energy_fit(all, model.coefficients);
    assert_true(isnan(energy_error_of(&model, &all->items[all->count - 1], &estimate)));
    assert_near(energy_error_of(&model, load_for_term(all, TERM_L2), &estimate), 0, 1e-9);
}

static void a_prediction_is_split_by_cause_and_held_to_the_cap(void **state) {
    (void)state;
    energy_model model = {.coefficients = {[TERM_BASE] = 100,
                                           [TERM_ACTIVE] = 40,
                                           [TERM_FP64] = 20e-12,
                                           [TERM_OTHER] = 2e-12,
                                           [TERM_MATRIX_FP8] = NAN,
                                           [TERM_L2] = 10e-12,
                                           [TERM_DRAM_WRITE] = 100e-12}};
    const kernel_counts counts = {{[COUNT_SECONDS] = 1,
                                   [COUNT_CYCLES] = 2e9,
                                   [COUNT_ACTIVE_CYCLES] = 1e9,
                                   [COUNT_INSTRUCTIONS] = 8e12,
                                   [COUNT_FP64_INSTRUCTIONS] = 3e12,
                                   [COUNT_MATRIX_FP8] = NAN,
                                   [COUNT_L2_BYTES] = 3e12,
                                   [COUNT_DRAM_WRITE_BYTES] = 0.8e12}};
    const double by_cause[ENERGY_CAUSES] = {220, 60, 0, 10, 30, 80};
    for (int capped = 0; capped < 2; capped++) {
        energy_estimate estimate;
        model.power_cap = capped ? 150 : 201;
        assert_true(energy_predict(&model, &counts, 2, &estimate));
        assert_int_equal(estimate.capped, capped);
        assert_near(estimate.joules, capped ? 300 : 400, 1e-9);
        for (int cause = 0; cause < ENERGY_CAUSES; cause++)
            assert_near(estimate.by_cause[cause], by_cause[cause] * (capped ? 0.75 : 1), 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solutions_meet_the_conditions_of_an_optimum),
        cmocka_unit_test(the_fit_finds_known_coefficients),
        cmocka_unit_test(unseen_and_capped_loads_stay_out_of_the_fit),
        cmocka_unit_test(a_term_without_its_load_is_not_guessed),
        cmocka_unit_test(a_prediction_is_split_by_cause_and_held_to_the_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
