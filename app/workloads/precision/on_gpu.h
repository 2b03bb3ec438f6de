/* Times one form with cuBLAS. */
#ifndef APP_WORKLOADS_PRECISION_ON_GPU_H
#define APP_WORKLOADS_PRECISION_ON_GPU_H

#include "workloads/precision/resident.h"

typedef struct form_speed {
    timing products;
    double seconds_with_conversion;
} form_speed;

/* OUTCOME_UNAVAILABLE, with the reason, if the card lacks the form's format. */
outcome form_check_gpu(const task *work, const product_form *form);

/* Leaves verified results in the sample. OUTCOME_UNAVAILABLE if they overflow, or if cuBLAS lacks
 * the product. */
outcome form_measure(const resident *on, const product_form *form, form_speed *speed);

#endif
