/* The sum of a tile's terms on an NVIDIA GPU: one block a tile, limited by the issue of FMAs, with
 * the writing of the grid close behind.
 *
 * The tile's factors are copied once into shared memory, term after term as Z, X, Y, X, Y and so
 * on. Each thread keeps a brick of BX by BY by BZ points in registers. It builds the brick's W
 * itself, which costs a few FMAs more than sharing it would, but no store and no barrier: warps run
 * apart, and one's writes overlap another's arithmetic. Neighbouring lanes hold neighbouring
 * vectors of z, so that they store whole sectors. The order of operations at each point is the
 * portable kernel's.
 *
 * Of the bricks of 128 points, this shape has the fewest conflicts between register banks. */
#include "workloads/orbital/tiles.h"

#include <cuda_pipeline.h>

enum { BX = 2, BY = 8, BZ = 8, BLOCKS_A_UNIT = 3 };
enum {
    WARP = 32,
    WARPS = CUDA_THREADS / WARP,
    Z_LANES = TILE / BZ,
    Y_LANES = TILE / BY,
    WARP_PLANES = WARP / (Z_LANES * Y_LANES) * BX,
    ROW_LANES = TILE / 4
};
static_assert(WARP_PLANES > 0, "a warp covers whole planes of a tile");

#define INLINE static __device__ __forceinline__
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

typedef float brick[BX][BY][BZ];

/* A brick's first point in its tile. Its z come in fours, Z_LANES fours apart. */
struct corner {
    int x, y, z;
};

extern __shared__ __align__(128) float rows[];
/* The row after the terms that have so many parts, or 0 if there are none. */
static __shared__ int run_ends[MAX_PARTS + 1];
static __shared__ const float *row_sources[CUDA_ROWS];

/* The sum of `own` over this thread and those before it. Includes a barrier. */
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

/* Each thread finds the rows of one term, from `first` on. Gives how many terms fit. */
INLINE int place_terms(const orbital_args &args, const orbital_tile &tile, int first) {
    const bool exists = first + threadIdx.x < tile.kept_count;
    const int term = exists ? tile.kept[first + threadIdx.x] : 0;
    const orbital_term one = args.terms[term];
    if (threadIdx.x <= MAX_PARTS)
        run_ends[threadIdx.x] = 0;
    const int end = running_total(1 + 2 * one.parts);
    const bool fits = exists && end <= CUDA_ROWS;
    if (fits) {
        const float **source = row_sources + end - (1 + 2 * one.parts);
        *source++ = orbital_row(&args, &tile, 2, term);
#pragma unroll 1
        for (int part = one.first_part; part < one.first_part + one.parts; part++) {
            *source++ = orbital_row(&args, &tile, 0, part);
            *source++ = orbital_row(&args, &tile, 1, part);
        }
        atomicMax(&run_ends[one.parts], end);
    }
    return __syncthreads_count(fits);
}

INLINE void copy_rows() {
    const int column = threadIdx.x % ROW_LANES * 4;
    int count = 0;
    EACH(i, MAX_PARTS) count = max(count, run_ends[i + 1]);
#pragma unroll 4
    for (int row = threadIdx.x / ROW_LANES; row < count; row += CUDA_THREADS / ROW_LANES)
        __pipeline_memcpy_async(rows + row * TILE + column, row_sources[row] + column, 16);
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
    floats<4> z[BZ / 4];
    EACH(v, BZ / 4) z[v] = load<4>(term + at.z + 4 * Z_LANES * v);
    /* To and fro, so that each FMA reuses an operand of the one before. */
    EACH(i, BX) EACH(j, BY) EACH(step, BZ) {
        const int k = j % 2 ? BZ - 1 - step : step;
        sums[i][j][k] = fmaf(w[i][j], z[k / 4].at[k % 4], sums[i][j][k]);
    }
}

INLINE void add_run(const float *&term, int parts, corner at, brick &sums) {
#pragma unroll 1
    for (const float *end = rows + run_ends[parts] * TILE; term < end;
         term += (1 + 2 * parts) * TILE)
        add_term(term, parts, at, sums);
}

/* The terms of s, p and d shells get loops of their own, in which `parts` is a constant. */
INLINE void add_terms(corner at, brick &sums) {
    const float *term = rows;
    EACH(i, 3) add_run(term, i + 1, at, sums);
    static_assert(MAX_PARTS == 6, "these are the other runs");
    if (run_ends[4] | run_ends[5] | run_ends[6]) {
#pragma unroll 1
        for (int parts = 4; parts <= MAX_PARTS; parts++)
            add_run(term, parts, at, sums);
    }
}

/* Calls visit(point, sum, inside, left) for each four of a brick's z. `inside` says whether its row
 * is in the grid, and `left` how many of the tile's z remain from there on. */
template <typename Visit>
INLINE void each_four(const orbital_tile &tile, int64_t pitch, corner at, brick &sums,
                      Visit visit) {
    /* Or the compiler works out every address before the sums, and spills them. */
    asm volatile("" : "+r"(at.x), "+r"(at.y), "+r"(at.z), "+l"(pitch));
    float *first = tile.values + at.x * tile.plane + at.y * pitch + at.z;
    EACH(i, BX) EACH(j, BY) EACH(v, BZ / 4) {
        const int z = 4 * Z_LANES * v;
        const bool inside = at.x + i < tile.size[0] && at.y + j < tile.size[1];
        visit(first + i * tile.plane + j * pitch + z, &sums[i][j][4 * v], inside,
              tile.size[2] - at.z - z);
    }
}

INLINE void store_brick(const orbital_tile &tile, int64_t pitch, corner at, brick &sums) {
    if (pitch % ROW_ALIGNMENT != 0) {
        each_four(tile, pitch, at, sums, [](float *point, float *sum, bool inside, int left) {
            EACH(k, 4) if (inside && k < left) point[k] = sum[k];
        });
        return;
    }
    /* A product that the compiler cannot see through frees the sums from the four adjacent
     * registers of a vector, and so lets it choose their banks. */
    const float one = (float)min(tile.size[2], 1);
    each_four(tile, pitch, at, sums, [=](float *point, float *sum, bool inside, int left) {
        /* Padding too, so that no sector is written in part. */
        if (inside && left + at.z % 8 > 0)
            __stcs((float4 *)point, {sum[0] * one, sum[1] * one, sum[2] * one, sum[3] * one});
    });
}

INLINE void sum_brick(const orbital_tile &tile, int64_t pitch, bool resumes, corner at) {
    brick sums = {};
    if (resumes)
        each_four(tile, pitch, at, sums, [](float *point, float *sum, bool inside, int left) {
            EACH(k, 4) if (inside && k < left) sum[k] = point[k];
        });
    add_terms(at, sums);
    store_brick(tile, pitch, at, sums);
}

/* A tile with more terms than fit takes further rounds, which resume from the grid. */
extern "C" __global__ void __launch_bounds__(CUDA_THREADS, BLOCKS_A_UNIT)
    orbital_sum_cuda(const __grid_constant__ orbital_args args) {
    const orbital_tile tile = orbital_tile_at(&args, blockIdx.x);
    const int lane = threadIdx.x % WARP;
    const int x = lane / (Z_LANES * Y_LANES) * BX;
    const int y = lane / Z_LANES % Y_LANES * BY, z = lane % Z_LANES * 4;
    int done = 0;
    do {
        if (done > 0)
            __syncthreads();
        const int count = place_terms(args, tile, done);
        copy_rows();
#pragma unroll 1
        for (int plane = threadIdx.x / WARP * WARP_PLANES; plane < tile.size[0];
             plane += WARPS * WARP_PLANES)
            sum_brick(tile, args.pitch, done > 0, corner{plane + x, y, z});
        done += count;
    } while (done < tile.kept_count);
}
