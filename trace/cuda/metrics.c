#include "cuda/metrics.h"

#include "cuda/library.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define THREADS(class) "smsp__sass_thread_inst_executed_" class "_pred_on.sum"
#define MATRIX(format) "sm__ops_path_tensor_src_" format ".sum"

/* The bytes that the kernel sent to L2, which are not passed on. */
enum { L2_WRITTEN = COUNT_KINDS };

/* A count is the weighted sum of those of its metrics that the chip has. Half-precision
 * instructions work on pairs. The weights are those of Nsight Compute's roofline. */
static const struct term {
    int count;
    double weight;
    const char *metric;
    const char *unless; /* a metric that already holds this one */
} terms[] = {
    {COUNT_SECONDS, 1e-9, "gpu__time_duration.sum", NULL},
    {COUNT_CYCLES, 1, "sm__cycles_elapsed.avg", NULL},
    {COUNT_ACTIVE_CYCLES, 1, "sm__cycles_active.avg", NULL},
    {COUNT_FP64, 1, THREADS("ops_dadd_dmul_dfma"), NULL},
    {COUNT_FP64, 1, THREADS("op_dfma"), NULL},
    {COUNT_FP32, 1, THREADS("ops_fadd_fmul_ffma"), NULL},
    {COUNT_FP32, 1, THREADS("op_ffma"), NULL},
    {COUNT_FP16, 2, THREADS("ops_hadd_hmul_hfma"), NULL},
    {COUNT_FP16, 2, THREADS("op_hfma"), NULL},
    {COUNT_MATRIX_FP64, 1, MATRIX("fp64"), NULL},
    {COUNT_MATRIX_TF32, 1, MATRIX("tf32_dst_fp32"), NULL},
    {COUNT_MATRIX_BF16, 1, MATRIX("bf16_dst_fp32"), NULL},
    {COUNT_MATRIX_FP16, 1, MATRIX("fp16"), NULL},
    {COUNT_MATRIX_FP16, 1, MATRIX("fp16_dst_fp16"), MATRIX("fp16")},
    {COUNT_MATRIX_FP16, 1, MATRIX("fp16_dst_fp32"), MATRIX("fp16")},
    {COUNT_MATRIX_FP8, 1, MATRIX("fp8"), NULL},
    {COUNT_MATRIX_INT8, 1, MATRIX("int8"), NULL},
    {COUNT_INSTRUCTIONS, 1, "smsp__thread_inst_executed_pred_on.sum", NULL},
    {COUNT_FP64_INSTRUCTIONS, 1, THREADS("ops_dadd_dmul_dfma"), NULL},
    {COUNT_FP32_INSTRUCTIONS, 1, THREADS("ops_fadd_fmul_ffma"), NULL},
    {COUNT_FP16_INSTRUCTIONS, 1, THREADS("ops_hadd_hmul_hfma"), NULL},
    {COUNT_INTEGER_INSTRUCTIONS, 1, THREADS("op_integer"), NULL},
    {COUNT_SPECIAL_INSTRUCTIONS, 1, "smsp__thread_inst_executed_pipe_xu_pred_on.sum", NULL},
    {COUNT_DRAM_READ_BYTES, 1, "dram__bytes_read.sum", NULL},
    {COUNT_DRAM_WRITE_BYTES, 1, "dram__bytes_write.sum", NULL},
    {COUNT_L2_BYTES, 1, "lts__t_bytes.sum", NULL},
    {COUNT_L1_BYTES, 1, "l1tex__t_bytes.sum", NULL},
    {COUNT_SHARED_BYTES, 1, "smsp__sass_data_bytes_mem_shared.sum", NULL},
    {L2_WRITTEN, 32, "lts__t_sectors_srcunit_tex.sum", NULL},
    {L2_WRITTEN, -32, "lts__t_sectors_srcunit_tex_op_read.sum", NULL},
};

enum { TERM_COUNT = sizeof terms / sizeof *terms };
_Static_assert(TERM_COUNT <= (int)MAX_METRICS, "a set has room for every term");

/* The set's count if it lacks the metric. */
static size_t index_of(const metric_set *set, const char *metric) {
    size_t i = 0;
    while (i < set->count && strcmp(set->names[i], metric) != 0)
        i++;
    return i;
}

bool metrics_reads_in_place(count_kind kind) {
    return kind == COUNT_SECONDS || kind == COUNT_CYCLES || kind == COUNT_ACTIVE_CYCLES ||
           kind == COUNT_INSTRUCTIONS || kind == COUNT_DRAM_READ_BYTES ||
           kind == COUNT_DRAM_WRITE_BYTES || kind == COUNT_L2_BYTES || kind == COUNT_L1_BYTES;
}

static double sum_of(const metric_set *set, const double *values, int count) {
    double sum = 0;
    bool found = false;
    for (const struct term *t = terms; t < terms + TERM_COUNT; t++) {
        const size_t at = t->count == count ? index_of(set, t->metric) : set->count;
        sum += at < set->count ? t->weight * values[at] : 0;
        found |= at < set->count;
    }
    return found ? sum : NAN;
}

kernel_counts metrics_to_counts(const metric_set *set, const double *values) {
    kernel_counts counts;
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts.of[kind] = sum_of(set, values, kind);
    /* Restoring memory for a replay fills L2 with dirty lines, which the kernel then pushes out. */
    const double written = sum_of(set, values, L2_WRITTEN);
    if (written < counts.of[COUNT_DRAM_WRITE_BYTES])
        counts.of[COUNT_DRAM_WRITE_BYTES] = written > 0 ? written : 0;
    return counts;
}

#ifdef HAVE_RANGE_PROFILER

static bool is_listed(const CUpti_Profiler_Host_GetBaseMetrics_Params *list, const char *metric) {
    const size_t length = strcspn(metric, ".");
    for (size_t i = 0; i < list->numMetrics; i++)
        if (strncmp(list->ppMetricNames[i], metric, length) == 0 && !list->ppMetricNames[i][length])
            return true;
    return false;
}

/* Asking for a metric that the chip lacks spoils the schedule for those that follow. */
static bool list_metrics(metric_set *set, bool in_place) {
    CUpti_Profiler_Host_GetBaseMetrics_Params list = {
        .structSize = CUpti_Profiler_Host_GetBaseMetrics_Params_STRUCT_SIZE,
        .pHostObject = set->host,
        .metricType = CUPTI_METRIC_TYPE_COUNTER};
    if (!cupti_ok(cupti.ProfilerHostGetBaseMetrics(&list), "list the chip's counters"))
        return false;
    for (const struct term *t = terms; t < terms + TERM_COUNT; t++)
        if ((!in_place || metrics_reads_in_place((count_kind)t->count)) &&
            index_of(set, t->metric) == set->count && is_listed(&list, t->metric) &&
            !(t->unless && is_listed(&list, t->unless)))
            set->names[set->count++] = t->metric;
    return true;
}

static bool make_schedule(metric_set *set) {
    static const char what[] = "schedule the counters";
    CUpti_Profiler_Host_ConfigAddMetrics_Params add = {
        .structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
        .pHostObject = set->host,
        .ppMetricNames = set->names,
        .numMetrics = set->count};
    CUpti_Profiler_Host_GetConfigImageSize_Params size = {
        .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE,
        .pHostObject = set->host};
    if (!cupti_ok(cupti.ProfilerHostConfigAddMetrics(&add), what) ||
        !cupti_ok(cupti.ProfilerHostGetConfigImageSize(&size), what))
        return false;
    set->schedule_bytes = size.configImageSize;
    set->schedule = malloc(set->schedule_bytes);
    CUpti_Profiler_Host_GetConfigImage_Params image = {
        .structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
        .pHostObject = set->host,
        .configImageSize = set->schedule_bytes,
        .pConfigImage = set->schedule};
    return set->schedule ? cupti_ok(cupti.ProfilerHostGetConfigImage(&image), what)
                         : cupti_fail("out of memory");
}

bool metrics_choose(const char *chip, const uint8_t *available, bool in_place, metric_set *set) {
    *set = (metric_set){0};
    CUpti_Profiler_Host_Initialize_Params start = {
        .structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
        .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip,
        .pCounterAvailabilityImage = available};
    if (!cupti_ok(cupti.ProfilerHostInitialize(&start), "describe the chip's counters"))
        return false;
    set->host = start.pHostObject;
    return list_metrics(set, in_place) && make_schedule(set);
}

void metrics_release(metric_set *set) {
    CUpti_Profiler_Host_Deinitialize_Params end = {
        .structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE,
        .pHostObject = set->host};
    if (set->host)
        cupti.ProfilerHostDeinitialize(&end);
    free(set->schedule);
    *set = (metric_set){0};
}

#endif
