/* Eight inner products a tile: case g is row g of A and column g of B, and its answer lies on the
 * diagonal of D. Every group of eight rows gets the same A, and the tiles take turns over which
 * group they read, so that all of the instruction's rows are tried. */
#include "numerics/formats.h"
#include "probes/numerics/inner_products.h"

/* In every format, lane 4 g + t holds bytes 4 t to 4 t + 3 of each half of row or column g. */
struct fragment {
    uint32_t low, high;
};

template <number_format format> static __device__ uint32_t pack(const float *values) {
    const int bytes = format_describe(format).bytes;
    uint32_t word = 0;
    for (int i = 0; i < 4 / bytes; i++)
        word |= format_encode(format, values[i]) << (8 * bytes * i);
    return word;
}

template <number_format format> static __device__ fragment load(const float *row) {
    const int per_word = 4 / format_describe(format).bytes;
    const float *own = row + threadIdx.x % 4 * per_word;
    return {pack<format>(own), pack<format>(own + 4 * per_word)};
}

template <number_format format, void multiply(float (&)[4], fragment, fragment)>
static __device__ void run_tile(const inner_products_args &args) {
    const int g = threadIdx.x % 32 / 4, wanted = blockIdx.x * TILE_CASES + g;
    const int64_t index = min(wanted, args.count - 1);
    float d[4] = {args.c[index], args.c[index], args.c[index], args.c[index]};
    for (int i = 0; i < args.k; i += INSTRUCTION_BYTES / format_describe(format).bytes)
        multiply(d, load<format>(args.a + index * args.k + i),
                 load<format>(args.b + index * args.k + i));
    const int group = blockIdx.x % (blockDim.x / 16);
    if (wanted == index && threadIdx.x % 4 == g / 2 && threadIdx.x / 32 == group / 2)
        args.d[index] = group % 2 ? (g % 2 ? d[3] : d[2]) : (g % 2 ? d[1] : d[0]);
}

#define KERNEL(name, format)                                                                       \
    extern "C" __global__ void name(inner_products_args args) {                                    \
        run_tile<format, multiply_##name>(args);                                                   \
    }

#define MMA(name, format, shape, type)                                                             \
    static __device__ void multiply_##name(float(&d)[4], fragment a, fragment b) {                 \
        asm volatile("mma.sync.aligned." shape ".row.col.f32." type "." type ".f32 "               \
                     "{%0, %1, %2, %3}, {%4, %4, %5, %5}, {%6, %7}, {%0, %1, %2, %3};"             \
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                              \
                     : "r"(a.low), "r"(a.high), "r"(b.low), "r"(b.high));                          \
    }                                                                                              \
    KERNEL(name, format)

#if __CUDA_ARCH__ >= 800
MMA(mma_fp16, FORMAT_FP16, "m16n8k16", "f16")
MMA(mma_bf16, FORMAT_BF16, "m16n8k16", "bf16")
MMA(mma_tf32, FORMAT_TF32, "m16n8k8", "tf32")
#endif

/* Hopper's mma converts FP8 to FP16, so it says nothing of the FP8 unit. */
#if __CUDA_ARCH__ >= 890 && __CUDA_ARCH__ != 900
MMA(mma_e4m3, FORMAT_E4M3, "m16n8k32", "e4m3")
MMA(mma_e5m2, FORMAT_E5M2, "m16n8k32", "e5m2")
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
/* Puts B in shared memory, as two core matrices of 8 x 16 bytes, and gives its descriptor: the
 * address and the two strides, in units of 16 bytes. */
static __device__ uint64_t share(fragment b) {
    __shared__ __align__(128) uint32_t halves[2][32];
    __syncthreads();
    if (threadIdx.x < 32) {
        halves[0][threadIdx.x] = b.low;
        halves[1][threadIdx.x] = b.high;
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    const uint64_t stride = sizeof halves[0] / 16;
    return (__cvta_generic_to_shared(halves) & 0x3ffff) / 16 | stride << 16 | stride << 32;
}

#define WGMMA(name, format, type)                                                                  \
    static __device__ void multiply_##name(float(&d)[4], fragment a, fragment b) {                 \
        asm volatile("wgmma.fence.sync.aligned;\n"                                                 \
                     "wgmma.mma_async.sync.aligned.m64n8k32.f32." type "." type                    \
                     " {%0, %1, %2, %3}, {%4, %4, %5, %5}, %6, 1, 1, 1;\n"                         \
                     "wgmma.commit_group.sync.aligned;\n"                                          \
                     "wgmma.wait_group.sync.aligned 0;"                                            \
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                              \
                     : "r"(a.low), "r"(a.high), "l"(share(b))                                      \
                     : "memory");                                                                  \
    }                                                                                              \
    KERNEL(name, format)

WGMMA(wgmma_e4m3, FORMAT_E4M3, "e4m3")
WGMMA(wgmma_e5m2, FORMAT_E5M2, "e5m2")
#endif
