#include "workloads/precision/resident.h"

#include "workloads/precision/precision_kernels.h"

/* cuBLAS's code and workspace, and the sample. */
enum { RESERVE_BYTES = 256 << 20 };

static int64_t padded(int64_t size) {
    return (size + CUBLAS_MULTIPLE - 1) / CUBLAS_MULTIPLE * CUBLAS_MULTIPLE;
}

static uint64_t bytes_of(int64_t doubles) {
    return (uint64_t)doubles * sizeof(double);
}

/* No form's parts take more room than the doubles that they come from. */
outcome resident_check_room(task *work, const factors *pair) {
    const double m = (double)padded(pair->side[SIDE_A].lines), k = (double)padded(pair->k);
    const double n = (double)padded(pair->side[SIDE_B].lines);
    const double needed = sizeof(double) * (2 * (m + n) * k + m * n) + RESERVE_BYTES;
    uint64_t available = 0;
    TRY(task_free_bytes(work, HR_MEMORY_DEVICE, &available));
    if (needed > (double)available)
        return FAIL(OUTCOME_BAD_INPUT,
                    "the matrices and their product need %s, but %s has %s free; --device cpu "
                    "predicts the errors",
                    text_bytes((uint64_t)fmin(needed, 0x1p63)).text, work->info.name,
                    text_bytes(available).text);
    return OUTCOME_OK;
}

static outcome upload(resident *on, int side) {
    const factors *pair = on->sample->pair;
    const chosen_lines *chosen = &on->sample->side[side];
    const int64_t lines = pair->side[side].lines, count = on->lines[side] * on->k;
    TRY(task_alloc(on->work, HR_MEMORY_DEVICE, bytes_of(count), &on->source[side]));
    TRY(task_alloc(on->work, HR_MEMORY_DEVICE, bytes_of(count), &on->parts[side]));
    TRY(task_alloc(on->work, HR_MEMORY_DEVICE, bytes_of(chosen->count), &on->chosen[side]));
    TRY(task_copy(on->work, on->chosen[side], chosen->lines, bytes_of(chosen->count)));
    void *staged = on->parts[side];
    TRY(task_copy(on->work, staged, pair->side[side].values, bytes_of(lines * pair->k)));
    const pad_args args = {staged, on->source[side], lines, pair->k, on->k};
    return from_library(hr_launch(on->work->stream, &precision_pad, count, &args, sizeof args));
}

outcome resident_create(task *work, product_sample *sample, resident *made) {
    const factors *pair = sample->pair;
    const int64_t m = padded(pair->side[SIDE_A].lines), n = padded(pair->side[SIDE_B].lines);
    *made = (resident){.work = work, .sample = sample, .lines = {m, n}, .k = padded(pair->k)};
    TRY(upload(made, SIDE_A));
    TRY(upload(made, SIDE_B));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes_of(1), &made->largest));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes_of(sample->count), &made->gathered));
    return task_alloc(work, HR_MEMORY_DEVICE, bytes_of(m * n), &made->product);
}

static outcome convert_side(const resident *on, const product_form *form, int side) {
    static const hr_kernel *const kernels[] = {
        [FORMAT_FP32] = &precision_to_fp32,  [FORMAT_TF32] = &precision_to_tf32,
        [FORMAT_BF16] = &precision_to_bf16,  [FORMAT_FP16] = &precision_to_fp16,
        [FORMAT_E4M3] = &precision_to_e4m3,  [FORMAT_E5M2] = &precision_to_e5m2,
        [ENCODING_INT8] = &precision_to_int8};
    hr_stream *stream = on->work->stream;
    const convert_args args = {on->source[side], on->parts[side], form->scaled ? on->largest : NULL,
                               on->lines[side] * on->k, form->parts};
    if (form->scaled)
        TRY_HR(hr_reduce(stream, &precision_largest, args.count, &args, sizeof args, on->largest,
                         sizeof(double)));
    return from_library(hr_launch(stream, kernels[form->types[side]], args.count / VALUES_AN_INDEX,
                                  &args, sizeof args));
}

outcome resident_convert(const resident *on, const product_form *form) {
    for (int side = 0; side < SIDES && !form_is(form, ENCODING_FP64); side++)
        TRY(convert_side(on, form, side));
    return OUTCOME_OK;
}

const void *resident_part(const resident *on, const product_form *form, int side, int32_t part) {
    if (form_is(form, ENCODING_FP64))
        return on->source[side];
    const int64_t bytes = on->lines[side] * on->k * encoding_describe(form->types[side]).bytes;
    return on->parts[side] + part * bytes;
}

outcome resident_spoil(const resident *on, const product_form *form) {
    return from_library(hr_fill(on->work->stream, on->product,
                                form_is(form, ENCODING_INT8) ? UNWRITTEN_INTEGER : UNWRITTEN_FLOAT,
                                bytes_of(on->lines[SIDE_A] * on->lines[SIDE_B])));
}

outcome resident_fetch(const resident *on, const product_form *form, int64_t *spoilt) {
    const product_sample *sample = on->sample;
    const result_args args = {.product = on->product,
                              .inputs = form->types[SIDE_A],
                              .rows = on->chosen[SIDE_A],
                              .columns = on->chosen[SIDE_B],
                              .column_count = sample->side[SIDE_B].count,
                              .stride = on->lines[SIDE_B],
                              .gathered = on->gathered};
    TRY_HR(hr_launch(on->work->stream, &precision_gather, sample->count, &args, sizeof args));
    TRY(task_copy(on->work, sample->results, on->gathered, bytes_of(sample->count)));
    return task_reduce(on->work, &precision_count_spoilt, on->lines[SIDE_A] * on->lines[SIDE_B],
                       &args, sizeof args, spoilt, sizeof *spoilt);
}
