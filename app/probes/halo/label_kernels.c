#include "probes/halo/label_kernels.h"

#include "measure/common_kernels.h"

#include <headroom/kernel.h>

#define POISON 0x7ff8deaddeaddeadU /* a NaN */

HR_FUNCTION uint64_t expected(const label_args *args, int64_t i, bool exchanged) {
    const int64_t label = args->labels[i / args->levels];
    if (label == LABEL_PADDING || (label < 0 && !exchanged))
        return POISON;
    return pattern_bits(args->seed,
                        (label < 0 ? -1 - label : label) * args->levels + i % args->levels);
}

HR_KERNEL(label_fill, label_args, args, i) {
    args->values[i] = expected(args, i, false);
}

HR_REDUCE_KERNEL(label_count_wrong, label_args, args, i, int64_t, HR_SUM, 0) {
    return args->values[i] != expected(args, i, true);
}
