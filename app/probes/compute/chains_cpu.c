/* Each thread holds enough vectors in registers to cover the multiply-add's latency on every port,
 * and fetches those for later rounds meanwhile. The limit is the vector units. Baseline x86-64 has
 * no fused instruction, and multiplies and then adds. */
#include "probes/common/vector.h"

#include "probes/compute/chains_kernels.h"

enum { CHAINS = VECTOR_BYTES == 64 ? 24 : 12, AHEAD = 4096 / VECTOR_BYTES };

HR_FUNCTION vector_f64 step(vector_f64 x, int type, vector_u32 factor, vector_u32 term) {
    if (type == CHAIN_INT32)
        return (vector_f64)((vector_u32)x * factor + term);
#if defined(__AVX512F__) && CHAINS_HAVE_CPU_FP16
    if (type == CHAIN_FP16) {
        __asm__("vfmadd213ph %1, %0, %0" : "+v"(x) : "v"(term));
        return x;
    }
#endif
#ifdef __FMA__
    if (type == CHAIN_FP64)
        return INTRINSIC(fmadd_pd)(x, x, (vector_f64)term);
    return (vector_f64)INTRINSIC(fmadd_ps)((vector_f32)x, (vector_f32)x, (vector_f32)term);
#else
    return type == CHAIN_FP64 ? x * x + (vector_f64)term
                              : (vector_f64)((vector_f32)x * (vector_f32)x + (vector_f32)term);
#endif
}

HR_FUNCTION void run_share(const chains_args *args, int64_t block, int type, vector_u32 term) {
    const int64_t words = args->count / args->blocks, first = args->first + block * words;
    const vector_f64 *in = (const vector_f64 *)(args->in + first);
    vector_f64 *out = (vector_f64 *)(args->out + first), x[CHAINS];
    const vector_u32 factor = (vector_u32){0} + args->factor;
    for (int64_t i = 0; i < words * 8 / VECTOR_BYTES; i += CHAINS) {
        HR_UNROLL
        for (int k = 0; k < CHAINS; k++) {
            x[k] = in[i + k];
            if (k * VECTOR_BYTES % 64 == 0)
                __builtin_prefetch(&in[i + k] + AHEAD);
        }
#pragma GCC unroll 4
        for (int32_t n = args->steps; n > 0; n--) {
            HR_UNROLL
            for (int k = 0; k < CHAINS; k++)
                x[k] = step(x[k], type, factor, term);
        }
        HR_UNROLL
        for (int k = 0; k < CHAINS; k++)
            vector_store(&out[i + k], x[k], true);
    }
    vector_stores_finish();
}

HR_BLOCK_KERNEL(chains_on_cpu, chains_args, args, block, 1) {
    if (args->type == CHAIN_FP64)
        run_share(args, block, CHAIN_FP64, (vector_u32)((vector_f64){0} + CHAIN_FP64_TERM));
    else if (args->type == CHAIN_FP32)
        run_share(args, block, CHAIN_FP32, (vector_u32)((vector_f32){0} + CHAIN_FP32_TERM));
    else if (args->type == CHAIN_FP16)
        run_share(args, block, CHAIN_FP16, (vector_u32){0} + CHAIN_FP16_TERMS);
    else
        run_share(args, block, CHAIN_INT32, (vector_u32){0} + args->term);
}
