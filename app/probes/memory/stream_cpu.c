/* Each thread streams through one contiguous share of the window, in the widest vectors, four
 * cache lines a step. The limit is memory; for one core, how many misses it can keep in flight. */
#include "probes/common/vector.h"

#include "probes/common/checksum.h"
#include "probes/memory/stream_kernels.h"

enum { STEP = 256 / VECTOR_BYTES, LANES = VECTOR_BYTES / 8 };

HR_FUNCTION uint32_t read_share(const vector_u32 *b, int64_t vectors) {
    vector_u32 even = {0}, odd = {0};
    for (int64_t i = 0; i < vectors; i += STEP) {
        HR_UNROLL
        for (int k = 0; k < STEP; k += 2) {
            even += b[i + k];
            odd += b[i + k + 1];
        }
    }
    return vector_sum(even + odd);
}

HR_FUNCTION void store_share(const stream_args *s, int64_t first, int64_t vectors, int operation,
                             bool streaming) {
    vector_f64 *a = (vector_f64 *)(s->a + first);
    const vector_f64 *b = (const vector_f64 *)(s->b + first),
                     *c = (const vector_f64 *)(s->c + first);
    vector_u64 bits = {0};
    for (int lane = 0; lane < LANES; lane++)
        bits[lane] = (uint64_t)(first + lane) * STREAM_WRITE_STEP;
    for (int64_t i = 0; i < vectors; i += STEP) {
        HR_UNROLL
        for (int k = 0; k < STEP; k++, bits += LANES * STREAM_WRITE_STEP) {
            vector_f64 value = operation == STREAM_WRITE  ? (vector_f64)bits
                               : operation == STREAM_COPY ? b[i + k]
                                                          : b[i + k] + STREAM_SCALAR * c[i + k];
            OPAQUE(value); /* or a copy would become memcpy, which chooses its own stores */
            vector_store(&a[i + k], value, streaming);
        }
    }
    vector_stores_finish();
}

/* Each call has constant arguments, so each gets a loop of its own. */
HR_FUNCTION void store_either_way(const stream_args *s, int64_t first, int64_t vectors,
                                  int operation) {
    if (s->streaming)
        store_share(s, first, vectors, operation, true);
    else
        store_share(s, first, vectors, operation, false);
}

HR_BLOCK_KERNEL(stream_on_cpu, stream_args, s, block, 1) {
    const int64_t share = s->count / s->blocks, first = s->first + block * share;
    if (s->operation == STREAM_READ)
        hr_atomic_add(CHECKSUM_SLOT(s->checksum, block),
                      read_share((const vector_u32 *)(s->b + first), share / LANES));
    else if (s->operation == STREAM_WRITE)
        store_either_way(s, first, share / LANES, STREAM_WRITE);
    else if (s->operation == STREAM_COPY)
        store_either_way(s, first, share / LANES, STREAM_COPY);
    else
        store_either_way(s, first, share / LANES, STREAM_TRIAD);
}
