/* CUPTI and the driver, opened at run time. A CUPTI that the program has loaded already, as PyTorch
 * does, is the one that is used. */
#ifndef TRACE_CUDA_LIBRARY_H
#define TRACE_CUDA_LIBRARY_H

#include <cupti.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <stdbool.h>

/* clang-format off */
#define EACH_TRACING_CALL(X) \
    X(GetResultString) X(GetDeviceId) X(GetStreamIdEx) X(GetCallbackName) X(Subscribe) \
    X(EnableCallback) X(ActivityRegisterTimestampCallback) X(ActivityRegisterCallbacks) \
    X(ActivityEnable) X(ActivityConfigureUnifiedMemoryCounter) X(ActivityGetNextRecord) \
    X(ActivityGetNumDroppedRecords) X(ActivityFlushAll) X(ActivityDisable)

#define EACH_DRIVER_CALL(X) \
    X(DriverGetVersion) X(DeviceGetAttribute) X(DeviceGetName) X(DeviceGetPCIBusId) \
    X(DeviceGetUuid_v2) X(DeviceTotalMem_v2) X(FuncGetAttribute) X(KernelGetAttribute) \
    X(CtxGetCurrent) X(CtxSynchronize)

/* The range profiler came with CUDA 12.6. */
#if __has_include(<cupti_range_profiler.h>)
#define HAVE_RANGE_PROFILER
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#define EACH_COUNTING_CALL(X) \
    X(ProfilerInitialize) X(DeviceGetChipName) X(ProfilerGetCounterAvailability) \
    X(ProfilerHostInitialize) X(ProfilerHostDeinitialize) X(ProfilerHostGetBaseMetrics) \
    X(ProfilerHostConfigAddMetrics) X(ProfilerHostGetConfigImageSize) \
    X(ProfilerHostGetConfigImage) X(ProfilerHostEvaluateToGpuValues) X(RangeProfilerEnable) \
    X(RangeProfilerDisable) X(RangeProfilerGetCounterDataSize) \
    X(RangeProfilerCounterDataImageInitialize) X(RangeProfilerSetConfig) X(RangeProfilerStart) \
    X(RangeProfilerStop) X(RangeProfilerDecodeData) X(RangeProfilerGetCounterDataInfo) 
#else
#define EACH_COUNTING_CALL(X)
#endif
/* clang-format on */

#define CUPTI_MEMBER(name) __typeof__(cupti##name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define DRIVER_MEMBER(name) __typeof__(cu##name) *name;   /* NOLINT(bugprone-macro-parentheses) */

extern struct cupti_calls {
    EACH_TRACING_CALL(CUPTI_MEMBER)
    EACH_COUNTING_CALL(CUPTI_MEMBER)
} cupti;

extern struct driver_calls { EACH_DRIVER_CALL(DRIVER_MEMBER) } driver;

/* These two fill the tables, as far as tracing or counting needs them. */
bool cupti_open_tracing(void);
bool cupti_open_counting(void);

/* Whether `result` is success. If not, cupti_failure says why `what` failed. */
bool cupti_ok(CUptiResult result, const char *what);

/* Sets this thread's failure, and gives false. */
bool cupti_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *cupti_failure(void);

#endif
