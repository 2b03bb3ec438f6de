/* What a card would give, from the model of its matrix units. */
#ifndef APP_WORKLOADS_PRECISION_PREDICT_H
#define APP_WORKLOADS_PRECISION_PREDICT_H

#include "numerics/model.h"
#include "workloads/precision/sample.h"

/* OUTCOME_UNAVAILABLE, with the reason, if the card lacks the form's format. */
outcome predict_check_card(published_card card, const product_form *form);

/* Fills the sample's results from its parts, which are those of `form`. */
void predict_results(product_sample *sample, published_card card, const product_form *form);

#endif
