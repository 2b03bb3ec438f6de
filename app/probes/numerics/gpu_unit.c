#include "probes/numerics/gpu_unit.h"

#include "probes/numerics/inner_products.h"
#include "support/text.h"

#include <string.h>

HR_DECLARE_MODULE(inner_products_gpu);

#define KERNEL(entry, threads)                                                                     \
    HR_NATIVE_KERNEL(inner_products_gpu, entry, inner_products_args, threads, 0)

typedef struct instruction {
    const char *format, *name;
    hr_kernel kernel;
} instruction;

/* A format takes the first of its instructions that the card has code for. */
static const instruction instructions[] = {
    {"fp16", "mma.m16n8k16", KERNEL("mma_fp16", MMA_THREADS)},
    {"bf16", "mma.m16n8k16", KERNEL("mma_bf16", MMA_THREADS)},
    {"tf32", "mma.m16n8k8", KERNEL("mma_tf32", MMA_THREADS)},
    {"e4m3", "wgmma.m64n8k32", KERNEL("wgmma_e4m3", WGMMA_THREADS)},
    {"e4m3", "mma.m16n8k32", KERNEL("mma_e4m3", MMA_THREADS)},
    {"e5m2", "wgmma.m64n8k32", KERNEL("wgmma_e5m2", WGMMA_THREADS)},
    {"e5m2", "mma.m16n8k32", KERNEL("mma_e5m2", MMA_THREADS)},
    {"fp64", "mma.m16n8k16", KERNEL("mma_fp64_wide", MMA_THREADS)},
    {"fp64", "mma.m8n8k4", KERNEL("mma_fp64", MMA_THREADS)},
};

outcome gpu_unit_evaluate(void *state, const batch *cases, void *d) {
    const gpu_unit *gpu = state;
    hr_stream *stream = gpu->work->stream;
    const uint64_t bytes = cases->count * gpu->value_bytes;
    const inner_products_args args = {
        gpu->a, gpu->b, gpu->c, gpu->d, (int32_t)cases->count, (int32_t)cases->k};
    TRY(task_check_stop(gpu->work));
    TRY_HR(hr_copy(stream, gpu->a, cases->a, bytes * cases->k));
    TRY_HR(hr_copy(stream, gpu->b, cases->b, bytes * cases->k));
    TRY_HR(hr_copy(stream, gpu->c, cases->c, bytes));
    /* An answer that the kernel did not write must not pass for one. */
    TRY_HR(hr_fill(stream, gpu->d, 0x55, bytes));
    TRY_HR(hr_launch(stream, gpu->kernel, (args.count + TILE_CASES - 1) / TILE_CASES, &args,
                     sizeof args));
    return task_copy(gpu->work, d, gpu->d, bytes);
}

outcome gpu_unit_create(task *work, gpu_unit *gpu) {
    const uint64_t bytes = UNIT_MAX_BATCH * sizeof(double);
    *gpu = (gpu_unit){.work = work};
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes * UNIT_MAX_K, &gpu->a));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes * UNIT_MAX_K, &gpu->b));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes, &gpu->c));
    return task_alloc(work, HR_MEMORY_DEVICE, bytes, &gpu->d);
}

static outcome load(gpu_unit *gpu, const char *format, size_t value_bytes) {
    hr_status status = HR_ERROR_UNAVAILABLE;
    gpu->value_bytes = value_bytes;
    for (size_t i = 0; i < COUNT_OF(instructions) && status == HR_ERROR_UNAVAILABLE; i++)
        if (strcmp(instructions[i].format, format) == 0) {
            gpu->instruction = instructions[i].name;
            gpu->kernel = &instructions[i].kernel;
            status = hr_kernel_load(gpu->work->device, gpu->kernel);
        }
    return from_library(status);
}

/* The architecture only words the reason: that no kernel loads has already decided. */
static outcome explain_no_fp8(const char *architecture) {
    if (strverscmp(architecture, "sm_89") < 0)
        return FAIL(OUTCOME_UNAVAILABLE, "this card (%s) has no FP8 matrix instruction",
                    architecture);
    return FAIL(OUTCOME_UNAVAILABLE, "not built: FP8 needs %s%s in HEADROOM_CUDA_ARCHITECTURES",
                architecture + strlen("sm_"), strcmp(architecture, "sm_90") == 0 ? "a" : "");
}

outcome gpu_unit_select(gpu_unit *gpu, number_format format, matrix_unit *unit) {
    const format_traits traits = format_describe(format);
    *unit = (matrix_unit){format, INSTRUCTION_BYTES / (size_t)traits.bytes, gpu_unit_evaluate, gpu};
    const outcome loaded = load(gpu, traits.name, sizeof(float));
    return loaded == OUTCOME_UNAVAILABLE && traits.bytes == 1
               ? explain_no_fp8(gpu->work->info.architecture)
               : loaded;
}

outcome gpu_unit_select_fp64(gpu_unit *gpu) {
    return load(gpu, "fp64", sizeof(double));
}
