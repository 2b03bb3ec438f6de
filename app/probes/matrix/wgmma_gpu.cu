/* Hopper's wgmma. Four warps hold A and a 64-row tile of sums in registers, and the tensor cores
 * read B from shared memory. One round is queued while the last still runs, so they never wait, and
 * the limit is their own rate. */
#include "probes/matrix/fragments.h"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

enum { M = 64, A_WORDS = 4, CHUNK_BYTES = 16 };

#define PLACES_32                                                                                  \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"                                       \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define PLACES_128                                                                                 \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"                                       \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"                             \
    "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"                             \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,"                             \
    "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"                             \
    "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"                             \
    "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,"                 \
    "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

#define SUMS_4(kind, i) "+" kind(d[i]), "+" kind(d[i + 1]), "+" kind(d[i + 2]), "+" kind(d[i + 3])
#define SUMS_16(kind, i)                                                                           \
    SUMS_4(kind, i), SUMS_4(kind, i + 4), SUMS_4(kind, i + 8), SUMS_4(kind, i + 12)
#define SUMS_32(kind, i) SUMS_16(kind, i), SUMS_16(kind, i + 16)
#define SUMS_128(kind, i)                                                                          \
    SUMS_32(kind, i), SUMS_32(kind, i + 32), SUMS_32(kind, i + 64), SUMS_32(kind, i + 96)

/* `words` is n / 2. `inputs` names A, B and any metadata; they are numbered after the sums. */
#define KERNEL(name, sum_type, kind, words, sparse, narrow, opcode, inputs, flags)                 \
    struct name##_op {                                                                             \
        typedef sum_type sum;                                                                      \
        enum { N = 2 * words, CHUNKS = sparse ? 4 : 2, SPARSE = sparse, NARROW = narrow };         \
        DEVICE void step(sum *d, const uint32_t *a, uint64_t b, uint32_t e) {                      \
            asm volatile(opcode " {" PLACES_##words "}, " inputs ", 1" flags ";"                   \
                         : SUMS_##words(kind, 0)                                                   \
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(e));            \
        }                                                                                          \
    };                                                                                             \
    extern "C" __global__ void __launch_bounds__(MOST_GROUP_WARPS *WARP_THREADS, 1)                \
        name(tile_args args) {                                                                     \
        run_any<name##_op>(args);                                                                  \
    }

/* `flags` are the signs of A and B and whether B is transposed, as far as the format has them. */
#define FORMAT(name, sum, kind, narrow, k, sparse_k, types, flags)                                 \
    KERNEL(wgmma_##name, sum, kind, 128, false, narrow,                                            \
           "wgmma.mma_async.sync.aligned.m64n256k" k "." types, "{%128,%129,%130,%131}, %132",     \
           flags)                                                                                  \
    KERNEL(wgmma_short_##name, sum, kind, 32, false, narrow,                                       \
           "wgmma.mma_async.sync.aligned.m64n64k" k "." types, "{%32,%33,%34,%35}, %36", flags)    \
    KERNEL(wgmma_sparse_##name, sum, kind, 128, true, narrow,                                      \
           "wgmma.mma_async.sp.sync.aligned.m64n256k" sparse_k "." types,                          \
           "{%128,%129,%130,%131}, %132, %133, 0", flags)

struct operands {
    uint32_t a[A_SLICES][A_WORDS], kept[B_SLICES];
    uint64_t b[B_SLICES];
};

/* B goes in without swizzling, as [slice][chunk of k][n]: eight rows' chunks are one contiguous
 * core matrix. A descriptor holds, in chunks, the address and the steps to the next along k and n.
 */
template <typename op> DEVICE operands load(const tile_args &args) {
    __shared__ __align__(128) uint4 b[B_SLICES][op::CHUNKS][op::N];
    for (int i = threadIdx.x; i < B_SLICES * op::N * op::CHUNKS; i += blockDim.x)
        b[i / op::CHUNKS / op::N][i % op::CHUNKS][i / op::CHUNKS % op::N] =
            ((const uint4 *)args.b)[i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    operands in;
    UNROLLED
    for (int i = 0; i < A_SLICES * A_WORDS; i++)
        in.a[i / A_WORDS][i % A_WORDS] =
            ((const uint32_t *)args.a)[a_index(M, 8, i / A_WORDS, i % A_WORDS)];
    UNROLLED
    for (int s = 0; s < B_SLICES; s++) {
        const uint64_t address = (__cvta_generic_to_shared(b[s]) & 0x3ffff) / CHUNK_BYTES;
        in.b[s] = address | (uint64_t)op::N << 16 | (uint64_t)8 << 32;
        in.kept[s] = op::SPARSE ? kept_word(args, M, s, op::NARROW) : 0;
    }
    return in;
}

/* The compiler does not know that wgmma writes its sums later, and must not move their uses. */
DEVICE void pin(float &sum) {
    asm volatile("" : "+f"(sum)::"memory");
}

DEVICE void pin(int32_t &sum) {
    asm volatile("" : "+r"(sum)::"memory");
}

template <int PENDING> DEVICE void commit_and_wait(void) {
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING)
                 : "memory");
}

template <typename op, int CHAINS> DEVICE void run(const tile_args &args, const operands &in) {
    enum { WORDS = op::N / 2 };
    typename op::sum d[CHAINS][WORDS];
    UNROLLED
    for (int i = 0; i < CHAINS * WORDS; i++)
        pin(d[i / WORDS][i % WORDS] = i / WORDS);
    const auto step = [&](int c, int s) {
        op::step(d[c], in.a[s], in.b[s % B_SLICES], in.kept[s % B_SLICES]);
    };
    const block_time start = block_now();
#pragma unroll 1
    for (int round = 0; round < args.rounds; round++) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        TAKE_STEPS(A_SLICES, CHAINS, step)
        commit_and_wait<1>();
    }
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    TAKE_STEPS(1, CHAINS, step)
    commit_and_wait<0>();
    block_report(args, start);
    auto *out = (typename op::sum *)args.sums + first_tile(GROUP_WARPS, CHAINS) * M * op::N;
    UNROLLED
    for (int i = 0; i < CHAINS * WORDS; i++) {
        pin(d[i / WORDS][i % WORDS]);
        out[i / WORDS * M * op::N + sum_index(M, op::N, i % WORDS)] = d[i / WORDS][i % WORDS];
    }
}

/* The widest tile fills the registers with one chain. */
template <typename op> DEVICE void run_any(const tile_args &args) {
    const operands in = load<op>(args);
#define RUN(chains) run<op, chains>(args, in)
    if constexpr (op::N == 256) {
        RUN(1);
    } else {
        FOR_CHAINS(RUN);
    }
}

FORMAT(tf32, float, "f", false, "8", "16", "f32.tf32.tf32", ", 1, 1")
FORMAT(bf16, float, "f", false, "16", "32", "f32.bf16.bf16", ", 1, 1, 0")
FORMAT(fp16, float, "f", false, "16", "32", "f32.f16.f16", ", 1, 1, 0")
FORMAT(fp8, float, "f", true, "32", "64", "f32.e4m3.e4m3", ", 1, 1")
FORMAT(int8, int32_t, "r", true, "32", "64", "s32.s8.s8", "")

#endif
