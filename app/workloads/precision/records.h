/* The records of one card's forms, and the choice among them. */
#ifndef APP_WORKLOADS_PRECISION_RECORDS_H
#define APP_WORKLOADS_PRECISION_RECORDS_H

#include "workloads/precision/accuracy.h"
#include "workloads/precision/on_gpu.h"

typedef struct leader {
    const char *form; /* NULL while there is none */
    double seconds;
} leader;

typedef struct ledger {
    task *work;
    const product_sample *sample;
    double tolerance;
    const char *predicted_for; /* a card's name; NULL for what is measured */

    /* Of the forms so far that are within the tolerance. */
    size_t count;
    phrase names;
    leader fastest, fastest_with_conversion;
} ledger;

/* Judges and records the sample's results; `speed` is NULL for a prediction. If `so_far` is not
 * OUTCOME_OK there are no results, and failure_message() is recorded as the reason. */
outcome ledger_add(ledger *book, const product_form *form, outcome so_far, const form_speed *speed);

outcome ledger_record_choice(const ledger *book);

#endif
