#include "profile/energy_model.h"

#include <math.h>
#include <string.h>

const char *const energy_cause_keys[ENERGY_CAUSES] = {"base",    "arithmetic", "matrix",
                                                      "control", "caches",     "dram"};

const energy_term_facts energy_terms[ENERGY_TERMS] = {
    [TERM_BASE] = {"base", "W", ENERGY_BASE, COUNT_SECONDS},
    [TERM_ACTIVE] = {"active", "W", ENERGY_BASE, COUNT_ACTIVE_CYCLES},
    [TERM_FP64] = {"fp64", "J/instr", ENERGY_ARITHMETIC, COUNT_FP64_INSTRUCTIONS},
    [TERM_FP32] = {"fp32", "J/instr", ENERGY_ARITHMETIC, COUNT_FP32_INSTRUCTIONS},
    [TERM_FP16] = {"fp16", "J/instr", ENERGY_ARITHMETIC, COUNT_FP16_INSTRUCTIONS},
    [TERM_SPECIAL] = {"special", "J/instr", ENERGY_ARITHMETIC, COUNT_SPECIAL_INSTRUCTIONS},
    [TERM_INTEGER] = {"integer", "J/instr", ENERGY_CONTROL, COUNT_INTEGER_INSTRUCTIONS},
    [TERM_OTHER] = {"other", "J/instr", ENERGY_CONTROL, COUNT_INSTRUCTIONS},
    [TERM_MATRIX_FP64] = {"matrix_fp64", "J/FLOP", ENERGY_MATRIX, COUNT_MATRIX_FP64},
    [TERM_MATRIX_TF32] = {"matrix_tf32", "J/FLOP", ENERGY_MATRIX, COUNT_MATRIX_TF32},
    [TERM_MATRIX_BF16] = {"matrix_bf16", "J/FLOP", ENERGY_MATRIX, COUNT_MATRIX_BF16},
    [TERM_MATRIX_FP16] = {"matrix_fp16", "J/FLOP", ENERGY_MATRIX, COUNT_MATRIX_FP16},
    [TERM_MATRIX_FP8] = {"matrix_fp8", "J/FLOP", ENERGY_MATRIX, COUNT_MATRIX_FP8},
    [TERM_MATRIX_INT8] = {"matrix_int8", "J/OP", ENERGY_MATRIX, COUNT_MATRIX_INT8},
    [TERM_SHARED] = {"shared", "J/B", ENERGY_CACHES, COUNT_SHARED_BYTES},
    [TERM_L1] = {"l1", "J/B", ENERGY_CACHES, COUNT_L1_BYTES},
    [TERM_L2] = {"l2", "J/B", ENERGY_CACHES, COUNT_L2_BYTES},
    [TERM_DRAM_READ] = {"dram_read", "J/B", ENERGY_DRAM, COUNT_DRAM_READ_BYTES},
    [TERM_DRAM_WRITE] = {"dram_write", "J/B", ENERGY_DRAM, COUNT_DRAM_WRITE_BYTES},
};

static void take_term(const figure *saved, energy_model *model) {
    const char *name = fields_text(saved->params, "name");
    for (int term = 0; name && term < ENERGY_TERMS; term++)
        if (strcmp(name, energy_terms[term].name) == 0 && saved->value >= 0)
            model->coefficients[term] = saved->value;
}

bool energy_model_load(figure_list figures, energy_model *model) {
    *model = (energy_model){.error = NAN};
    for (int term = 0; term < ENERGY_TERMS; term++)
        model->coefficients[term] = NAN;
    for (size_t i = 0; i < figures.count; i++) {
        const figure *saved = figures.items[i];
        if (saved->status != FIGURE_OK || saved->replaced)
            continue;
        if (strcmp(saved->name, "energy.term") == 0)
            take_term(saved, model);
        else if (strcmp(saved->name, "energy.power_cap") == 0)
            model->power_cap = saved->value;
        else if (strcmp(saved->name, "energy.model_error") == 0)
            model->error = saved->value;
    }
    return !isnan(model->coefficients[TERM_BASE]);
}

void energy_amounts(const kernel_counts *counts, double seconds, double amounts[ENERGY_TERMS]) {
    const double *of = counts->of;
    for (int term = 0; term < ENERGY_TERMS; term++)
        amounts[term] = fmax(of[energy_terms[term].count], 0);
    const double active = of[COUNT_SECONDS] * of[COUNT_ACTIVE_CYCLES] / of[COUNT_CYCLES];
    amounts[TERM_BASE] = seconds;
    amounts[TERM_ACTIVE] = fmin(fmax(active, 0), seconds);
    for (int term = TERM_FP64; term < TERM_OTHER; term++)
        amounts[TERM_OTHER] = fmax(amounts[TERM_OTHER] - amounts[term], 0);
}

/* At the cap the card lowers its clock and voltage until the work costs no more than is allowed. */
static void hold_to_cap(energy_estimate *estimate, double allowed) {
    const double share = allowed / estimate->joules;
    for (int cause = 0; cause < ENERGY_CAUSES; cause++)
        estimate->by_cause[cause] *= share;
    estimate->joules = allowed;
    estimate->capped = true;
}

bool energy_predict(const energy_model *model, const kernel_counts *counts, double seconds,
                    energy_estimate *estimate) {
    double amounts[ENERGY_TERMS];
    energy_amounts(counts, seconds, amounts);
    *estimate = (energy_estimate){0};
    for (int term = 0; term < ENERGY_TERMS; term++) {
        const double joules = amounts[term] > 0 ? amounts[term] * model->coefficients[term] : 0;
        estimate->by_cause[energy_terms[term].cause] += joules;
        estimate->joules += joules;
    }
    if (model->power_cap > 0 && estimate->joules > model->power_cap * seconds)
        hold_to_cap(estimate, model->power_cap * seconds);
    return isfinite(estimate->joules);
}
