#include "probes/numerics/gpu_unit.h"

#include "probes/numerics/inner_products.h"
#include "support/text.h"

#include <string.h>

HR_DECLARE_MODULE(inner_products_gpu);

#define KERNEL(entry, threads)                                                                     \
    HR_NATIVE_KERNEL(inner_products_gpu, entry, inner_products_args, threads, 0)

/* A format takes the first of its instructions that the card has code for. */
static const struct {
    number_format format;
    const char *name;
    hr_kernel kernel;
} instructions[] = {
    {FORMAT_FP16, "mma.m16n8k16", KERNEL("mma_fp16", MMA_THREADS)},
    {FORMAT_BF16, "mma.m16n8k16", KERNEL("mma_bf16", MMA_THREADS)},
    {FORMAT_TF32, "mma.m16n8k8", KERNEL("mma_tf32", MMA_THREADS)},
    {FORMAT_E4M3, "wgmma.m64n8k32", KERNEL("wgmma_e4m3", WGMMA_THREADS)},
    {FORMAT_E5M2, "wgmma.m64n8k32", KERNEL("wgmma_e5m2", WGMMA_THREADS)},
    {FORMAT_E4M3, "mma.m16n8k32", KERNEL("mma_e4m3", MMA_THREADS)},
    {FORMAT_E5M2, "mma.m16n8k32", KERNEL("mma_e5m2", MMA_THREADS)},
};

static outcome evaluate(void *state, const batch *cases, float *d) {
    const gpu_unit *gpu = state;
    hr_stream *stream = gpu->work->stream;
    const uint64_t bytes = cases->count * sizeof(float);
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
    const uint64_t bytes = UNIT_MAX_BATCH * sizeof(float);
    *gpu = (gpu_unit){.work = work};
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes * UNIT_MAX_K, &gpu->a));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes * UNIT_MAX_K, &gpu->b));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes, &gpu->c));
    return task_alloc(work, HR_MEMORY_DEVICE, bytes, &gpu->d);
}

/* The architecture only words the reason: whether a kernel loads has already decided. */
static outcome explain_absence(const char *architecture, number_format format) {
    if (format_describe(format).bytes > 1)
        return from_library(HR_ERROR_UNAVAILABLE);
    if (strverscmp(architecture, "sm_89") < 0)
        return FAIL(OUTCOME_UNAVAILABLE, "this card (%s) has no FP8 matrix instruction",
                    architecture);
    return FAIL(OUTCOME_UNAVAILABLE, "not built: FP8 needs %s%s in HEADROOM_CUDA_ARCHITECTURES",
                architecture + strlen("sm_"), strcmp(architecture, "sm_90") == 0 ? "a" : "");
}

outcome gpu_unit_select(gpu_unit *gpu, number_format format) {
    const size_t depth = INSTRUCTION_BYTES / (size_t)format_describe(format).bytes;
    gpu->unit = (matrix_unit){format, depth, evaluate, gpu};
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        if (instructions[i].format != format)
            continue;
        gpu->instruction = instructions[i].name;
        gpu->kernel = &instructions[i].kernel;
        const hr_status status = hr_kernel_load(gpu->work->device, gpu->kernel);
        if (status != HR_ERROR_UNAVAILABLE)
            return from_library(status);
    }
    return explain_absence(gpu->work->info.architecture, format);
}
