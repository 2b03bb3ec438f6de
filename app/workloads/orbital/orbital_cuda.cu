/* The sum of a tile's terms on an NVIDIA GPU: one block a tile, limited by the issue of FMAs, with
 * the writing of the grid close behind.
 *
 * The tile's factors are copied once into shared memory, term after term as Z, X, Y, X, Y and so
 * on. Each thread keeps a brick of BX by BY by BZ points in registers. It builds the brick's W
 * itself, which costs a few FMAs more than sharing it would, but no store and no barrier: warps run
 * apart, and one's writes overlap another's arithmetic. Neighbouring lanes hold neighbouring
 * vectors of z, so that they store whole sectors. The order of operations is the portable
 * kernel's. */
#include "workloads/orbital/tiles.h"

#include <cuda_pipeline.h>

#ifndef BX
#define BX 2
#define BY 4
#define BZ 16
#endif
#ifndef BLOCKS
#define BLOCKS 3
#endif
#ifndef UNROLL
#define UNROLL 1
#endif
#ifndef STORE
#define STORE __stcs
#endif
constexpr int unroll = UNROLL;

enum {
    WARP = 32,
    WARPS = CUDA_THREADS / WARP,
    Z_LANES = TILE / BZ,
    Y_LANES = TILE / BY,
    WARP_PLANES = WARP / (Z_LANES * Y_LANES) * BX,
    ROW_VECTORS = TILE / 4
};

static_assert(WARP_PLANES > 0, "a warp covers whole planes of a tile");

#define INLINE static __device__ __forceinline__
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

typedef float brick[BX][BY][BZ];

/* A brick's first point in its tile. Its z come in fours, Z_LANES fours apart. */
struct corner {
    int x, y, z;
};

/* The terms that are in shared memory. */
struct staged {
    int count;
    int with_parts[MAX_PARTS + 1];
};

extern __shared__ __align__(128) float rows[];

/* The sum of `own` over this thread and those before it. */
INLINE int running_total(int own) {
    __shared__ int warp_totals[WARPS];
    for (int step = 1; step < WARP; step *= 2) {
        const int before = __shfl_up_sync(~0U, own, step);
        own += threadIdx.x % WARP >= step ? before : 0;
    }
    if (threadIdx.x % WARP == WARP - 1)
        warp_totals[threadIdx.x / WARP] = own;
    __syncthreads();
    EACH(warp, WARPS - 1) own += warp < threadIdx.x / WARP ? warp_totals[warp] : 0;
    return own;
}

/* Each thread finds the rows of one term, and then all copy as many terms as fit. */
INLINE void stage(const orbital_args &args, const orbital_tile &tile, int first, staged &terms) {
    __shared__ const float *sources[CUDA_ROWS];
    const bool exists = first + threadIdx.x < tile.kept_count;
    const int term = exists ? tile.kept[first + threadIdx.x] : 0;
    const orbital_term one = args.terms[term];
    const int end = running_total(1 + 2 * one.parts);
    const bool fits = exists && end <= CUDA_ROWS;
    if (fits) {
        const float **source = sources + end - (1 + 2 * one.parts);
        *source++ = orbital_row(&args, &tile, 2, term);
        for (int part = one.first_part; part < one.first_part + one.parts; part++) {
            *source++ = orbital_row(&args, &tile, 0, part);
            *source++ = orbital_row(&args, &tile, 1, part);
        }
    }
    int count = 0, row_count = 0;
    for (int parts = 1; parts <= MAX_PARTS; parts++) {
        const int found = __syncthreads_count(fits && one.parts == parts);
        count += found;
        row_count += found * (1 + 2 * parts);
        if (threadIdx.x == 0) {
            terms.with_parts[parts] = found;
            terms.count = count;
        }
    }
    for (int i = threadIdx.x; i < row_count * ROW_VECTORS; i += CUDA_THREADS)
        __pipeline_memcpy_async(rows + 4 * i, sources[i / ROW_VECTORS] + i % ROW_VECTORS * 4, 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

template <int COUNT> struct __align__(COUNT >= 4 ? 16 : COUNT * sizeof(float)) floats {
    float at[COUNT];
};

template <int COUNT> INLINE floats<COUNT> load(const float *from) {
    return *(const floats<COUNT> *)from;
}

INLINE void add_term(const float *term, int parts, corner at, brick &sums) {
    float w[BX][BY];
    floats<BX> x = load<BX>(term + TILE + at.x);
    floats<BY> y = load<BY>(term + 2 * TILE + at.y);
    EACH(i, BX) EACH(j, BY) w[i][j] = x.at[i] * y.at[j];
#pragma unroll
    for (int part = 1; part < MAX_PARTS && part < parts; part++) {
        x = load<BX>(term + (1 + 2 * part) * TILE + at.x);
        y = load<BY>(term + (2 + 2 * part) * TILE + at.y);
        EACH(i, BX) EACH(j, BY) w[i][j] = fmaf(x.at[i], y.at[j], w[i][j]);
    }
    EACH(v, BZ / 4) {
        const floats<4> z = load<4>(term + at.z + 4 * Z_LANES * v);
        EACH(i, BX) EACH(j, BY) EACH(k, 4) {
            sums[i][j][4 * v + k] = fmaf(w[i][j], z.at[k], sums[i][j][4 * v + k]);
        }
    }
}

INLINE void add_run(const float *&term, const staged &terms, int parts, corner at, brick &sums) {
#pragma unroll unroll
    for (int left = terms.with_parts[parts]; left > 0; left--, term += (1 + 2 * parts) * TILE)
        add_term(term, parts, at, sums);
}

/* Terms of s, p and d shells get loops of their own, in which `parts` is a constant. */
INLINE void add_terms(const staged &terms, corner at, brick &sums) {
    const float *term = rows;
    EACH(i, 3) add_run(term, terms, i + 1, at, sums);
#pragma unroll 1
    for (int parts = 4; parts <= MAX_PARTS; parts++)
        add_run(term, terms, parts, at, sums);
}

/* Moves a brick to the grid or from it, point by point if rows are not aligned. */
template <bool STORES, bool ALIGNED>
INLINE void move_brick(const orbital_tile &tile, int64_t pitch, corner at, brick &sums) {
    /* Or the compiler works out every address before the sums, and spills them. */
    asm volatile("" : "+r"(at.x), "+r"(at.y), "+r"(at.z), "+l"(pitch));
    float *first = tile.values + at.x * tile.plane + at.y * pitch + at.z;
    EACH(i, BX) EACH(j, BY) EACH(v, BZ / 4) {
        float *point = first + i * tile.plane + j * pitch + 4 * Z_LANES * v;
        float *sum = &sums[i][j][4 * v];
        const bool inside = at.x + i < tile.size[0] && at.y + j < tile.size[1];
        const int z = at.z + 4 * Z_LANES * v;
        if (ALIGNED && STORES) {
            /* The padding too, so that no sector is written in part. */
            if (inside && z / 8 * 8 < tile.size[2])
                STORE((float4 *)point, make_float4(sum[0], sum[1], sum[2], sum[3]));
        } else {
            EACH(k, 4) {
                if (inside && z + k < tile.size[2])
                    (STORES ? point : sum)[k] = (STORES ? sum : point)[k];
            }
        }
    }
}

INLINE void sum_brick(const orbital_tile &tile, int64_t pitch, const staged &terms, bool adds,
                      corner at) {
    brick sums = {};
    if (adds)
        move_brick<false, false>(tile, pitch, at, sums);
#ifndef NO_MATH
    add_terms(terms, at, sums);
#endif
#ifdef NO_STORE
    if (pitch > 1)
        pitch = 0;
    if (sums[0][0][0] != 123.0f)
        return;
#endif
    if (pitch % ROW_ALIGNMENT == 0)
        move_brick<true, true>(tile, pitch, at, sums);
    else
        move_brick<true, false>(tile, pitch, at, sums);
}

extern "C" __global__ void __launch_bounds__(CUDA_THREADS, BLOCKS)
    orbital_sum_cuda(const __grid_constant__ orbital_args args) {
    __shared__ staged terms;
    const orbital_tile tile = orbital_tile_at(&args, blockIdx.x);
    const int lane = threadIdx.x % WARP;
    const int x = lane / (Z_LANES * Y_LANES) * BX;
    const int y = lane / Z_LANES % Y_LANES * BY, z = lane % Z_LANES * 4;
    int done = 0;
    do {
        stage(args, tile, done, terms);
#pragma unroll 1
        for (int plane = threadIdx.x / WARP * WARP_PLANES; plane < tile.size[0];
             plane += WARPS * WARP_PLANES)
            sum_brick(tile, args.pitch, terms, done > 0, corner{plane + x, y, z});
        done += terms.count;
    } while (done < tile.kept_count);
}
