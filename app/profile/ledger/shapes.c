#include "profile/ledger/shapes.h"

#include <math.h>

/* Two warps for each of a multiprocessor's four schedulers. Tuned matrix kernels reach their roof
 * with no more, so a kernel that has as many is never said to lack parallelism. */
enum { WARP = 32, ENOUGH_WARPS = 8, REGISTER_STEP = 8, RESERVED_SHARED_BYTES = 1024 };

shape shape_of(const trace_event *kernel) {
    const uint32_t *grid = kernel->kernel.grid;
    const uint16_t *block = kernel->kernel.block;
    return (shape){(uint64_t)grid[0] * grid[1] * grid[2], (uint32_t)block[0] * block[1] * block[2],
                   kernel->kernel.registers, kernel->kernel.shared_bytes};
}

static double warps_of(shape launch) {
    return fmax(ceil((double)launch.threads / WARP), 1);
}

static double resident_blocks(shape launch, const trace_device *gpu) {
    const double threads = warps_of(launch) * WARP;
    const double registers =
        fmax(ceil((double)launch.registers / REGISTER_STEP), 1) * REGISTER_STEP;
    const double shared = (double)launch.shared_bytes + RESERVED_SHARED_BYTES;
    const double most =
        fmin(fmin(gpu->unit_blocks, gpu->unit_threads / threads),
             fmin(gpu->unit_registers / (registers * threads), gpu->unit_shared_bytes / shared));
    return fmax(floor(most), 1);
}

double shape_occupancy(shape launch, const trace_device *gpu) {
    if (gpu->unit_threads <= 0)
        return 0;
    return resident_blocks(launch, gpu) * warps_of(launch) * WARP / gpu->unit_threads;
}

double shape_fill(shape launch, const trace_device *gpu) {
    if (gpu->units <= 0 || launch.blocks == 0 ||
        launch.blocks >= (uint64_t)gpu->units * ENOUGH_WARPS)
        return 1;
    const double enough = fmin(resident_blocks(launch, gpu), ceil(ENOUGH_WARPS / warps_of(launch)));
    return fmin((double)launch.blocks / (enough * gpu->units), 1);
}
