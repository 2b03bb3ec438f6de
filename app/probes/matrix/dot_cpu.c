/* The CPU's dot instructions. AVX-512 holds 6 x 64 sums in 24 vectors while A and B come from L1,
 * as in a matrix product's inner loop. AMX holds everything in its eight tiles. The limit is the
 * units that multiply. Both are written as assembly, since the avx512 variant also runs on CPUs
 * without them. */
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

enum { AMX_WORDS = AMX_ROW_BYTES / 4, TILE_WORDS = AMX_M * AMX_WORDS };

/* Tiles 0 to 3 are A's slices, 4 and 5 are B's, and 6 and 7 the sums of two chains. */
#define LOAD(tile, from)                                                                           \
    __asm__ volatile("tileloadd (%0,%1), %%tmm" #tile ::"r"(from), "r"((int64_t)AMX_ROW_BYTES)     \
                     : "memory")
#define STORE(tile, to)                                                                            \
    __asm__ volatile("tilestored %%tmm" #tile ", (%0,%1)" ::"r"(to), "r"((int64_t)AMX_ROW_BYTES)   \
                     : "memory")
#define STEP(opcode, a, b, next_a, next_b)                                                         \
    opcode " %tmm" #b ", %tmm" #a ", %tmm6\n" opcode " %tmm" #next_b ", %tmm" #next_a ", %tmm7\n"
#define FIRST_STEP(opcode) STEP(opcode, 0, 4, 1, 5)
#define ROUND(opcode)                                                                              \
    FIRST_STEP(opcode) STEP(opcode, 1, 5, 2, 4) STEP(opcode, 2, 4, 3, 5) STEP(opcode, 3, 5, 0, 4)
#define MULTIPLY(steps)                                                                            \
    if (integers)                                                                                  \
        __asm__ volatile(steps("tdpbssd"));                                                        \
    else                                                                                           \
        __asm__ volatile(steps("tdpbf16ps"))

/* Also clears the tiles. */
HR_FUNCTION void configure_tiles(void) {
    struct {
        uint8_t palette, reserved[15];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } shapes = {.palette = 1};
    for (int i = 0; i < 8; i++) {
        shapes.row_bytes[i] = AMX_ROW_BYTES;
        shapes.rows[i] = AMX_M;
    }
    __asm__ volatile("ldtilecfg %0" ::"m"(shapes));
}

HR_FUNCTION void load_tiles(const tile_args *args, bool integers) {
    _Alignas(64) uint32_t b[B_SLICES * TILE_WORDS], ones[TILE_WORDS];
    const uint32_t *a = args->a;
    pack(b, args->b, AMX_N, AMX_WORDS);
    for (int i = 0; i < TILE_WORDS; i++)
        ones[i] = integers ? 1 : bits_of_float(1);
    LOAD(0, a);
    LOAD(1, a + TILE_WORDS);
    LOAD(2, a + 2 * TILE_WORDS);
    LOAD(3, a + 3 * TILE_WORDS);
    LOAD(4, b);
    LOAD(5, b + TILE_WORDS);
    LOAD(7, ones);
}

HR_FUNCTION void run_amx(const tile_args *args, int64_t block, bool integers) {
    uint32_t *out = (uint32_t *)args->sums + block * AMX_CHAINS * TILE_WORDS;
    configure_tiles();
    load_tiles(args, integers);
    for (int32_t left = args->rounds; left > 0; left--) {
        MULTIPLY(ROUND);
    }
    MULTIPLY(FIRST_STEP);
    STORE(6, out);
    STORE(7, out + TILE_WORDS);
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
