#include "share_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(orbit, orbit_args, a, i) {
    double x = a->from[i] + 1e-9 * (double)(a->first + i);
    for (int32_t step = 0; step < a->steps; step++)
        x = 3.9 * x * (1 - x);
    a->to[i] = x;
}
