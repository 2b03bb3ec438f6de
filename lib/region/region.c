/* Hands regions to the profiler, if the process has one. */
#define HR_REGION_BODY_
#include "region/timers.h"

#include <dlfcn.h>
#include <headroom/region.h>
#include <string.h>

bool hr_profiling_;
const hr_region_calls_v1 *hr_region_profiler;

/* Early, so that the program's own constructors may have regions when the library is static. */
static __attribute__((constructor(101))) void find_profiler(void) {
    const hr_region_calls_v1 *(*calls)(void);
    void *address = dlsym(RTLD_DEFAULT, HR_REGION_SYMBOL);
    if (!address) {
        dlerror();
        return;
    }
    memcpy(&calls, &address, sizeof address);
    hr_region_profiler = calls();
    hr_profiling_ = hr_region_profiler != NULL;
}

void hr_region_begin_(const char *name, size_t length) {
    if (hr_region_profiler)
        hr_region_profiler->begin(name, length);
}

/* The cpu device does its work as it is given, so its streams keep the host's time. */
void hr_region_begin_on_(hr_stream *stream, const char *name, size_t length) {
    if (hr_region_profiler && stream && stream->device->backend->event_peek)
        hr_timers_begin(stream, name, length);
    else
        hr_region_begin_(name, length);
}

void hr_region_work_(double bytes, double operations, hr_arithmetic arithmetic) {
    if (hr_region_profiler)
        hr_region_profiler->work(bytes, operations, (int32_t)arithmetic);
}

void hr_region_end_(const char *name, size_t length) {
    if (hr_region_profiler)
        hr_region_profiler->end(name, length);
}
