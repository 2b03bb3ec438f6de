#include "probes/memory/stream_kernels.h"

#include "measure/common_kernels.h"

#include <headroom/kernel.h>

HR_REDUCE_KERNEL(stream_count_wrong, stream_args, s, index, int64_t, HR_SUM, 0) {
    const int64_t i = s->first + index;
    const double scalar = s->operation == STREAM_TRIAD ? STREAM_SCALAR : 0;
    const double sum = pattern_value(STREAM_SEED_B, i) + scalar * pattern_value(STREAM_SEED_C, i);
    const uint64_t written = (uint64_t)i * STREAM_WRITE_STEP;
    const uint64_t expected = s->operation == STREAM_WRITE ? written : bits_of_double(sum);
    const uint64_t found = bits_of_double(s->a[i]);
    s->a[i] = -1;
    return found != expected;
}
