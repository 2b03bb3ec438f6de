/* The orbital workload's run on one device. */
#ifndef APP_WORKLOADS_ORBITAL_RUN_H
#define APP_WORKLOADS_ORBITAL_RUN_H

#include "measure/task.h"
#include "support/output_file.h"
#include "workloads/orbital/evaluator.h"
#include "workloads/orbital/request.h"
#include "workloads/orbital/verify.h"

typedef struct orbital_run {
    task *work;
    const orbital_request *request;
    orbital_grid grid;
    const char *shrunk; /* why the grid is smaller than the request's, or NULL */
    orbital_evaluator evaluator;
    orbital_samples samples;
    float *values; /* on the device; like all the run's memory, the task's */

    float *pinned;
    hr_stream *copies;
    hr_event *handover;

    output_file cube;
} orbital_run;

/* Each times the work, verifies it and writes its record. */
outcome orbital_measure_on_device(orbital_run *self);
outcome orbital_measure_to_host(orbital_run *self);

/* Writes the device's values to the open cube file, and commits it. */
outcome orbital_save_cube(orbital_run *self);

#endif
