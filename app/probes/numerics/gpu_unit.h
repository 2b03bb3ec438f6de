/* A GPU's matrix unit for one format. */
#ifndef APP_PROBES_NUMERICS_GPU_UNIT_H
#define APP_PROBES_NUMERICS_GPU_UNIT_H

#include "measure/task.h"
#include "probes/numerics/unit.h"

typedef struct gpu_unit {
    matrix_unit unit;
    const char *instruction; /* "mma.m16n8k16" */
    task *work;
    const hr_kernel *kernel;
    float *a, *b, *c, *d; /* the task frees them */
} gpu_unit;

outcome gpu_unit_create(task *work, gpu_unit *gpu);

/* Points `gpu->unit` at a format. OUTCOME_UNAVAILABLE, and why, if there is no instruction for it.
 */
outcome gpu_unit_select(gpu_unit *gpu, number_format format);

#endif
