/* Threads stream through the window's shares in rotation, in the widest vectors. The limit
 * is memory; for one core, how many misses it can keep in flight. Cutting the share into several
 * streams, and fetching ahead into L2, raise that number on some CPUs and lower it on others. */
#include "probes/common/vector.h"

#include "probes/common/checksum.h"
#include "probes/memory/stream_kernels.h"

enum { LANES = VECTOR_BYTES / 8, LINE = 8, STEP = 2 * LINE, AHEAD = 1024 };

/* Two cache lines from element `at`. */
HR_FUNCTION void step(const stream_args *s, int64_t at, int operation, bool streaming,
                      vector_u64 lane_bits, vector_u32 *sum) {
    HR_UNROLL
    for (int k = 0; k < STEP; k += LANES) {
        const int64_t i = at + k;
        vector_f64 value = (vector_f64)(lane_bits + (uint64_t)i * STREAM_WRITE_STEP);
        if (operation != STREAM_WRITE)
            value = *(const vector_f64 *)(s->b + i);
        if (operation == STREAM_TRIAD)
            value += STREAM_SCALAR * *(const vector_f64 *)(s->c + i);
        OPAQUE(value); /* or a copy would become memcpy, which chooses its own stores */
        if (operation == STREAM_READ)
            *sum += (vector_u32)value;
        else
            vector_store((vector_f64 *)(s->a + i), value, streaming);
    }
}

HR_FUNCTION void fetch(const stream_args *s, int64_t at, int operation) {
    HR_UNROLL
    for (int k = 0; k < STEP; k += LINE) {
        __builtin_prefetch(s->b + at + k, 0, 2);
        if (operation == STREAM_TRIAD)
            __builtin_prefetch(s->c + at + k, 0, 2);
    }
}

HR_FUNCTION void run_share(const stream_args *s, int64_t first, int operation, bool streaming) {
    const int64_t share = s->share;
    const int64_t length = share / s->way.streams, ahead = AHEAD / s->way.streams;
    vector_u64 lane_bits = {0};
    vector_u32 sum = {0};
    for (int lane = 0; lane < LANES; lane++)
        lane_bits[lane] = (uint64_t)lane * STREAM_WRITE_STEP;
    for (int64_t i = first; i < first + length; i += STEP) {
        for (int64_t at = i; at < first + share; at += length) {
            if (operation != STREAM_WRITE && s->way.prefetch)
                fetch(s, at + ahead, operation);
            step(s, at, operation, streaming, lane_bits, &sum);
        }
    }
    vector_stores_finish();
    if (operation == STREAM_READ)
        hr_atomic_add(CHECKSUM_SLOT(s->checksum, first / share), vector_sum(sum));
}

/* Each call has constant arguments, so each gets a loop of its own. */
HR_FUNCTION void run_storing(const stream_args *s, int64_t first, int operation) {
    if (s->way.streaming)
        run_share(s, first, operation, true);
    else
        run_share(s, first, operation, false);
}

HR_BLOCK_KERNEL(stream_on_cpu, stream_args, s, block, 1) {
    for (int64_t first = s->first + block * s->share; first < s->first + s->count;
         first += s->blocks * s->share) {
        if (s->operation == STREAM_READ)
            run_share(s, first, STREAM_READ, false);
        else if (s->operation == STREAM_WRITE)
            run_storing(s, first, STREAM_WRITE);
        else if (s->operation == STREAM_COPY)
            run_storing(s, first, STREAM_COPY);
        else
            run_storing(s, first, STREAM_TRIAD);
    }
}
