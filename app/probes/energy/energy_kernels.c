#include "probes/energy/energy_kernels.h"

#include <headroom/kernel.h>

#define DEFINE_MOTIF(name)                                                                         \
    HR_KERNEL(energy_##name, motif_args, args, i) {                                                \
        args->out[i] = motif_##name(args, true, i);                                                \
    }

EACH_MOTIF(DEFINE_MOTIF)

HR_KERNEL(energy_fill, motif_args, args, i) {
    args->wide[i] = motif_input(i);
    args->narrow[i] = (float)motif_input(i);
}

HR_REDUCE_KERNEL(energy_plain_sum, motif_args, args, i, double, HR_SUM, 0) {
    return args->wide[i] * (args->steps ? args->wide[i + args->steps] : 1);
}
