#include "stencil_kernels.h"

#include <headroom/kernel.h>

HR_FUNCTION void diffuse_cell(const stencil_args *a, int64_t i, int64_t j) {
    const int64_t row = a->nx + 2, cell = j * row + i;
    const double x = a->u[cell - 1] + a->u[cell + 1];
    const double y = a->u[cell - row] + a->u[cell + row];
    a->next[cell] = 0.2 * (x + y + a->u[cell]);
}

HR_KERNEL(diffuse_interior, stencil_args, a, k) {
    diffuse_cell(a, 2 + k % (a->nx - 2), 2 + k / (a->nx - 2));
}

/* The first and last rows, and then the two ends of each row between them. */
HR_KERNEL(diffuse_perimeter, stencil_args, a, k) {
    if (k < 2 * a->nx)
        diffuse_cell(a, 1 + k / 2, k % 2 ? a->ny : 1);
    else
        diffuse_cell(a, k % 2 ? a->nx : 1, 2 + k / 2 - a->nx);
}
