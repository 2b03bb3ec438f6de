/* Eight inner products a tile: case g is row g of A and column g of B, and its answer lies on the
 * diagonal of D. Every group of eight rows gets the same A, and the tiles take turns over which
 * group they read, so that all of the instruction's rows are tried. */
#include "numerics/formats.h"
#include "probes/numerics/inner_products.h"

/* Below FP64, lane 4 g + t holds bytes 4 t to 4 t + 3 of each half of row or column g. */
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

/* Where a thread's case starts, and its four elements of D. */
template <typename real> struct tile {
    const real *a, *b;
    real d[4];
};

static __device__ __attribute__((unused)) int own_case() {
    return blockIdx.x * TILE_CASES + threadIdx.x % 32 / 4;
}

template <typename real> static __device__ tile<real> open_tile(const inner_products_args &args) {
    const int64_t index = min(own_case(), args.count - 1);
    const real c = ((const real *)args.c)[index];
    return {
        (const real *)args.a + index * args.k, (const real *)args.b + index * args.k, {c, c, c, c}};
}

template <typename real>
static __device__ void store(const inner_products_args &args, const real (&d)[4], int groups) {
    const int g = threadIdx.x % 32 / 4, group = blockIdx.x % groups;
    if (own_case() < args.count && threadIdx.x % 4 == g / 2 && threadIdx.x / 32 == group / 2)
        ((real *)args.d)[own_case()] = group % 2 ? (g % 2 ? d[3] : d[2]) : (g % 2 ? d[1] : d[0]);
}

template <number_format format, void multiply(float (&)[4], fragment, fragment)>
static __device__ void run_tile(const inner_products_args &args) {
    tile<float> own = open_tile<float>(args);
    for (int i = 0; i < args.k; i += INSTRUCTION_BYTES / format_describe(format).bytes)
        multiply(own.d, load<format>(own.a + i), load<format>(own.b + i));
    store(args, own.d, blockDim.x / 16);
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

extern "C" __global__ void mma_fp64(inner_products_args args) {
    tile<double> own = open_tile<double>(args);
    for (int i = 0; i < args.k; i += 4)
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(own.d[0]), "+d"(own.d[1])
            : "d"(own.a[i + threadIdx.x % 4]), "d"(own.b[i + threadIdx.x % 4]));
    store(args, own.d, 1);
}
#endif

#if __CUDA_ARCH__ >= 900
extern "C" __global__ void mma_fp64_wide(inner_products_args args) {
    tile<double> own = open_tile<double>(args);
    for (int i = 0; i < args.k; i += 16) {
        const double *a = own.a + i + threadIdx.x % 4, *b = own.b + i + threadIdx.x % 4;
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
                     "{%4, %4, %5, %5, %6, %6, %7, %7}, {%8, %9, %10, %11}, {%0, %1, %2, %3};"
                     : "+d"(own.d[0]), "+d"(own.d[1]), "+d"(own.d[2]), "+d"(own.d[3])
                     : "d"(a[0]), "d"(a[4]), "d"(a[8]), "d"(a[12]), "d"(b[0]), "d"(b[4]), "d"(b[8]),
                       "d"(b[12]));
    }
    store(args, own.d, 2);
}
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
