/* CUDA C++'s wmma, as a user would write it. A warp keeps every slice and every chain's sums in
 * fragments, and the compiler turns each step into one or more mma instructions. */
#include "probes/matrix/fragments.h"

#include <mma.h>

using namespace nvcuda::wmma;

/* `number` is how the format lies in memory, and `operand` its name in a fragment. */
template <typename number, typename operand, typename sum, int M, int K, int CHAINS>
DEVICE void run(const tile_args &args) {
    fragment<matrix_a, M, M, K, operand, row_major> a[A_SLICES];
    fragment<matrix_b, M, M, K, operand, col_major> b[B_SLICES];
    fragment<accumulator, M, M, K, sum> d[CHAINS];
    UNROLLED
    for (int s = 0; s < A_SLICES; s++)
        load_matrix_sync(a[s], (const number *)args.a + s * M * K, K);
    UNROLLED
    for (int s = 0; s < B_SLICES; s++)
        load_matrix_sync(b[s], (const number *)args.b + s * M * K, K);
    UNROLLED
    for (int c = 0; c < CHAINS; c++)
        fill_fragment(d[c], (sum)c);
    const auto step = [&](int c, int s) { mma_sync(d[c], a[s], b[s % B_SLICES], d[c]); };
    const block_time start = block_now();
#pragma unroll(MOST_CHAINS / CHAINS)
    for (int round = 0; round < args.rounds; round++)
        TAKE_STEPS(A_SLICES, CHAINS, step)
    TAKE_STEPS(1, CHAINS, step)
    UNROLLED
    for (int c = 0; c < CHAINS; c++)
        store_matrix_sync((sum *)args.sums + (first_tile(1, CHAINS) + c) * M * M, d[c], M,
                          mem_row_major);
    block_report(args, start);
}

template <typename number, typename operand, typename sum, int M, int K>
DEVICE void run_any(const tile_args &args) {
#define RUN(chains) run<number, operand, sum, M, K, chains>(args)
    FOR_CHAINS(RUN);
}

#define KERNEL(name, ...)                                                                          \
    extern "C" __global__ void __launch_bounds__(MOST_WARPS *WARP_THREADS, 1)                      \
        name(tile_args args) {                                                                     \
        run_any<__VA_ARGS__>(args);                                                                \
    }

KERNEL(wmma_fp16, half, half, float, 16, 16)

#if __CUDA_ARCH__ >= 800
KERNEL(wmma_fp64, double, double, double, 8, 4)
KERNEL(wmma_tf32, float, precision::tf32, float, 16, 8)
KERNEL(wmma_bf16, __nv_bfloat16, __nv_bfloat16, float, 16, 16)
KERNEL(wmma_int8, signed char, signed char, int, 16, 16)
#endif
