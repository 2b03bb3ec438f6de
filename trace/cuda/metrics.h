/* The counters behind each count, as a schedule of passes for one chip. This part needs no GPU. */
#ifndef TRACE_CUDA_METRICS_H
#define TRACE_CUDA_METRICS_H

#include "counts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_METRICS = 32 };

/* Whether one pass can read it. */
bool metrics_reads_in_place(count_kind kind);

typedef struct metric_set {
    struct CUpti_Profiler_Host_Object *host;
    const char *names[MAX_METRICS];
    size_t count;
    uint8_t *schedule;
    size_t schedule_bytes;
} metric_set;

/* `chip` is as CUPTI names it: "GH100". `available` is its image of the counters that the device
 * offers, or NULL for all. `in_place` takes only what one pass can read. metrics_release is due
 * either way. */
bool metrics_choose(const char *chip, const uint8_t *available, bool in_place, metric_set *set);
void metrics_release(metric_set *set);

/* `values` are in the order of the set's names. */
kernel_counts metrics_to_counts(const metric_set *set, const double *values);

#endif
