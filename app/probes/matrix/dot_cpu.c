/* The CPU's dot instructions, as the inner loop of a matrix product uses them: a tile of sums stays
 * in registers while A and B come from L1. AVX-512 holds 6 x 64 sums in 24 vectors, and AMX 32 x 32
 * in four tiles. The limit is the units that multiply. All are written as assembly, since the
 * avx512 variant is compiled for CPUs without them too. */
#include "probes/common/vector.h"

#include "probes/matrix/tiles.h"

#if defined(__AVX512F__) && TILES_HAVE_CPU

/* Both take B by words: [slice][word of k][n]. */
HR_FUNCTION void pack(uint32_t *to, const uint32_t *b, int n, int words) {
    for (int i = 0; i < B_SLICES * n * words; i++)
        to[(i / words / n * words + i % words) * n + i / words % n] = b[i];
}

enum { DOT_WORDS = DOT_ROW_BYTES / 4, VECTORS = DOT_N / 16 };

HR_FUNCTION void dot_word(vector_u32 d[DOT_M][VECTORS], const uint32_t *a, const vector_u32 *b,
                          bool integers) {
    HR_UNROLL
    for (int i = 0; i < DOT_M; i++) {
        const vector_u32 x = (vector_u32){0} + a[i * DOT_WORDS];
        HR_UNROLL
        for (int j = 0; j < VECTORS; j++) {
            vector_u32 sum = d[i][j];
            if (integers)
                __asm__ volatile("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(b[j]), "v"(x));
            else
                __asm__ volatile("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(b[j]), "v"(x));
            d[i][j] = sum;
        }
    }
}

HR_FUNCTION void run_dot(const tile_args *args, int64_t block, bool integers) {
    _Alignas(64) uint32_t b[B_SLICES * DOT_WORDS * DOT_N];
    vector_u32 d[DOT_M][VECTORS] = {{{0}}};
    pack(b, args->b, DOT_N, DOT_WORDS);
    for (uint32_t i = 0; i < ((uint32_t)args->rounds * A_SLICES + 1) * DOT_WORDS; i++)
        dot_word(d,
                 (const uint32_t *)args->a + i / DOT_WORDS % A_SLICES * DOT_M * DOT_WORDS +
                     i % DOT_WORDS,
                 (const vector_u32 *)b + i % (B_SLICES * DOT_WORDS) * VECTORS, integers);
    HR_UNROLL
    for (int i = 0; i < DOT_M * VECTORS; i++)
        ((vector_u32 *)args->sums)[block * DOT_M * VECTORS + i] = d[i / VECTORS][i % VECTORS];
}

enum { AMX_WORDS = AMX_ROW_BYTES / 4, HALF = 16 };

#define LOAD(tile, from, words)                                                                    \
    __asm__ volatile("tileloadd (%0,%1), %%tmm" #tile ::"r"(from), "r"((int64_t)4 * (words))       \
                     : "memory")
#define STORE(tile, to)                                                                            \
    __asm__ volatile("tilestored %%tmm" #tile ", (%0,%1)" ::"r"(to), "r"((int64_t)4 * AMX_N)       \
                     : "memory")
#define MULTIPLY(d, a, b)                                                                          \
    if (integers)                                                                                  \
        __asm__ volatile("tdpbssd %tmm" #b ", %tmm" #a ", %tmm" #d);                               \
    else                                                                                           \
        __asm__ volatile("tdpbf16ps %tmm" #b ", %tmm" #a ", %tmm" #d)

/* Also clears the tiles. */
HR_FUNCTION void configure_tiles(void) {
    struct {
        uint8_t palette, reserved[15];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } shapes = {.palette = 1};
    for (int i = 0; i < 8; i++) {
        shapes.row_bytes[i] = AMX_ROW_BYTES;
        shapes.rows[i] = HALF;
    }
    __asm__ volatile("ldtilecfg %0" ::"m"(shapes));
}

HR_FUNCTION void amx_step(const uint32_t *a, const uint32_t *b, bool integers) {
    LOAD(4, a, AMX_WORDS);
    LOAD(6, b, AMX_N);
    MULTIPLY(0, 4, 6);
    LOAD(7, b + HALF, AMX_N);
    MULTIPLY(1, 4, 7);
    LOAD(5, a + HALF * AMX_WORDS, AMX_WORDS);
    MULTIPLY(2, 5, 6);
    MULTIPLY(3, 5, 7);
}

HR_FUNCTION void run_amx(const tile_args *args, int64_t block, bool integers) {
    _Alignas(64) uint32_t b[B_SLICES * AMX_WORDS * AMX_N];
    uint32_t *out = (uint32_t *)args->sums + block * AMX_M * AMX_N;
    pack(b, args->b, AMX_N, AMX_WORDS);
    configure_tiles();
    for (uint32_t i = 0; i < (uint32_t)args->rounds * A_SLICES + 1; i++)
        amx_step((const uint32_t *)args->a + i % A_SLICES * AMX_M * AMX_WORDS,
                 b + i % B_SLICES * AMX_WORDS * AMX_N, integers);
    STORE(0, out);
    STORE(1, out + HALF);
    STORE(2, out + HALF * AMX_N);
    STORE(3, out + HALF * AMX_N + HALF);
    __asm__ volatile("tilerelease");
}

#else
#define run_dot(args, block, integers) ((void)(args), (void)(block))
#define run_amx run_dot
#endif

HR_BLOCK_KERNEL(dot_bf16, tile_args, args, block, 1) {
    run_dot(args, block, false);
}

HR_BLOCK_KERNEL(dot_int8, tile_args, args, block, 1) {
    run_dot(args, block, true);
}

HR_BLOCK_KERNEL(amx_bf16, tile_args, args, block, 1) {
    run_amx(args, block, false);
}

HR_BLOCK_KERNEL(amx_int8, tile_args, args, block, 1) {
    run_amx(args, block, true);
}
