#include "probes/compute/chains_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(chains_fill, chains_args, args, i) {
    args->in[args->first + i] = chain_start(args->type, args->first + i);
    args->out[args->first + i] = 0;
}
