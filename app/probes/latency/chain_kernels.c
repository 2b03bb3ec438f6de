#include "probes/latency/chain_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(chain_link, chain_args, chain, k) {
    const uint32_t next = k + 1 == chain->nodes ? 0 : (uint32_t)k + 1;
    *(char **)chain_node(chain, (uint32_t)k) = chain_node(chain, next);
}
