/* A stand-in for CUPTI on a machine that forbids counters. With FAKE_CUPTI=taken, another profiler
 * has subscribed. fake_cupti_program plays the part of the driver under a short CUDA program. */
#include <cupti.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */

#pragma GCC visibility push(default)

static CUpti_CallbackFunc callback;
static CUpti_TimestampCallbackFunc now;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static unsigned char enabled[CUPTI_DRIVER_TRACE_CBID_SIZE];

typedef union record {
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
} record;

static uint8_t *buffer;
static size_t room, filled;

static void deliver(void) {
    if (buffer)
        complete(NULL, 0, buffer, room, filled);
    buffer = NULL;
    filled = 0;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function,
                           void *data) {
    const char *fault = getenv("FAKE_CUPTI");
    if (fault && strcmp(fault, "taken") == 0)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    callback = function;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    *name = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz ? "cuLaunchKernel_ptsz"
            : id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2   ? "cuMemcpyHtoD_v2"
                                                              : "cuDeviceGet";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t bytes, CUpti_Activity **next) {
    uint8_t *at = *next ? (uint8_t *)*next + sizeof(record) : records;
    *next = (CUpti_Activity *)at;
    return at < records + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

#define CALL(name, parameters, action)                                                             \
    CUptiResult name parameters {                                                                  \
        action;                                                                                    \
        return CUPTI_SUCCESS;                                                                      \
    }
/* These are not declared by cupti.h. */
#define FORBIDDEN(name)                                                                            \
    CUptiResult cupti##name(void) {                                                                \
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;                                                \
    }

/* clang-format off */
CALL(cuptiEnableCallback,
     (uint32_t on, CUpti_SubscriberHandle who, CUpti_CallbackDomain domain, CUpti_CallbackId id),
     enabled[id] |= domain == CUPTI_CB_DOMAIN_DRIVER_API)
CALL(cuptiActivityRegisterTimestampCallback, (CUpti_TimestampCallbackFunc clock), now = clock)
CALL(cuptiActivityRegisterCallbacks,
     (CUpti_BuffersCallbackRequestFunc give, CUpti_BuffersCallbackCompleteFunc take),
     request = give; complete = take)
CALL(cuptiActivityFlushAll, (uint32_t forced), if (forced) deliver())
CALL(cuptiGetResultString, (CUptiResult result, const char **text), *text = "made-up error")
CALL(cuptiGetDeviceId, (CUcontext context, uint32_t *device), *device = 0)
CALL(cuptiGetStreamIdEx, (CUcontext context, CUstream stream, uint8_t own, uint32_t *id), *id = 7)
CALL(cuptiActivityEnable, (CUpti_ActivityKind kind), (void)0)
CALL(cuptiActivityDisable, (CUpti_ActivityKind kind), (void)0)
CALL(cuptiActivityConfigureUnifiedMemoryCounter,
     (CUpti_ActivityUnifiedMemoryCounterConfig *config, uint32_t count), (void)0)
CALL(cuptiActivityGetNumDroppedRecords, (CUcontext context, uint32_t stream, size_t *dropped),
     *dropped = 0)
FORBIDDEN(ProfilerInitialize) FORBIDDEN(DeviceGetChipName) FORBIDDEN(ProfilerHostInitialize)
FORBIDDEN(ProfilerGetCounterAvailability) FORBIDDEN(ProfilerHostDeinitialize)
FORBIDDEN(ProfilerHostGetBaseMetrics) FORBIDDEN(ProfilerHostConfigAddMetrics)
FORBIDDEN(ProfilerHostGetConfigImageSize) FORBIDDEN(ProfilerHostGetConfigImage)
FORBIDDEN(ProfilerHostEvaluateToGpuValues) FORBIDDEN(RangeProfilerEnable)
FORBIDDEN(RangeProfilerDisable) FORBIDDEN(RangeProfilerGetCounterDataSize)
FORBIDDEN(RangeProfilerCounterDataImageInitialize) FORBIDDEN(RangeProfilerSetConfig)
FORBIDDEN(RangeProfilerStart) FORBIDDEN(RangeProfilerStop) FORBIDDEN(RangeProfilerDecodeData)
FORBIDDEN(RangeProfilerGetCounterDataInfo)
    /* clang-format on */

    static record *call_driver(CUpti_CallbackId id, const void *parameters, const char *symbol,
                               uint32_t correlation) {
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call = {.functionParams = parameters,
                               .functionReturnValue = &result,
                               .symbolName = symbol,
                               .context = (CUcontext)&room,
                               .correlationId = correlation};
    for (int site = CUPTI_API_ENTER; enabled[id] && site <= CUPTI_API_EXIT; site++) {
        call.callbackSite = (CUpti_ApiCallbackSite)site;
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    }
    size_t most = 0;
    if (filled + sizeof(record) > room)
        deliver();
    if (!buffer)
        request(&buffer, &room, &most);
    filled += sizeof(record);
    return (record *)(buffer + filled) - 1;
}

/* Copies 2 MiB from pageable memory, and then launches a kernel of 10 ns. */
void fake_cupti_program(const char *kernel, uint32_t launches) {
    static char host[2 << 20];
    if (!callback)
        return;
    callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
             &(CUpti_ResourceData){0});
    const cuMemcpyHtoD_v2_params copy = {4096, host, sizeof host};
    record *made = call_driver(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &copy, NULL, 1);
    uint64_t start = now();
    made->copy = (CUpti_ActivityMemcpy5){.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                         .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                         .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                                         .bytes = sizeof host,
                                         .start = start,
                                         .end = start + 10,
                                         .correlationId = 1};
    for (uint32_t i = 2; i < launches + 2; i++) {
        made = call_driver(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz, &(cuLaunchKernel_params){0},
                           kernel, i);
        start = now();
        made->kernel = (CUpti_ActivityKernel9){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               .name = kernel,
                                               .gridX = 3,
                                               .gridY = 2,
                                               .gridZ = 1,
                                               .blockX = 64,
                                               .blockY = 1,
                                               .blockZ = 1,
                                               .start = start,
                                               .end = start + 10,
                                               .correlationId = i};
    }
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
