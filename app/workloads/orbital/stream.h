/* A field on its way through the host in slabs. Ranks take the slabs in turn. */
#ifndef APP_WORKLOADS_ORBITAL_STREAM_H
#define APP_WORKLOADS_ORBITAL_STREAM_H

#include "workloads/orbital/crew.h"
#include "workloads/orbital/inspection.h"
#include "workloads/orbital/run.h"
#include "workloads/orbital/slice.h"

typedef struct field_stream {
    const orbital_run *run;
    int32_t rank; /* among the run's ranks */
    slab_plan plan;
    orbital_crew crew;
    inspection seen;
    slice picture;
    bool saving; /* in this pass */
    output_file files[SAVE_FORMATS];
    phrase saved; /* the files' names */

    /* Of the last pass, over all ranks. */
    double seconds, integral, largest_error;
    bool any_gpu;
} field_stream;

/* The rate, and each device's share. `measured` is NULL after a single pass. */
outcome stream_record_rates(const field_stream *self, const timing *measured);

/* The integral and the slice. */
outcome stream_record_values(const field_stream *self);

#endif
