/* What the matrix units do to each format: found by experiment, and recorded once confirmed. */
#include "measure/entry.h"
#include "probes/numerics/confirm.h"
#include "probes/numerics/discover.h"
#include "probes/numerics/fp64.h"
#include "probes/numerics/gpu_unit.h"
#include "support/text.h"

#include <float.h>
#include <string.h>

enum { CASES = 1000000, QUICK_CASES = 40000, COMMON_DETAILS = 7 };

static const char *const titles[] = {[FORMAT_FP16] = "FP16 matrix unit, alignment bits",
                                     [FORMAT_BF16] = "BF16 matrix unit, alignment bits",
                                     [FORMAT_TF32] = "TF32 matrix unit, alignment bits",
                                     [FORMAT_E4M3] = "E4M3 matrix unit, alignment bits",
                                     [FORMAT_E5M2] = "E5M2 matrix unit, alignment bits"};

static const char *const roundings[ROUNDING_COUNT] = {[ROUND_TOWARD_ZERO] = "toward zero",
                                                      [ROUND_NEAREST_EVEN] = "to nearest even",
                                                      [ROUND_DOWN] = "down",
                                                      [ROUND_UP] = "up"};

static phrase say_products(const unit_model *model) {
    return model->product_bits ? text_format("%d-bit", model->product_bits) : (phrase){"exact"};
}

static phrase say_model(const unit_model *model) {
    static const char *const subnormals[2][2] = {{"kept", "flushed out"},
                                                 {"flushed in", "flushed"}};
    const phrase result = model->result_rounding == model->alignment_rounding
                              ? (phrase){""}
                              : text_format(", then %s", roundings[model->result_rounding]);
    return text_format("%s products, %d a block; rounds %s%s; %d-bit result; subnormals %s",
                       say_products(model).text, model->block, roundings[model->alignment_rounding],
                       result.text, model->result_bits,
                       subnormals[model->flushes_inputs][model->flushes_outputs]);
}

/* One format's examination. */
typedef struct subject {
    gpu_unit *gpu;
    const char *format;
    size_t cases;
} subject;

typedef enum quantity { ALIGNMENT_BITS, BLOCK, RESULT_BITS } quantity;

static record figure_of(const subject *what, quantity which, const char *headline) {
    static const char *const quantities[][2] = {
        [ALIGNMENT_BITS] =
            {"numerics.alignment_bits",
             "how many bits below a block's largest exponent a term may lie and still be added"},
        [BLOCK] = {"numerics.block", "products that are added with one rounding"},
        [RESULT_BITS] = {"numerics.result_bits",
                         "significant bits that a block's total is rounded to"}};
    return (record){
        .name = quantities[which][0],
        .unit = "1",
        .params = {TEXT("format", what->format)},
        .headline = headline,
        .counted.method = quantities[which][1],
        .verified =
            "every one of the random inner products, bit for bit, against a software model"};
}

static outcome record_plain(const subject *what, quantity which, double value) {
    record figure = figure_of(what, which, NULL);
    figure.value = value;
    return task_record(what->gpu->work, &figure);
}

static outcome record_headline(const subject *what, record figure, const unit_model *model,
                               const char *summary) {
    const phrase products = say_products(model);
    const field details[] = {
        TEXT("summary", summary),
        NUMBER("matches", what->cases),
        TEXT("instruction", what->gpu->instruction),
        TEXT("products", products.text),
        TEXT("result_rounding", roundings[model->result_rounding]),
        TEXT("subnormal_inputs", model->flushes_inputs ? "flushed" : "kept"),
        TEXT("subnormal_outputs", model->flushes_outputs ? "flushed" : "kept")};
    _Static_assert(COUNT_OF(details) == COMMON_DETAILS, "the others follow these");
    memcpy(figure.details, details, sizeof details);
    return task_record(what->gpu->work, &figure);
}

static outcome record_model(const subject *what, record figure, const unit_model *model) {
    field *more = figure.details + COMMON_DETAILS;
    more[0] = TEXT("alignment_rounding", roundings[model->alignment_rounding]);
    more[1] = TEXT("product_exponent", model->normalises_products ? "normalised" : "unnormalised");
    more[2] = TEXT("accumulator", model->adds_c_late ? "afterwards" : "in the block");
    if (model->exponent_floor != MODEL_NO_FLOOR)
        more[3] = NUMBER("exponent_floor", model->exponent_floor);
    figure.value = model->alignment_bits;
    TRY(record_headline(what, figure, model, say_model(model).text));
    TRY(record_plain(what, BLOCK, model->block));
    return record_plain(what, RESULT_BITS, model->result_bits);
}

/* A format that is absent, or that no model fits, does not stop the others. */
static outcome record_no_model(const subject *what, const record *figure, outcome cause) {
    if (cause == OUTCOME_UNAVAILABLE)
        return task_skip(what->gpu->work, figure, failure_message());
    return cause == OUTCOME_WRONG_ANSWER ? task_fail(what->gpu->work, figure, cause) : cause;
}

static outcome examine(const subject *what, number_format format, unit_model *model) {
    matrix_unit unit;
    TRY(gpu_unit_select(what->gpu, format, &unit));
    TRY(discover_model(&unit, model));
    const outcome confirmed = confirm_model(&unit, model, what->cases);
    if (confirmed != OUTCOME_WRONG_ANSWER)
        return confirmed;
    return FAIL(confirmed, "%s. The model: %d alignment bits; %s", failure_message(),
                model->alignment_bits, say_model(model).text);
}

static outcome measure_format(gpu_unit *gpu, number_format format, size_t cases) {
    const subject what = {gpu, format_describe(format).name, cases};
    const record figure = figure_of(&what, ALIGNMENT_BITS, titles[format]);
    unit_model model;
    const outcome result = examine(&what, format, &model);
    return result ? record_no_model(&what, &figure, result) : record_model(&what, figure, &model);
}

static outcome measure_fp64(gpu_unit *gpu, size_t cases) {
    const subject what = {gpu, "fp64", cases};
    record figure = figure_of(&what, RESULT_BITS, "FP64 matrix unit, result bits");
    outcome result = gpu_unit_select_fp64(gpu);
    if (result == OUTCOME_OK)
        result = confirm_fma_chain(gpu_unit_evaluate, gpu, cases);
    if (result != OUTCOME_OK)
        return record_no_model(&what, &figure, result);
    figure.value = DBL_MANT_DIG;
    TRY(record_headline(
        &what, figure, &(unit_model){.result_rounding = ROUND_NEAREST_EVEN},
        "IEEE fused multiply-adds, one by one in order; rounds to nearest even; subnormals kept"));
    return record_plain(&what, BLOCK, 1);
}

static outcome run_numerics(task *work, void *state) {
    (void)state;
    if (!work->on_gpu)
        return FAIL(OUTCOME_UNAVAILABLE, "it examines a GPU's matrix units");
    const size_t cases = work->quick ? QUICK_CASES : CASES;
    gpu_unit gpu;
    TRY(gpu_unit_create(work, &gpu));
    for (number_format format = 0; format < COUNT_OF(titles); format++)
        TRY(measure_format(&gpu, format, cases));
    return measure_fp64(&gpu, cases);
}

const entry numerics_probe = {
    .name = "numerics",
    .kind = ENTRY_PROBE,
    .summary = "how the matrix units round, for each format",
    .time_limit = 120,
    .record_name = "numerics.alignment_bits",
    .record_unit = "1",
    .run = run_numerics,
};
