/* What replaces plain.c's decomposition and sum, in ported.c and on_device.c. */
#ifndef STENCIL_PORT_H
#define STENCIL_PORT_H

#include "problem.h"

#include <headroom/halo.h>
#include <headroom/mpi.h>
#include <headroom/sum.h>

static inline void check(hr_status status) {
    if (status != HR_OK)
        stop(hr_error_message(), status == HR_ERROR_UNAVAILABLE ? 5 : 1);
}

static inline block decompose(hr_comm **comm, hr_pattern **pattern) {
    const hr_blocks grid = {
        .size = sizeof grid, .extent = {NX, NY}, .ghosts = {1, 1}, .periodic = {1, 0}};
    hr_domain_info mine = {.size = sizeof mine};
    check(hr_comm_from_mpi(MPI_COMM_WORLD, comm));
    check(hr_pattern_from_blocks(*comm, &grid, pattern));
    check(hr_pattern_describe(*pattern, 0, &mine));
    return (block){(int)mine.origin[0], (int)mine.origin[1], (int)mine.extent[0],
                   (int)mine.extent[1]};
}

static inline double heat_of(hr_comm *comm, block b, const double *u) {
    hr_sum total = {0};
    double heat = 0;
    for (int j = 1; j <= b.ny; j++)
        check(hr_sum_add(NULL, &total, &u[at(b, 1, j)], b.nx));
    check(hr_sum_allreduce(comm, &total, 1));
    check(hr_sum_round(NULL, &total, 1, &heat));
    return heat;
}

#endif
