/* A stage on an NVIDIA GPU, limited by memory. A block takes one tracer of a patch of consecutive
 * cells, which the Hilbert curve makes compact: L1 serves the neighbours within the patch, and L2
 * those around it, whose blocks run at about the same time. A thread keeps its cell's stencil in
 * registers and takes pairs of levels.
 *
 * Few of a thread's loads are new to the caches, too few to keep memory busy. So on Hopper a cell
 * first has whole columns brought into L2: its own, in the stages that read two fields, and in the
 * first stage, which has half as much in flight, one far ahead. */
#include "workloads/atmosphere/stage.h"

enum { AHEAD_BYTES = 3 << 20, STENCILS_AHEAD = 4096 };
enum { BLOCKS_A_UNIT = 4 };

#define INLINE static __device__ __forceinline__

/* One tracer of the three fields. Counting its pairs in 32 bits saves a register a neighbour. */
typedef struct tracer_fields {
    const double2 *in, *base;
    double2 *out;
} tracer_fields;

INLINE void fetch_to_l2(const void *from, uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#endif
}

INLINE void fetch_ahead(const stage_args &a, int64_t at) {
    const int64_t ahead = at + (a.base == a.in ? AHEAD_BYTES : 0) / sizeof(double);
    if (ahead + a.shape.pitch > column_start(&a.shape, a.shape.tracers, 0))
        return;
    fetch_to_l2(a.in + ahead, a.shape.pitch * sizeof(double));
    if (a.base != a.in)
        fetch_to_l2(a.base + ahead, a.shape.pitch * sizeof(double));
}

/* Past L1, which is better spent on neighbours. */
INLINE double2 load_once(const double2 *from) {
    double2 pair;
    asm("ld.global.L1::no_allocate.v2.f64 {%0, %1}, [%2];"
        : "=d"(pair.x), "=d"(pair.y)
        : "l"(from));
    return pair;
}

INLINE void update_pair(const stage_args &a, const tracer_fields &q, const stencil &own,
                        uint32_t pair) {
    const uint32_t levels = a.shape.levels, pairs = a.shape.pitch / 2, k = 2 * pair;
    const uint32_t at = own.cell * pairs + pair;
    const double2 middle = __ldg(q.in + at), base = load_once(q.base + at);
    double lower[SIDES], upper[SIDES];
#pragma unroll
    for (int side = 0; side < SIDES; side++) {
        const double2 beside = __ldg(q.in + (own.neighbours[side] * pairs + pair));
        lower[side] = beside.x;
        upper[side] = beside.y;
    }
    const double *column = (const double *)(q.in + own.cell * pairs);
    const double below = __ldg(column + ((k > 0 ? k : levels) - 1));
    const double above = __ldg(column + (k + 2 < levels ? k + 2 : 0));
    const double next = k + 1 < levels ? middle.y : above;
    q.out[at] =
        make_double2(stage_value(&a, own.weights, base.x, middle.x, below, next, lower),
                     stage_value(&a, own.weights, base.y, middle.y, middle.x, above, upper));
}

extern "C" __global__ void __launch_bounds__(CUDA_THREADS, BLOCKS_A_UNIT)
    atmosphere_stage_cuda(const __grid_constant__ stage_args a) {
    const uint32_t lane = threadIdx.x % CUDA_LANES;
    const uint32_t i = blockIdx.x % a.blocks * CUDA_PATCH + threadIdx.x / CUDA_LANES;
    if (i >= a.count)
        return;
    const int64_t first = column_start(&a.shape, blockIdx.x / a.blocks, 0);
    const tracer_fields q = {(const double2 *)(a.in + first), (const double2 *)(a.base + first),
                             (double2 *)(a.out + first)};
    const stencil own = a.stencils[i];
    if (lane == 0)
        fetch_ahead(a, first + column_start(&a.shape, 0, own.cell));
    if (threadIdx.x == 0 && i + STENCILS_AHEAD + CUDA_PATCH <= a.count)
        fetch_to_l2(a.stencils + i + STENCILS_AHEAD, CUDA_PATCH * sizeof(stencil));
#pragma unroll 1
    for (uint32_t pair = lane; pair < a.shape.pitch / 2; pair += CUDA_LANES)
        update_pair(a, q, own, pair);
}
