/* STREAM's kernels as most GPU benchmarks launch them: one double a thread, 1024 threads a block.
 */
#include "textbook_stream.h"

extern "C" __global__ void textbook_copy(textbook_args s) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    s.a[i] = s.b[i];
}

extern "C" __global__ void textbook_triad(textbook_args s) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    s.a[i] = fma(0.4, s.c[i], s.b[i]);
}
