/* The loads that no other probe has, and that portable kernels cannot make. */
#include "probes/common/checksum.h"
#include "probes/energy/energy_kernels.h"

/* Warps that are resident and asleep. Each thread adds its naps to the checksum. */
extern "C" __global__ void __launch_bounds__(REST_THREADS) energy_rest(native_args args) {
    uint32_t naps = 0;
    for (; naps < (uint32_t)args.steps; naps++)
        __nanosleep(10000);
    checksum_add(args.checksum, naps);
}

#define APPROXIMATE(function, x) asm(#function ".approx.ftz.f32 %0, %0;" : "+f"(x))

/* Four special functions in a row for each two additions. Their unit has an eighth of the lanes
 * that the additions have, and so sets the pace. */
extern "C" __global__ void __launch_bounds__(SPECIAL_THREADS) energy_special(native_args args) {
    const int64_t i = (int64_t)blockIdx.x * SPECIAL_THREADS + threadIdx.x;
    float x[SPECIAL_CHAINS], sum = 0;
#pragma unroll
    for (int k = 0; k < SPECIAL_CHAINS; k++)
        x[k] = special_start(i, k);
#pragma unroll 8
    for (int n = 0; n < args.steps; n++) {
#pragma unroll
        for (int k = 0; k < SPECIAL_CHAINS; k++) {
            float y = x[k] += SPECIAL_STRIDE;
            APPROXIMATE(lg2, y);
            APPROXIMATE(rsqrt, y);
            APPROXIMATE(ex2, y);
            APPROXIMATE(sqrt, y);
            sum += y;
        }
    }
    args.out[i] = sum;
}

/* Each thread reads two 16-byte words again and again, without bank conflicts. */
extern "C" __global__ void __launch_bounds__(SHARED_THREADS) energy_shared(native_args args) {
    __shared__ uint4 words[2 * SHARED_THREADS];
    for (int k = threadIdx.x; k < 2 * SHARED_THREADS; k += SHARED_THREADS)
        words[k] = ((const uint4 *)args.in)[k];
    __syncthreads();
    const uint32_t own = (uint32_t)__cvta_generic_to_shared(words + threadIdx.x);
    uint32_t sum = 0;
#pragma unroll 8
    for (int n = 0; n < args.steps; n++) {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            uint4 read;
            asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(read.x), "=r"(read.y), "=r"(read.z), "=r"(read.w)
                         : "r"(own + k * SHARED_THREADS * 16)
                         : "memory");
            sum += sum_of_words(read);
        }
    }
    checksum_add(args.checksum, sum);
}
