/* Values that follow from a cell's global id, so that a ghost can be checked where it lies. */
#ifndef APP_PROBES_HALO_LABEL_KERNELS_H
#define APP_PROBES_HALO_LABEL_KERNELS_H

#include <headroom/kernel_abi.h>
#include <stdint.h>

/* A cell's label is its id if it is owned, -1 - id if it is a ghost, and otherwise this. */
#define LABEL_PADDING INT64_MIN

typedef struct label_args {
    uint64_t *values; /* [cells][levels]; a launch has an index for each */
    const int64_t *labels;
    int64_t levels;
    uint64_t seed;
} label_args;

/* Poisons all but the owned cells. */
HR_DECLARE_KERNEL(label_fill);
/* A reduction to an int64_t. Padding must still be poisoned. */
HR_DECLARE_KERNEL(label_count_wrong);

#endif
