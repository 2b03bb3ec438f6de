/* What the matrix units do to each format: found by experiment, and recorded once confirmed. */
#include "measure/entry.h"
#include "probes/numerics/confirm.h"
#include "probes/numerics/discover.h"
#include "probes/numerics/gpu_unit.h"
#include "support/text.h"

enum { CASES = 1000000, QUICK_CASES = 40000 };

static const char *const titles[] = {[FORMAT_FP16] = "FP16 matrix unit, bits kept",
                                     [FORMAT_BF16] = "BF16 matrix unit, bits kept",
                                     [FORMAT_TF32] = "TF32 matrix unit, bits kept",
                                     [FORMAT_E4M3] = "E4M3 matrix unit, bits kept",
                                     [FORMAT_E5M2] = "E5M2 matrix unit, bits kept"};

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

static outcome record_headline(const gpu_unit *gpu, const unit_model *model, record figure) {
    const phrase products = say_products(model), summary = say_model(model);
    const field details[] = {
        TEXT("summary", summary.text),
        TEXT("instruction", gpu->instruction),
        TEXT("products", products.text),
        TEXT("product_exponent", model->normalises_products ? "normalised" : "unnormalised"),
        TEXT("accumulator", model->adds_c_late ? "added afterwards" : "aligned with the products"),
        TEXT("alignment_rounding", roundings[model->alignment_rounding]),
        TEXT("result_rounding", roundings[model->result_rounding]),
        TEXT("subnormal_inputs", model->flushes_inputs ? "flushed" : "kept"),
        TEXT("subnormal_outputs", model->flushes_outputs ? "flushed" : "kept"),
        model->exponent_floor == MODEL_NO_FLOOR ? (field){0}
                                                : NUMBER("exponent_floor", model->exponent_floor)};
    for (size_t i = 0; i < COUNT_OF(details); i++)
        figure.details[i] = details[i];
    figure.value = model->alignment_bits;
    figure.counted.method = "how many bits below a block's largest exponent a term may lie and "
                            "still be added, seen by cancelling the large terms";
    return task_record(gpu->work, &figure);
}

static outcome record_plain(task *work, record figure, const char *name, double value,
                            const char *method) {
    figure.name = name;
    figure.headline = NULL;
    figure.value = value;
    figure.counted.method = method;
    return task_record(work, &figure);
}

static outcome record_model(const gpu_unit *gpu, const unit_model *model, size_t cases,
                            record figure) {
    const phrase verified = text_format(
        "a model with these parameters matches %zu of %zu random inner products, bit for bit",
        cases, cases);
    figure.verified = verified.text;
    TRY(record_headline(gpu, model, figure));
    TRY(record_plain(gpu->work, figure, "numerics.block", model->block,
                     "products that are added at once, so that their order does not matter"));
    TRY(record_plain(gpu->work, figure, "numerics.result_bits", model->result_bits,
                     "significant bits that a block's total is rounded to"));
    return record_plain(gpu->work, figure, "numerics.matches", (double)cases,
                        "random inner products, of one to four instructions, that were compared");
}

static outcome examine(gpu_unit *gpu, number_format format, size_t cases, unit_model *model) {
    TRY(gpu_unit_select(gpu, format));
    TRY(discover_model(&gpu->unit, model));
    const outcome confirmed = confirm_model(&gpu->unit, model, cases);
    if (confirmed != OUTCOME_WRONG_ANSWER)
        return confirmed;
    return FAIL(confirmed, "%s. The model: %d bits kept; %s", failure_message(),
                model->alignment_bits, say_model(model).text);
}

static outcome measure_format(gpu_unit *gpu, number_format format) {
    const size_t cases = gpu->work->quick ? QUICK_CASES : CASES;
    const record figure = {.name = "numerics.alignment_bits",
                           .unit = "1",
                           .params = {TEXT("format", format_describe(format).name)},
                           .headline = titles[format]};
    unit_model model;
    const outcome result = examine(gpu, format, cases, &model);
    if (result == OUTCOME_UNAVAILABLE)
        return task_skip(gpu->work, &figure, failure_message());
    if (result == OUTCOME_WRONG_ANSWER)
        return task_fail(gpu->work, &figure, result);
    return result ? result : record_model(gpu, &model, cases, figure);
}

static outcome run_numerics(task *work, void *state) {
    (void)state;
    if (!work->on_gpu)
        return FAIL(OUTCOME_UNAVAILABLE, "it examines a GPU's matrix units");
    gpu_unit gpu;
    TRY(gpu_unit_create(work, &gpu));
    for (number_format format = 0; format < COUNT_OF(titles); format++)
        TRY(measure_format(&gpu, format));
    return OUTCOME_OK;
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
