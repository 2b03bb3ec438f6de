/* How much of a GPU a launch can use. */
#ifndef APP_PROFILE_LEDGER_SHAPES_H
#define APP_PROFILE_LEDGER_SHAPES_H

#include "events.h"

typedef struct shape {
    uint64_t blocks;
    uint32_t threads, registers, shared_bytes; /* of a block, a thread and a block */
} shape;

shape shape_of(const trace_event *kernel);

/* The share of a multiprocessor's threads that its blocks can hold. 0 if the GPU is not known. */
double shape_occupancy(shape launch, const trace_device *gpu);

/* Its blocks over those that would keep every multiprocessor at work, up to 1. */
double shape_fill(shape launch, const trace_device *gpu);

#endif
