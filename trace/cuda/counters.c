#include "cuda/counters.h"

#include "cuda/library.h"
#include "cuda/metrics.h"

#include <stdlib.h>

const char *counters_failure(void) {
    return cupti_failure();
}

bool counts_amend(kernel_counts *all, const kernel_counts *in_place) {
    /* A kernel that polls a barrier does not run quite the same instructions twice. */
    const double ratio = in_place->of[COUNT_INSTRUCTIONS] / all->of[COUNT_INSTRUCTIONS];
    if (!(ratio > 0.95 && ratio < 1.05))
        return false;
    for (count_kind kind = 0; kind < COUNT_KINDS; kind++)
        if (metrics_reads_in_place(kind))
            all->of[kind] = in_place->of[kind];
    return true;
}

#ifdef HAVE_RANGE_PROFILER

struct counters {
    CUcontext context;
    metric_set all, in_place;
    /* Kept from the first reading on: making one takes 0.2 s, and empties the caches. */
    CUpti_RangeProfiler_Object *profiler;
    metric_set *metrics;
    uint8_t *data;
    size_t data_bytes;
};

static bool choose_for_device(counters *reader) {
    static const char what[] = "reach the GPU's counters";
    uint32_t device = 0;
    CUpti_Profiler_Initialize_Params start = {.structSize =
                                                  CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
    if (!cupti_ok(cupti.ProfilerInitialize(&start), what) ||
        !cupti_ok(cupti.GetDeviceId(reader->context, &device), what))
        return false;
    CUpti_Device_GetChipName_Params chip = {
        .structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE, .deviceIndex = device};
    CUpti_Profiler_GetCounterAvailability_Params offer = {
        .structSize = CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE,
        .ctx = reader->context};
    if (!cupti_ok(cupti.DeviceGetChipName(&chip), what) ||
        !cupti_ok(cupti.ProfilerGetCounterAvailability(&offer), what))
        return false;
    offer.pCounterAvailabilityImage = malloc(offer.counterAvailabilityImageSize);
    if (!offer.pCounterAvailabilityImage)
        return cupti_fail("out of memory");
    const bool chosen =
        cupti_ok(cupti.ProfilerGetCounterAvailability(&offer), what) &&
        metrics_choose(chip.pChipName, offer.pCounterAvailabilityImage, false, &reader->all) &&
        metrics_choose(chip.pChipName, offer.pCounterAvailabilityImage, true, &reader->in_place);
    free(offer.pCounterAvailabilityImage);
    return chosen;
}

counters *counters_open(void) {
    if (!cupti_open_counting())
        return NULL;
    counters *reader = calloc(1, sizeof *reader);
    if (!reader) {
        cupti_fail("out of memory");
        return NULL;
    }
    driver.CtxGetCurrent(&reader->context);
    if (choose_for_device(reader))
        return reader;
    counters_close(reader);
    return NULL;
}

void counters_rest(counters *reader) {
    CUpti_RangeProfiler_Disable_Params end = {.structSize =
                                                  CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                              .pRangeProfilerObject = reader->profiler};
    if (reader->profiler)
        cupti.RangeProfilerDisable(&end);
    reader->profiler = NULL;
}

void counters_close(counters *reader) {
    if (!reader)
        return;
    counters_rest(reader);
    metrics_release(&reader->all);
    metrics_release(&reader->in_place);
    free(reader->data);
    free(reader);
}

static bool take_hold(counters *reader) {
    CUpti_RangeProfiler_Enable_Params start = {
        .structSize = CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE, .ctx = reader->context};
    if (reader->profiler)
        return true;
    if (!cupti_ok(cupti.RangeProfilerEnable(&start), "take hold of the counters"))
        return false;
    reader->profiler = start.pRangeProfilerObject;
    return true;
}

static bool clear_data(counters *reader) {
    static const char what[] = "make room for the counts";
    CUpti_RangeProfiler_GetCounterDataSize_Params size = {
        .structSize = CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = reader->profiler,
        .pMetricNames = reader->metrics->names,
        .numMetrics = reader->metrics->count,
        .maxNumOfRanges = MAX_COUNTED_KERNELS + 1,
        .maxNumRangeTreeNodes = MAX_COUNTED_KERNELS + 1};
    /* Asking for the size also prepares the profiler, so it is due each time. */
    if (!cupti_ok(cupti.RangeProfilerGetCounterDataSize(&size), what))
        return false;
    free(reader->data);
    reader->data_bytes = size.counterDataSize;
    reader->data = calloc(1, reader->data_bytes);
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear = {
        .structSize = CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = reader->profiler,
        .counterDataSize = reader->data_bytes,
        .pCounterData = reader->data};
    return reader->data ? cupti_ok(cupti.RangeProfilerCounterDataImageInitialize(&clear), what)
                        : cupti_fail("out of memory");
}

static bool start(const counters *reader) {
    CUpti_RangeProfiler_SetConfig_Params config = {
        .structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
        .pRangeProfilerObject = reader->profiler,
        .configSize = reader->metrics->schedule_bytes,
        .pConfig = reader->metrics->schedule,
        .counterDataImageSize = reader->data_bytes,
        .pCounterDataImage = reader->data,
        .range = CUPTI_AutoRange,
        .replayMode = CUPTI_KernelReplay,
        .maxRangesPerPass = MAX_COUNTED_KERNELS + 1,
        .numNestingLevels = 1,
        .minNestingLevel = 1,
        .targetNestingLevel = 1};
    CUpti_RangeProfiler_Start_Params go = {.structSize =
                                               CUpti_RangeProfiler_Start_Params_STRUCT_SIZE,
                                           .pRangeProfilerObject = reader->profiler};
    return cupti_ok(cupti.RangeProfilerSetConfig(&config), "set the counters up") &&
           cupti_ok(cupti.RangeProfilerStart(&go), "start the counters");
}

static bool begin(counters *reader, metric_set *metrics) {
    /* Given another schedule, a profiler keeps its old passes and no longer restores memory. */
    if (reader->metrics != metrics)
        counters_rest(reader);
    reader->metrics = metrics;
    if (take_hold(reader) && clear_data(reader) && start(reader))
        return true;
    counters_rest(reader);
    return false;
}

bool counters_begin(counters *reader) {
    return begin(reader, &reader->all);
}

bool counters_begin_in_place(counters *reader) {
    return begin(reader, &reader->in_place);
}

static bool stop(const counters *reader, size_t *kernels) {
    static const char what[] = "read the counters";
    CUpti_RangeProfiler_Stop_Params halt = {.structSize =
                                                CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE,
                                            .pRangeProfilerObject = reader->profiler};
    CUpti_RangeProfiler_DecodeData_Params decode = {
        .structSize = CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE,
        .pRangeProfilerObject = reader->profiler};
    CUpti_RangeProfiler_GetCounterDataInfo_Params info = {
        .structSize = CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE,
        .pCounterDataImage = reader->data,
        .counterDataImageSize = reader->data_bytes};
    if (!cupti_ok(cupti.RangeProfilerStop(&halt), what) ||
        !cupti_ok(cupti.RangeProfilerDecodeData(&decode), what) ||
        !cupti_ok(cupti.RangeProfilerGetCounterDataInfo(&info), what))
        return false;
    *kernels = info.numTotalRanges;
    if (*kernels > MAX_COUNTED_KERNELS)
        return cupti_fail("more than %d kernels were launched at once", MAX_COUNTED_KERNELS);
    return *kernels > 0 || cupti_fail("CUPTI counted no kernel");
}

static bool add_kernel(counters *reader, size_t index, double *sums) {
    double values[MAX_METRICS];
    CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluate = {
        .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
        .pHostObject = reader->metrics->host,
        .pCounterDataImage = reader->data,
        .counterDataImageSize = reader->data_bytes,
        .rangeIndex = index,
        .ppMetricNames = reader->metrics->names,
        .numMetrics = reader->metrics->count,
        .pMetricValues = values};
    if (!cupti_ok(cupti.ProfilerHostEvaluateToGpuValues(&evaluate), "work out the counts"))
        return false;
    for (size_t i = 0; i < reader->metrics->count; i++)
        sums[i] += values[i];
    return true;
}

bool counters_end(counters *reader, kernel_counts *sum) {
    double sums[MAX_METRICS] = {0};
    size_t kernels = 0;
    bool read = stop(reader, &kernels);
    for (size_t i = 0; read && i < kernels; i++)
        read = add_kernel(reader, i, sums);
    if (read)
        *sum = metrics_to_counts(reader->metrics, sums);
    else
        counters_rest(reader);
    return read;
}

#else

counters *counters_open(void) {
    cupti_fail("they need CUDA 12.6, and this Headroom was built with an older one");
    return NULL;
}

void counters_rest(counters *reader) {
    (void)reader;
}

void counters_close(counters *reader) {
    (void)reader;
}

bool counters_begin(counters *reader) {
    return reader != NULL;
}

bool counters_begin_in_place(counters *reader) {
    return reader != NULL;
}

bool counters_end(counters *reader, kernel_counts *sum) {
    return reader && sum;
}

#endif
