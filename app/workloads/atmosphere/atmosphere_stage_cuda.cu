/* A stage on an NVIDIA GPU, limited by memory. A block takes one tracer of a patch of consecutive
 * cells, which the Hilbert curve makes compact: L1 serves the neighbours within the patch, and L2
 * those around it, whose blocks run at about the same time. A thread keeps its cell's stencil in
 * registers and takes pairs of levels.
 *
 * Few of a thread's loads are new to the caches, too few to keep memory busy. So on Hopper each
 * cell also has a column far ahead of it brought into L2. */
#include "workloads/atmosphere/stage.h"

enum { AHEAD_BYTES = 3 << 20, BLOCKS_A_UNIT = 4 };

#define INLINE static __device__ __forceinline__

INLINE double2 load_pair(const double *from) {
    return __ldg((const double2 *)from);
}

INLINE void fetch_ahead(const stage_args &a, int64_t at) {
#if __CUDA_ARCH__ >= 900
    const int64_t ahead = at + AHEAD_BYTES / sizeof(double);
    const uint32_t bytes = a.shape.pitch * sizeof(double);
    if (ahead + a.shape.pitch > column_start(&a.shape, a.shape.tracers, 0))
        return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(a.in + ahead), "r"(bytes));
    if (a.base != a.in)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(a.base + ahead), "r"(bytes));
#endif
}

INLINE void update_pair(const stage_args &a, const stencil &own, int64_t tracer, int32_t k) {
    const int32_t levels = a.shape.levels;
    const int64_t at = column_start(&a.shape, tracer, own.cell);
    const double2 base = *(const double2 *)(a.base + at + k), middle = load_pair(a.in + at + k);
    const double below = __ldg(a.in + at + (k > 0 ? k : levels) - 1);
    const double above = __ldg(a.in + at + (k + 2 < levels ? k + 2 : 0));
    double lower[SIDES], upper[SIDES];
#pragma unroll
    for (int side = 0; side < SIDES; side++) {
        const double2 pair =
            load_pair(a.in + column_start(&a.shape, tracer, own.neighbours[side]) + k);
        lower[side] = pair.x;
        upper[side] = pair.y;
    }
    const double next = k + 1 < levels ? middle.y : above;
    *(double2 *)(a.out + at + k) =
        make_double2(stage_value(&a, own.weights, base.x, middle.x, below, next, lower),
                     stage_value(&a, own.weights, base.y, middle.y, middle.x, above, upper));
}

extern "C" __global__ void __launch_bounds__(CUDA_THREADS, BLOCKS_A_UNIT)
    atmosphere_stage_cuda(const __grid_constant__ stage_args a) {
    const uint32_t tracer = blockIdx.x / a.blocks, lane = threadIdx.x % CUDA_LANES;
    const uint32_t i = blockIdx.x % a.blocks * CUDA_PATCH + threadIdx.x / CUDA_LANES;
    if (i >= a.count)
        return;
    const stencil own = a.stencils[i];
    if (lane == 0 && a.beyond_cache)
        fetch_ahead(a, column_start(&a.shape, tracer, own.cell));
    for (int32_t k = 2 * lane; k < a.shape.pitch; k += 2 * CUDA_LANES)
        update_pair(a, own, tracer, k);
}
