/* A GPU kernel's energy, from its time and counts: a sum of terms, each a coefficient times an
 * amount, within what the power cap allows. `headroom probe energy` fits the coefficients. */
#ifndef APP_PROFILE_ENERGY_MODEL_H
#define APP_PROFILE_ENERGY_MODEL_H

#include "counts.h"
#include "results/saved.h"

typedef enum energy_cause {
    ENERGY_BASE,       /* the time that it takes */
    ENERGY_ARITHMETIC, /* floating-point and special instructions */
    ENERGY_MATRIX,     /* the matrix units */
    ENERGY_CONTROL,    /* integer and all other instructions */
    ENERGY_CACHES,     /* shared memory, L1 and L2 */
    ENERGY_DRAM,
    ENERGY_CAUSES
} energy_cause;

/* Their keys in the results: "base", "arithmetic". */
extern const char *const energy_cause_keys[ENERGY_CAUSES];

typedef enum energy_term {
    TERM_BASE,
    TERM_ACTIVE,
    TERM_FP64,
    TERM_FP32,
    TERM_FP16,
    TERM_SPECIAL,
    TERM_INTEGER,
    TERM_OTHER,
    TERM_MATRIX_FP64, /* these six are in the order of matrix_format */
    TERM_MATRIX_TF32,
    TERM_MATRIX_BF16,
    TERM_MATRIX_FP16,
    TERM_MATRIX_FP8,
    TERM_MATRIX_INT8,
    TERM_SHARED,
    TERM_L1,
    TERM_L2,
    TERM_DRAM_READ,
    TERM_DRAM_WRITE,
    ENERGY_TERMS
} energy_term;

typedef struct energy_term_facts {
    const char *name, *unit; /* of its energy.term record */
    energy_cause cause;
    count_kind count; /* its amount, or what that is worked out from */
} energy_term_facts;

extern const energy_term_facts energy_terms[ENERGY_TERMS];

typedef struct energy_model {
    double coefficients[ENERGY_TERMS]; /* NaN where not measured */
    double power_cap;                  /* W; 0 if unknown */
    double error;                      /* its energy.model_error; NaN if unknown */
} energy_model;

/* From one device's saved figures. False if they hold no model. */
bool energy_model_load(figure_list figures, energy_model *model);

typedef struct energy_estimate {
    double joules, by_cause[ENERGY_CAUSES];
    bool capped; /* the sum was cut down to the power cap */
} energy_estimate;

/* `counts` and `seconds` are of the same work: one launch, or all. The seconds are those of an
 * ordinary run, not a counted one. False if the work has a term that was not measured. */
bool energy_predict(const energy_model *model, const kernel_counts *counts, double seconds,
                    energy_estimate *estimate);

/* What each coefficient multiplies. A counter that the chip lacks counts as 0. */
void energy_amounts(const kernel_counts *counts, double seconds, double amounts[ENERGY_TERMS]);

#endif
