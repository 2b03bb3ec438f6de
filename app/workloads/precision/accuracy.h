/* What a form does to the matrices: whether they fit its range, and how far its product strays. */
#ifndef APP_WORKLOADS_PRECISION_ACCURACY_H
#define APP_WORKLOADS_PRECISION_ACCURACY_H

#include "workloads/precision/sample.h"

typedef struct accuracy {
    double error;         /* relative, in the Frobenius norm */
    double largest_error; /* of one element, over the largest exact element */
    int64_t inputs_lost;  /* that are not zero, and round to it */
    int64_t results_lost; /* likewise, among the elements judged */
} accuracy;

/* OUTCOME_UNAVAILABLE, with a reason that starts "overflow", if the inputs do not fit. */
outcome accuracy_check_inputs(const factors *pair, const product_form *form);

/* Whether any sum of the form's products could leave the range of its result. */
bool accuracy_may_overflow(const factors *pair, const product_form *form);

/* Sets the reason for a result that is not finite, and gives OUTCOME_UNAVAILABLE. */
outcome accuracy_overflowed(const product_form *form);

/* Judges the sample's results. OUTCOME_UNAVAILABLE if they have no finite relative error. */
outcome accuracy_of(const product_sample *sample, const product_form *form, accuracy *found);

#endif
