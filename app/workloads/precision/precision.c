/* One matrix product in every format, with its error beside its speed. docs/precision.md describes
 * it. */
#include "measure/entry.h"
#include "workloads/precision/predict.h"
#include "workloads/precision/records.h"

#include <stdlib.h>

static const double default_tolerance = 1e-5;

/* Multiplications spent on the exact product. The model is far slower than that, and is run for
 * every form and card. --quick takes a sixteenth. */
static const double measured_terms = 0x1p28, predicted_terms = 0x1p24;

enum { GPU_SIZE = 4096, CPU_LINES = 64, CPU_K = 1024 };

typedef struct request {
    factors given; /* without values for the built-in pair, whose size depends on the device */
    double tolerance;
} request;

typedef struct precision_run {
    task *work;
    const request *asked;
    factors built_in;
    product_sample sample;
} precision_run;

static const option_spec precision_options[] = {
    {"a", "FILE.npy", "the left matrix, m by k, of float64, float32 or float16"},
    {"b", "FILE.npy", "the right matrix, k by n"},
    {"tolerance", "E", "the relative error to allow, in the Frobenius norm (default: 1e-5)"},
    {0},
};

static outcome prepare(const options *given, void **state) {
    const char *a = options_text(given, "a"), *b = options_text(given, "b");
    request *asked = *state = calloc(1, sizeof *asked);
    if (!asked)
        return OUT_OF_MEMORY();
    asked->tolerance = default_tolerance;
    TRY(options_positive(given, "tolerance", &asked->tolerance));
    if (!a != !b)
        return FAIL(OUTCOME_BAD_INPUT, "--%s needs --%s too; give neither for the built-in pair",
                    a ? "a" : "b", a ? "b" : "a");
    return a ? factors_read(a, b, &asked->given) : OUTCOME_OK;
}

static void release(void *state) {
    request *asked = state;
    if (asked)
        factors_destroy(&asked->given);
    free(asked);
}

static outcome take_sample(precision_run *self, bool measuring) {
    const int64_t shrink = self->work->quick ? 2 : 1;
    const factors *pair = &self->asked->given;
    if (!pair->side[SIDE_A].values) {
        TRY(factors_make((measuring ? GPU_SIZE : CPU_LINES) / shrink,
                         measuring ? GPU_SIZE / shrink : CPU_K, &self->built_in));
        pair = &self->built_in;
    }
    if (measuring)
        TRY(resident_check_room(self->work, pair));
    const double terms =
        (measuring ? measured_terms : predicted_terms) / (self->work->quick ? 16 : 1);
    return sample_create(self->work, pair, terms, &self->sample);
}

static ledger open_ledger(const precision_run *self, const char *predicted_for) {
    return (ledger){.work = self->work,
                    .sample = &self->sample,
                    .tolerance = self->asked->tolerance,
                    .predicted_for = predicted_for};
}

static outcome predict_form(precision_run *self, published_card card, const product_form *form) {
    TRY(task_check_stop(self->work));
    TRY(predict_check_card(card, form));
    TRY(accuracy_check_inputs(self->sample.pair, form));
    sample_split(&self->sample, form);
    predict_results(&self->sample, card, form);
    return OUTCOME_OK;
}

static outcome predict_all(precision_run *self) {
    TRY(take_sample(self, false));
    for (published_card card = 0; card < CARD_COUNT; card++) {
        ledger book = open_ledger(self, published_card_name(card));
        for (const product_form *form = product_forms; form < product_forms + FORM_COUNT; form++)
            TRY(ledger_add(&book, form, predict_form(self, card, form), NULL));
        TRY(ledger_record_choice(&book));
    }
    return OUTCOME_OK;
}

static outcome measure_form(const resident *on, const product_form *form, form_speed *speed) {
    TRY(form_check_gpu(on->work, form));
    TRY(accuracy_check_inputs(on->sample->pair, form));
    return form_measure(on, form, speed);
}

static outcome measure_all(precision_run *self) {
    resident on;
    form_speed speed = {0};
    ledger book = open_ledger(self, NULL);
    TRY(take_sample(self, true));
    TRY(resident_create(self->work, &self->sample, &on));
    for (const product_form *form = product_forms; form < product_forms + FORM_COUNT; form++)
        TRY(ledger_add(&book, form, measure_form(&on, form, &speed), &speed));
    return ledger_record_choice(&book);
}

static outcome compare(precision_run *self) {
    const record speeds = {
        .name = "precision.rate", .unit = "FLOP/s", .headline = "Matrix products"};
    if (self->work->on_gpu && cublas_load() == OUTCOME_OK)
        return measure_all(self);
    if (self->work->on_gpu)
        TRY(task_skip(self->work, &speeds, failure_message()));
    return predict_all(self);
}

static outcome run_precision(task *work, void *state) {
    precision_run self = {.work = work, .asked = state};
    const outcome result = compare(&self);
    sample_destroy(&self.sample);
    factors_destroy(&self.built_in);
    return result;
}

const entry precision_workload = {
    .name = "precision",
    .kind = ENTRY_WORKLOAD,
    .summary = "a matrix product in each format: its error beside its speed",
    .help = "Multiplies two matrices in every format from FP64 to INT8, and in split forms\n"
            "such as three TF32 products, and names the fastest within the tolerance. Without\n"
            "a GPU it predicts the errors on V100, A100 and H100. Without files it takes random\n"
            "normal matrices.",
    .options = precision_options,
    .runs_on_debug = true,
    .time_limit = 120,
    .record_name = "precision.error",
    .record_unit = "1",
    .prepare = prepare,
    .release = release,
    .run = run_precision,
};
