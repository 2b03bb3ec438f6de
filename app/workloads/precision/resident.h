/* The matrices in a device's memory, padded with zeros to the sizes that cuBLAS takes. */
#ifndef APP_WORKLOADS_PRECISION_RESIDENT_H
#define APP_WORKLOADS_PRECISION_RESIDENT_H

#include "workloads/precision/sample.h"

/* The task owns the memory. */
typedef struct resident {
    task *work;
    product_sample *sample;
    int64_t lines[SIDES], k; /* padded */
    double *source[SIDES];
    char *parts[SIDES];
    double *largest;
    void *product;
    int64_t *chosen[SIDES];
    double *gathered;
} resident;

/* OUTCOME_BAD_INPUT if the device lacks the memory. */
outcome resident_check_room(task *work, const factors *pair);

outcome resident_create(task *work, product_sample *sample, resident *made);

/* Queues the scaling, splitting and rounding of both matrices. */
outcome resident_convert(const resident *on, const product_form *form);

/* One converted matrix. */
const void *resident_part(const resident *on, const product_form *form, int side, int32_t part);

/* Queues the marking of the product as unwritten. */
outcome resident_spoil(const resident *on, const product_form *form);

/* Fills the sample's results, and counts the whole product's elements that are unwritten or not
 * finite. */
outcome resident_fetch(const resident *on, const product_form *form, int64_t *spoilt);

#endif
