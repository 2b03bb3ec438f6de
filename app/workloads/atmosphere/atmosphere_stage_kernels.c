/* The portable stage, and the tuned ones' reference: an index is one level of one cell. */
#include "workloads/atmosphere/stage.h"

#include <headroom/kernel.h>

HR_KERNEL(atmosphere_stage, stage_args, a, i) {
    const int32_t levels = a->shape.levels, k = (int32_t)(i % levels);
    const int32_t below = (k > 0 ? k : levels) - 1, above = k + 1 < levels ? k + 1 : 0;
    const stencil own = a->stencils[i / levels];
    for (int32_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        const int64_t at = column_start(&a->shape, tracer, own.cell);
        double beside[SIDES];
        for (int side = 0; side < SIDES; side++)
            beside[side] = a->in[column_start(&a->shape, tracer, own.neighbours[side]) + k];
        a->out[at + k] = stage_value(a, own.weights, a->base[at + k], a->in[at + k],
                                     a->in[at + below], a->in[at + above], beside);
    }
}
