/* Runge-Kutta steps, and the exchanges between their stages. Each stage computes one ring of ghosts
 * fewer than it reads, and the stage that computes none is followed by an exchange. */
#include "workloads/atmosphere/model.h"

#include <sys/param.h>

HR_DECLARE_KERNEL(atmosphere_stage);
HR_DECLARE_KERNEL(atmosphere_stage_cpu);
HR_DECLARE_MODULE(atmosphere_stage_cuda);

static const hr_kernel atmosphere_stage_cuda =
    HR_NATIVE_KERNEL(atmosphere_stage_cuda, "atmosphere_stage_cuda", stage_args, CUDA_THREADS, 0);

/* A CPU's launches block, so its messages move only between pieces of the interior. */
enum { INTERIOR_PIECES = 4 };

const hr_kernel *tracer_model_kernel_for(hr_device_kind kind, const field_shape *shape) {
    if (kind == HR_DEVICE_CPU)
        return &atmosphere_stage_cpu;
    const bool pairs_fit = column_start(shape, 1, 0) / 2 <= UINT32_MAX;
    return kind == HR_DEVICE_CUDA && pairs_fit ? &atmosphere_stage_cuda : &atmosphere_stage;
}

static int result_of(int stage) {
    return (stage + 1) % STAGES;
}

static outcome compute(const tracer_model *m, int stage, int64_t first, int64_t end) {
    stage_args args = {.stencils = m->data.stencils + first,
                       .in = m->data.fields[stage],
                       .base = m->data.fields[0],
                       .out = m->data.fields[result_of(stage)],
                       .shape = m->data.shape,
                       .step = m->step / (STAGES - stage),
                       .count = (int32_t)(end - first),
                       .beyond_cache = m->s->beyond_cache};
    int64_t count = (end - first) * args.shape.levels;
    if (m->kernel == &atmosphere_stage_cpu) {
        count = args.blocks = MIN(args.count, m->s->work->info.units);
    } else if (m->kernel == &atmosphere_stage_cuda) {
        args.blocks = (int32_t)howmany(end - first, CUDA_PATCH);
        count = (int64_t)args.blocks * args.shape.tracers;
    }
    return from_library(hr_launch(m->s->work->stream, m->kernel, count, &args, sizeof args));
}

static outcome compute_during(const tracer_model *m, int stage, int64_t end, hr_halo *plan) {
    const int64_t pieces = m->s->ranks > 1 && !m->s->work->on_gpu ? INTERIOR_PIECES : 1;
    for (int64_t i = 0; i < pieces && end > 0; i++) {
        if (i > 0)
            TRY_HR(hr_halo_progress(plan, NULL));
        TRY(compute(m, stage, end * i / pieces, end * (i + 1) / pieces));
    }
    return OUTCOME_OK;
}

static outcome compute_and_exchange(tracer_model *m, int stage) {
    const bool with_state = result_of(stage) != 0 && m->state_rings < m->mode.depth - 1;
    const int64_t deferred = m->mode.overlap ? m->layout.interior : 0;
    hr_halo *plan = m->plans[with_state];
    hr_stream *stream = m->s->work->stream;
    TRY(compute(m, stage, deferred, m->layout.ends[0]));
    TRY_HR(hr_halo_begin(plan, stream, tracer_model_fields(m, result_of(stage), 1 + with_state)));
    TRY(compute_during(m, stage, deferred, plan));
    m->fresh_rings = m->mode.depth;
    if (with_state)
        m->state_rings = m->mode.depth;
    return from_library(hr_halo_end(plan, stream));
}

static outcome take_stage(tracer_model *m, int stage) {
    if (m->s->parts == 1)
        return compute(m, stage, 0, m->layout.ends[0]);
    if (--m->fresh_rings == 0)
        return compute_and_exchange(m, stage);
    return compute(m, stage, 0, m->layout.ends[m->fresh_rings]);
}

outcome tracer_model_advance(tracer_model *m, int64_t steps) {
    for (int64_t i = 0; i < steps; i++, m->steps_done++) {
        for (int stage = 0; stage < STAGES; stage++)
            TRY(take_stage(m, stage));
        m->state_rings = m->fresh_rings;
    }
    return OUTCOME_OK;
}

outcome tracer_model_restart(tracer_model *m) {
    m->steps_done = 0;
    m->fresh_rings = m->state_rings = m->mode.depth;
    return from_library(hr_launch(m->s->work->stream, &atmosphere_start,
                                  column_start(&m->data.shape, 1, 0), &m->data, sizeof m->data));
}
