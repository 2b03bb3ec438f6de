/* The elements of the product that are judged, and their exact values. */
#ifndef APP_WORKLOADS_PRECISION_SAMPLE_H
#define APP_WORKLOADS_PRECISION_SAMPLE_H

#include "workloads/precision/factors.h"

/* Rows of A, or columns of B. */
typedef struct chosen_lines {
    int64_t count;
    int64_t *lines;
    double *chances; /* that each had of being chosen */
} chosen_lines;

/* Every chosen row with every chosen column, by rows. Where that is affordable it is the whole. */
typedef struct product_sample {
    const factors *pair;
    chosen_lines side[SIDES];
    int64_t count;
    bool whole;
    double (*exact)[2]; /* rounded, and what the rounding left */

    /* For the form in hand. */
    double *results;     /* still multiplied by its scales */
    float *parts[SIDES]; /* of the chosen lines; not for fp64 */
} product_sample;

/* Chooses about as many elements as take `terms` multiplications. sample_destroy is due either
 * way. */
outcome sample_create(const task *work, const factors *pair, double terms, product_sample *sample);
void sample_destroy(product_sample *sample);

/* Which of the chosen lines an element is on. */
static inline int64_t sample_place(const product_sample *sample, int side, int64_t element) {
    const int64_t columns = sample->side[SIDE_B].count;
    return side == SIDE_A ? element / columns : element % columns;
}

static inline int64_t sample_line(const product_sample *sample, int side, int64_t element) {
    return sample->side[side].lines[sample_place(sample, side, element)];
}

/* The k inputs of an element from one side. */
static inline const double *sample_inputs(const product_sample *sample, int side, int64_t element) {
    return factors_line(sample->pair, side, sample_line(sample, side, element));
}

/* Fills `parts`. The form must not overflow. */
void sample_split(product_sample *sample, const product_form *form);

static inline const float *sample_part(const product_sample *sample, int side, int64_t element,
                                       int32_t part) {
    const int64_t slot = sample_place(sample, side, element) * MAX_PARTS + part;
    return sample->parts[side] + slot * sample->pair->k;
}

#endif
