#ifndef STENCIL_KERNELS_H
#define STENCIL_KERNELS_H

#include <headroom/kernel_abi.h>

/* A block of at least 2 x 2 owned cells, with one layer of ghosts. */
typedef struct stencil_args {
    const double *u;
    double *next;
    int64_t nx, ny;
} stencil_args;

HR_DECLARE_KERNEL(diffuse_interior);  /* the (nx - 2) (ny - 2) cells that read no ghost */
HR_DECLARE_KERNEL(diffuse_perimeter); /* the 2 (nx + ny) - 4 that do */

#endif
