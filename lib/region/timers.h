/* The pairs of events that time regions on a stream. Nothing here waits for the stream. */
#ifndef LIB_REGION_TIMERS_H
#define LIB_REGION_TIMERS_H

#include "device/backend.h"
#include "region/profiler.h"

/* NULL without a profiler. */
__attribute__((visibility("hidden"))) extern const hr_region_calls_v1 *hr_region_profiler;

void hr_timers_begin(hr_stream *stream, const char *name, size_t length);

/* Tells the profiler of the regions that the stream has finished. */
void hr_timers_collect(hr_stream *stream);

/* Before the stream is freed. */
void hr_timers_destroy(hr_stream *stream);

#endif
