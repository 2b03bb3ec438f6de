/* mma.sync, dense and 2:4 sparse. A warp keeps every slice and every chain's sums in registers, so
 * the loop holds nothing but the instruction. The limit is the rate at which an SM takes it. */
#include "probes/matrix/fragments.h"

#define SUMS(kind) "+" kind(d[0]), "+" kind(d[1]), "+" kind(d[2]), "+" kind(d[3])
#define FOUR(kind, x) kind(x[0]), kind(x[1]), kind(x[2]), kind(x[3])

/* `issue` is the instruction, on the registers d, a, b and e. */
#define KERNEL(name, word_type, sum_type, m, a_words, b_words, narrow, issue)                      \
    struct name##_op {                                                                             \
        typedef word_type word;                                                                    \
        typedef sum_type sum;                                                                      \
        enum { M = m, A_WORDS = a_words, B_WORDS = b_words, NARROW = narrow };                     \
        DEVICE void step(sum *d, const word *a, const word *b, uint32_t e) {                       \
            issue;                                                                                 \
        }                                                                                          \
    };                                                                                             \
    extern "C" __global__ void __launch_bounds__(MOST_WARPS *WARP_THREADS, 1)                      \
        name(tile_args args) {                                                                     \
        run_any<name##_op>(args);                                                                  \
    }

#define DENSE(name, sum, kind, shape, types)                                                       \
    KERNEL(name, uint32_t, sum, 16, 4, 2, false,                                                   \
           asm volatile("mma.sync.aligned." shape ".row.col." types                                \
                        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                   \
                        : SUMS(kind)                                                               \
                        : FOUR("r", a), "r"(b[0]), "r"(b[1])))

/* The ordered form came with CUDA 12.5, and the other is slow on later GPUs. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define MMA_SP "mma.sp::ordered_metadata"
#else
#define MMA_SP "mma.sp"
#endif

#define SPARSE(name, sum, kind, narrow, shape, types)                                              \
    KERNEL(name, uint32_t, sum, 16, 4, 4, narrow,                                                  \
           asm volatile(MMA_SP                                                                     \
                        ".sync.aligned." shape ".row.col." types                                   \
                        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, {%0,%1,%2,%3}, %12, 0;"   \
                        : SUMS(kind)                                                               \
                        : FOUR("r", a), FOUR("r", b), "r"(e)))

template <typename op> struct operands {
    typename op::word a[A_SLICES][op::A_WORDS], b[B_SLICES][op::B_WORDS];
    uint32_t kept[B_SLICES];
};

template <typename op> DEVICE operands<op> load(const tile_args &args) {
    const auto *a = (const typename op::word *)args.a, *b = (const typename op::word *)args.b;
    operands<op> in;
    UNROLLED
    for (int s = 0; s < A_SLICES; s++)
        for (int r = 0; r < op::A_WORDS; r++)
            in.a[s][r] = a[a_index(op::M, op::A_WORDS * WARP_THREADS / op::M, s, r)];
    UNROLLED
    for (int s = 0; s < B_SLICES; s++) {
        for (int r = 0; r < op::B_WORDS; r++)
            in.b[s][r] = b[((s * 8 + quad_row(8)) * op::B_WORDS + r) * 4 + quad_place()];
        in.kept[s] = op::B_WORDS == 4 ? kept_word(args, op::M, s, op::NARROW) : 0;
    }
    return in;
}

template <typename op, int CHAINS> DEVICE void run(const tile_args &args, const operands<op> &in) {
    enum { SUM_WORDS = op::M / 4 };
    typename op::sum d[CHAINS][SUM_WORDS];
    UNROLLED
    for (int i = 0; i < CHAINS * SUM_WORDS; i++)
        d[i / SUM_WORDS][i % SUM_WORDS] = i / SUM_WORDS;
    const auto step = [&](int c, int s) {
        op::step(d[c], in.a[s], in.b[s % B_SLICES], in.kept[s % B_SLICES]);
    };
#pragma unroll(MOST_CHAINS / CHAINS)
    for (int round = 0; round < args.rounds; round++)
        TAKE_STEPS(A_SLICES, CHAINS, step)
    TAKE_STEPS(1, CHAINS, step)
    auto *out = (typename op::sum *)args.sums + first_tile(1, CHAINS) * op::M * 8;
    UNROLLED
    for (int c = 0; c < CHAINS; c++)
        for (int r = 0; r < SUM_WORDS; r++)
            out[c * op::M * 8 + sum_index(op::M, 8, r)] = d[c][r];
}

template <typename op> DEVICE void run_any(const tile_args &args) {
    const operands<op> in = load<op>(args);
    const block_time start = block_now();
#define RUN(chains) run<op, chains>(args, in)
    FOR_CHAINS(RUN);
    block_report(args, start);
}

#if __CUDA_ARCH__ >= 800
KERNEL(mma_fp64_short, double, double, 8, 1, 1, false,
       asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                    : "+d"(d[0]), "+d"(d[1])
                    : "d"(a[0]), "d"(b[0])))
DENSE(mma_tf32, float, "f", "m16n8k8", "f32.tf32.tf32.f32")
DENSE(mma_bf16, float, "f", "m16n8k16", "f32.bf16.bf16.f32")
DENSE(mma_fp16, float, "f", "m16n8k16", "f32.f16.f16.f32")
DENSE(mma_int8, int32_t, "r", "m16n8k32", "s32.s8.s8.s32")
SPARSE(mma_sparse_tf32, float, "f", false, "m16n8k16", "f32.tf32.tf32.f32")
SPARSE(mma_sparse_bf16, float, "f", false, "m16n8k32", "f32.bf16.bf16.f32")
SPARSE(mma_sparse_fp16, float, "f", false, "m16n8k32", "f32.f16.f16.f32")
SPARSE(mma_sparse_int8, int32_t, "r", true, "m16n8k64", "s32.s8.s8.s32")
#endif

/* Hopper has no FP8 mma. Its compiler converts to FP16, and may do that once, outside the loop. */
#if (__CUDA_ARCH__ == 890 || __CUDA_ARCH__ >= 1200) &&                                             \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
DENSE(mma_fp8, float, "f", "m16n8k32", "f32.e4m3.e4m3.f32")
SPARSE(mma_sparse_fp8, float, "f", true, "m16n8k64", "f32.e4m3.e4m3.f32")
#endif

#if __CUDA_ARCH__ >= 900
KERNEL(mma_fp64, double, double, 16, 4, 2, false,
       asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
                    " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                    : SUMS("d")
                    : FOUR("d", a), "d"(b[0]), "d"(b[1])))
#endif
