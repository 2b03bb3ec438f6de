/* What the host and the kernels share: the arguments, and the kernels' names. */
#ifndef HEAT_H
#define HEAT_H

#include <headroom/kernel_abi.h>

/* A rod of `points` inner points, with one more at each end that stays at zero. */
typedef struct heat_args {
    const double *now;
    double *next;
    int64_t points;
    double rate; /* diffusivity times the time step, over the spacing squared */
} heat_args;

enum { TILE = 256 };

HR_DECLARE_KERNEL(heat_step);
HR_DECLARE_KERNEL(heat_step_tiled);
HR_DECLARE_KERNEL(heat_total);

#endif
