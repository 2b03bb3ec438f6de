/* A stage on the CPU, limited by memory. Each thread sweeps its own run of cells, one tracer at a
 * time, in whole vectors of levels. The cells follow a Hilbert curve, so most neighbours' columns
 * are in L1 or L2, but they are first touched in an order that no hardware prefetcher follows. So
 * the sweep fetches `in` far enough ahead to cover nearby neighbours, and the rare far ones by
 * name. */
#include "probes/common/vector.h"

#include "workloads/atmosphere/stage.h"

#include <stdlib.h>
static int IN_AHEAD_BYTES=192<<10, BASE_AHEAD_BYTES=3072, FAR_AHEAD=2, FARON=1, NT=1;
__attribute__((constructor)) static void knobs(void){ if(getenv("K1"))IN_AHEAD_BYTES=atoi(getenv("K1")); if(getenv("K2"))BASE_AHEAD_BYTES=atoi(getenv("K2")); if(getenv("K3"))FAR_AHEAD=atoi(getenv("K3")); if(getenv("K4"))FARON=atoi(getenv("K4"));if(getenv("K5"))NT=atoi(getenv("K5"));}
enum { LANES = VECTOR_BYTES / 8, LINE = 8 };

typedef double loose_vector __attribute__((vector_size(VECTOR_BYTES), aligned(8)));

HR_FUNCTION vector_f64 load(const double *from) {
    return *(const loose_vector *)from;
}

HR_FUNCTION vector_f64 fused(double factor, vector_f64 b, vector_f64 c) {
#if defined(__x86_64__) && defined(__FMA__)
    return INTRINSIC(fmadd_pd)(INTRINSIC(set1_pd)(factor), b, c);
#else
    for (int lane = 0; lane < LANES; lane++)
        c[lane] = fma(factor, b[lane], c[lane]);
    return c;
#endif
}

/* Puts `value` in one lane, if there is such a lane. */
HR_FUNCTION vector_f64 with_lane(vector_f64 all, int64_t lane, double value) {
    vector_u64 lanes = {0};
    for (int i = 0; i < LANES; i++)
        lanes[i] = (uint64_t)i;
    const vector_u64 chosen = (vector_u64)(lanes == (uint64_t)lane);
    return (vector_f64)(((vector_u64)all & ~chosen) | (chosen & bits_of_double(value)));
}

/* Reads one value beyond each end of the column, and then replaces it. */
HR_FUNCTION vector_f64 rising(const field_shape *shape, const double *column, int64_t k) {
    vector_f64 below = load(column + k - 1), above = load(column + k + 1);
    if (k == 0)
        below = with_lane(below, 0, column[shape->levels - 1]);
    if (k + LANES >= shape->levels)
        above = with_lane(above, shape->levels - 1 - k, column[0]);
    return vertical_weight(shape) * (below - above);
}

HR_FUNCTION void fetch(const double *near, int64_t bytes_ahead) {
    __builtin_prefetch((const char *)near + bytes_ahead, 0, 2);
}

HR_FUNCTION void fetch_far_neighbours(const stage_args *a, const stencil *soon, int64_t tracer) {
    const int64_t pitch = a->shape.pitch;
    for (int side = 0; side < SIDES; side++) {
        const int32_t cell = soon->neighbours[side];
        if (labs(cell - soon->cell) * pitch * (int64_t)sizeof(double) <= IN_AHEAD_BYTES)
            continue;
        for (int64_t k = 0; k < pitch; k += LINE)
            fetch(a->in + column_start(&a->shape, tracer, cell) + k, 0);
    }
}

HR_FUNCTION void update_column(const stage_args *a, stencil own, int64_t tracer, bool streaming) {
    const int64_t at = column_start(&a->shape, tracer, own.cell);
    const double *column = a->in + at, *base = a->base + at, *beside[SIDES];
    HR_UNROLL
    for (int side = 0; side < SIDES; side++)
        beside[side] = a->in + column_start(&a->shape, tracer, own.neighbours[side]);
    for (int64_t k = 0; k < a->shape.pitch; k += LANES) {
        if (k % LINE == 0) {
            fetch(column + k, IN_AHEAD_BYTES);
            fetch(base + k, BASE_AHEAD_BYTES);
        }
        const vector_f64 middle = load(column + k);
        vector_f64 tendency = rising(&a->shape, column, k);
        HR_UNROLL
        for (int side = 0; side < SIDES; side++)
            tendency = fused(own.weights[side], middle + load(beside[side] + k), tendency);
        vector_store((vector_f64 *)(a->out + at + k), fused(a->step, tendency, load(base + k)),
                     streaming);
    }
}

HR_FUNCTION void sweep(const stage_args *a, int64_t first, int64_t end, bool streaming) {
    for (int64_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        for (int64_t i = first; i < end; i++) {
            if (FARON && i + FAR_AHEAD < end)
                fetch_far_neighbours(a, &a->stencils[i + FAR_AHEAD], tracer);
            update_column(a, a->stencils[i], tracer, streaming);
        }
    }
}

/* A stage that overwrites its base has already read those lines, and gains nothing by streaming. */
HR_BLOCK_KERNEL(atmosphere_stage_cpu, stage_args, a, block, 1) {
    const int64_t first = a->count * block / a->blocks, end = a->count * (block + 1) / a->blocks;
    if (a->beyond_cache && NT && (NT == 2 || a->out != a->base))
        sweep(a, first, end, true);
    else
        sweep(a, first, end, false);
    vector_stores_finish();
}
