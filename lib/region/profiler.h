/* How libheadroom reaches the library that `headroom profile` preloads.
 *
 * The two may be of different releases, since a program keeps the libheadroom that it was linked
 * with. So nothing here may ever change. A release that needs more exports hr_trace_regions_v2
 * beside this one. */
#ifndef LIB_REGION_PROFILER_H
#define LIB_REGION_PROFILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names need not end in a zero, and are not kept. */
typedef struct hr_region_calls_v1 {
    void (*begin)(const char *name, size_t length);
    void (*end)(const char *name, size_t length);
    void (*work)(double bytes, double operations, int32_t arithmetic);

    /* Begins a region that the caller times. `ordinal` is a GPU's, or -1. If this gives true, the
     * region's end calls `ended`, with a ticket for `timed`, or with NULL if no time is wanted. */
    bool (*begin_timed)(const char *name, size_t length, int32_t ordinal,
                        void (*ended)(void *timer, void *ticket), void *timer);

    /* Takes a ticket back, on any thread. `failure` is NULL, or a clause that says why there are no
     * seconds. */
    void (*timed)(void *ticket, double seconds, const char *failure);
} hr_region_calls_v1;

#define HR_REGION_SYMBOL "hr_trace_regions_v1"

/* NULL if no profiler listens. */
__attribute__((visibility("default"))) const hr_region_calls_v1 *hr_trace_regions_v1(void);

#endif
