#include "workloads/orbital/inspection.h"

#include <sys/param.h>

/* The reference costs as much for each orbital of a density, which therefore has fewer samples. */
enum { LEAST_SAMPLES = 64 };

void inspection_prepare(const orbital_field *of, const slab_plan *plan, inspection *made) {
    *made = (inspection){.squares = of->kind == FIELD_ORBITAL,
                         .count = MAX(ORBITAL_SAMPLES / of->count, LEAST_SAMPLES)};
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t i = 0; i < made->count; i++) {
        double at[3];
        orbital_place_sample(of->wave, &plan->grid, i, made->indices[i], at);
        made->expected[i] = field_at_point(of, at, plan->room.wide);
    }
    for (size_t i = 0; i < made->count; i++)
        if (fabs(made->expected[i].value) > fabs(made->expected[made->largest].value))
            made->largest = i;
}

static double sum_row(const void *row, int32_t points, bool wide, bool squares) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t z = 0; z < points; z++) {
        const double value = wide ? ((const double *)row)[z] : ((const float *)row)[z];
        sum += squares ? value * value : value;
    }
    return sum;
}

/* One value that is not finite, as poison is not, makes the sum so. */
static outcome integrate(inspection *so_far, const slab *next) {
    const int64_t rows = slab_rows(next);
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t row = 0; row < rows; row++)
        sum +=
            sum_row(slab_row(next, row), next->points[2], next->plan->room.wide, so_far->squares);
    so_far->integral += sum * pow(next->plan->grid.spacing, 3);
    return isfinite(sum) ? OUTCOME_OK
                         : FAIL(OUTCOME_WRONG_ANSWER,
                                "the slab from point (%d, %d, %d) on has points that are unwritten "
                                "or not finite",
                                next->first[0], next->first[1], next->first[2]);
}

outcome inspect_slab(inspection *so_far, const slab *next) {
    TRY(integrate(so_far, next));
    for (size_t i = 0; i < so_far->count; i++) {
        const int32_t *index = so_far->indices[i];
        const expectation expected = so_far->expected[i];
        double value = 0;
        if (!slab_value(next, index, &value))
            continue;
        if (!(fabs(value - expected.value) <= expected.tolerance))
            return FAIL(OUTCOME_WRONG_ANSWER,
                        "point (%d, %d, %d) is %.15g, but the reference gives %.15g", index[0],
                        index[1], index[2], value, expected.value);
        so_far->largest_error = fmax(so_far->largest_error, fabs(value - expected.value));
    }
    return OUTCOME_OK;
}
