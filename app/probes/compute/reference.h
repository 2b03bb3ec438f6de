/* What the compute kernels must give, in scalar arithmetic on the host. */
#ifndef APP_PROBES_COMPUTE_REFERENCE_H
#define APP_PROBES_COMPUTE_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>

/* A word after `steps` steps. Without `fused`, the product is rounded before the addition. */
uint64_t chain_reference(int32_t type, uint64_t word, int32_t steps, bool fused);

#endif
