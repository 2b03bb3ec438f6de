/* Streaming on a GPU, against the memory's pin rate.
 *
 * The tuned kernels give each thread a few 16-byte accesses, all loads before any store, and then
 * end. Blocks start in order, so the whole GPU works on one narrow band of addresses, which DRAM
 * pages like. The plain kernel is what most codes have: a grid-stride loop over single doubles. */
#include "probes/common/checksum.h"
#include "probes/memory/stream_kernels.h"

static __device__ __forceinline__ double written(int64_t index) {
    return __longlong_as_double((long long)((uint64_t)index * STREAM_WRITE_STEP));
}

static __device__ __forceinline__ uint32_t sum_of_halves(double value) {
    return (uint32_t)__double2loint(value) + (uint32_t)__double2hiint(value);
}

static __device__ __forceinline__ double result(int operation, int64_t index, double b, double c) {
    return operation == STREAM_WRITE  ? written(index)
           : operation == STREAM_COPY ? b
                                      : fma(STREAM_SCALAR, c, b);
}

/* `depth` is at most 8; both it and `operation` are constants once this is inlined. */
static __device__ __forceinline__ void tuned(const stream_args &s, int operation, int depth) {
    const int64_t first = s.first + 2 * ((int64_t)blockIdx.x * blockDim.x * depth + threadIdx.x);
    double2 b[8] = {}, c[8] = {};
    uint32_t sum = 0;
#pragma unroll
    for (int k = 0; k < depth; k++) {
        if (operation != STREAM_WRITE)
            b[k] = *(const double2 *)(s.b + first + 2 * k * blockDim.x);
        if (operation == STREAM_TRIAD)
            c[k] = *(const double2 *)(s.c + first + 2 * k * blockDim.x);
    }
#pragma unroll
    for (int k = 0; k < depth; k++) {
        const int64_t i = first + 2 * k * blockDim.x;
        if (operation == STREAM_READ)
            sum += sum_of_halves(b[k].x) + sum_of_halves(b[k].y);
        else
            *(double2 *)(s.a + i) = make_double2(result(operation, i, b[k].x, c[k].x),
                                                 result(operation, i + 1, b[k].y, c[k].y));
    }
    if (operation == STREAM_READ)
        checksum_add(s.checksum, sum);
}

static __device__ __forceinline__ void plain(const stream_args &s, int operation) {
    const int64_t stride = (int64_t)gridDim.x * blockDim.x, end = s.first + s.count;
    uint32_t sum = 0;
#pragma unroll 1
    for (int64_t i = s.first + (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < end;
         i += stride) {
        if (operation == STREAM_READ)
            sum += sum_of_halves(s.b[i]);
        else
            s.a[i] = result(operation, i, operation == STREAM_WRITE ? 0 : s.b[i],
                            operation == STREAM_TRIAD ? s.c[i] : 0);
    }
    if (operation == STREAM_READ)
        checksum_add(s.checksum, sum);
}

#define KERNEL(name, call)                                                                         \
    extern "C" __global__ void name(stream_args s) {                                               \
        call;                                                                                      \
    }
#define KERNELS(name, operation)                                                                   \
    KERNEL(name##_plain, plain(s, operation))                                                      \
    KERNEL(name##_1, tuned(s, operation, 1))                                                       \
    KERNEL(name##_2, tuned(s, operation, 2))                                                       \
    KERNEL(name##_4, tuned(s, operation, 4))

KERNELS(stream_read, STREAM_READ)
KERNELS(stream_write, STREAM_WRITE)
KERNELS(stream_copy, STREAM_COPY)
KERNELS(stream_triad, STREAM_TRIAD)
