/* A few large rows can hold most of a product's norm and error, and a uniform sample would miss
 * them. So each line is chosen with a chance that is half uniform and half by its squared norm, and
 * an element then counts for the inverse of its chance (Horvitz and Thompson's estimator). */
#include "workloads/precision/sample.h"

#include "support/random.h"

#include <headroom/sum.h>
#include <stdlib.h>

enum { LEAST_ELEMENTS = 256, MOST_ELEMENTS = 1 << 20, SEED = 5 };

/* Each line's squared norm, in units of the largest value's square. Gives their sum. */
static double measure_lines(const factors *pair, int side, double *norms) {
    const factor *matrix = &pair->side[side];
    double total = 0;
    for (int64_t line = 0; line < matrix->lines && matrix->largest > 0; line++) {
        const double *values = factors_line(pair, side, line);
        for (int64_t i = 0; i < pair->k; i++) {
            const double share = values[i] / matrix->largest;
            norms[line] += share * share;
        }
        total += norms[line];
    }
    return total;
}

/* Row i and column i draw the same random number, so that the diagonal is never missed. */
static void draw_lines(int64_t lines, double wanted, double total, chosen_lines *chosen) {
    const double *norms = chosen->chances;
    int64_t heaviest = 0;
    for (int64_t line = 0; line < lines; line++)
        heaviest = norms[line] > norms[heaviest] ? line : heaviest;
    for (int64_t line = 0; line < lines; line++) {
        const double share = (1 / (double)lines + (total > 0 ? norms[line] / total : 0)) / 2;
        const double chance =
            wanted >= (double)lines || line == heaviest ? 1 : fmin(1, wanted * share);
        if (random_unit(SEED, (uint64_t)line) >= chance)
            continue;
        chosen->lines[chosen->count] = line;
        chosen->chances[chosen->count++] = chance;
    }
}

static outcome choose_lines(product_sample *sample, int side, double wanted) {
    const int64_t lines = sample->pair->side[side].lines;
    chosen_lines *chosen = &sample->side[side];
    chosen->lines = calloc((size_t)lines, sizeof *chosen->lines);
    chosen->chances = calloc((size_t)lines, sizeof *chosen->chances);
    if (!chosen->lines || !chosen->chances)
        return OUT_OF_MEMORY();
    draw_lines(lines, wanted, measure_lines(sample->pair, side, chosen->chances), chosen);
    sample->parts[side] =
        reallocarray(NULL, (size_t)(chosen->count * sample->pair->k), MAX_PARTS * sizeof(float));
    return sample->parts[side] ? OUTCOME_OK : OUT_OF_MEMORY();
}

/* The second double matters: fp64's own error is only a few times the first one's rounding. */
static hr_status find_exact(const product_sample *sample, int64_t element) {
    double *exact = sample->exact[element];
    hr_sum sum = {{0}};
    hr_status status = hr_sum_dot(NULL, &sum, sample_inputs(sample, SIDE_A, element),
                                  sample_inputs(sample, SIDE_B, element), sample->pair->k);
    status = status ? status : hr_sum_round(NULL, &sum, 1, &exact[0]);
    const double taken = -exact[0];
    status = status ? status : hr_sum_add(NULL, &sum, &taken, 1);
    return status ? status : hr_sum_round(NULL, &sum, 1, &exact[1]);
}

static outcome find_all_exact(const task *work, product_sample *sample) {
    int64_t failures = 0;
#pragma omp parallel for reduction(+ : failures)
    for (int64_t element = 0; element < sample->count; element++)
        failures += find_exact(sample, element) != HR_OK;
    return failures ? FAIL(OUTCOME_FAILED, "an exact dot product failed") : task_check_stop(work);
}

outcome sample_create(const task *work, const factors *pair, double terms, product_sample *sample) {
    const double m = (double)pair->side[SIDE_A].lines, n = (double)pair->side[SIDE_B].lines;
    const double elements = fmax(LEAST_ELEMENTS, fmin(terms / (double)pair->k, MOST_ELEMENTS));
    *sample = (product_sample){.pair = pair};
    TRY(choose_lines(sample, SIDE_A, fmax(sqrt(elements), elements / n)));
    TRY(choose_lines(sample, SIDE_B, fmax(sqrt(elements), elements / m)));
    sample->count = sample->side[SIDE_A].count * sample->side[SIDE_B].count;
    sample->whole = (double)sample->count == m * n;
    sample->exact = calloc((size_t)sample->count, sizeof *sample->exact);
    sample->results = calloc((size_t)sample->count, sizeof *sample->results);
    return sample->exact && sample->results ? find_all_exact(work, sample) : OUT_OF_MEMORY();
}

void sample_destroy(product_sample *sample) {
    for (int side = 0; side < SIDES; side++) {
        free(sample->side[side].lines);
        free(sample->side[side].chances);
        free(sample->parts[side]);
    }
    free(sample->exact);
    free(sample->results);
    *sample = (product_sample){0};
}

static void split_side(product_sample *sample, const product_form *form, int side) {
    const int64_t k = sample->pair->k;
    const double scale = form_scale(form, side, sample->pair->side[side].largest);
#pragma omp parallel for
    for (int64_t place = 0; place < sample->side[side].count; place++) {
        const double *values = factors_line(sample->pair, side, sample->side[side].lines[place]);
        float *parts = sample->parts[side] + place * MAX_PARTS * k;
        for (int64_t i = 0; i < k; i++) {
            double rest = values[i] * scale;
            for (int32_t part = 0; part < form->parts; part++)
                parts[part * k + i] = (float)encoding_take_part(form->types[side], &rest);
        }
    }
}

void sample_split(product_sample *sample, const product_form *form) {
    for (int side = 0; side < SIDES && !form_is(form, ENCODING_FP64); side++)
        split_side(sample, form, side);
}
