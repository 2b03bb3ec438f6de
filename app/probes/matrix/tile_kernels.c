#include "probes/matrix/tiles.h"

#include <headroom/kernel.h>

HR_REDUCE_KERNEL(tile_errors, tile_check_args, args, i, int64_t, HR_SUM, 0) {
    return sum_get(args->type, args->sums, i) != args->expected[i % args->period];
}

HR_KERNEL(product_fill, product_fill_args, args, i) {
    storage_put(args->kind, args->numbers, i, product_operand(args->kind, i));
}
