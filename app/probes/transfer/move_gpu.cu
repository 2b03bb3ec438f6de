/* A grid-stride copy of 16 bytes a thread. One block an SM keeps a megabyte in flight, which fills
 * the link and leaves room for a second kernel going the other way. */
#include "probes/transfer/move.h"

extern "C" __global__ void __launch_bounds__(MOVE_THREADS) move_bytes(move_args args) {
    const uint64_t stride = (uint64_t)gridDim.x * MOVE_THREADS;
    for (uint64_t i = (uint64_t)blockIdx.x * MOVE_THREADS + threadIdx.x; i < args.bytes / 16;
         i += stride)
        ((uint4 *)args.to)[i] = ((const uint4 *)args.from)[i];
}
