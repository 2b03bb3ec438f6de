/* A GPU's matrix unit for one format. */
#ifndef APP_PROBES_NUMERICS_GPU_UNIT_H
#define APP_PROBES_NUMERICS_GPU_UNIT_H

#include "measure/task.h"
#include "probes/numerics/unit.h"

typedef struct gpu_unit {
    task *work;
    const char *instruction; /* "mma.m16n8k16" */
    const hr_kernel *kernel;
    size_t value_bytes;
    void *a, *b, *c, *d; /* the task frees them */
} gpu_unit;

outcome gpu_unit_create(task *work, gpu_unit *gpu);

/* Each chooses the instruction that gpu_unit_evaluate uses from then on. OUTCOME_UNAVAILABLE, and
 * why, if there is none. */
outcome gpu_unit_select(gpu_unit *gpu, number_format format, matrix_unit *unit);
outcome gpu_unit_select_fp64(gpu_unit *gpu);

unit_function gpu_unit_evaluate;

#endif
