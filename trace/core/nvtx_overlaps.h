/* NVTX's start and end: ranges that do not nest, and that any thread may end. */
#ifndef TRACE_CORE_NVTX_OVERLAPS_H
#define TRACE_CORE_NVTX_OVERLAPS_H

#include "tally.h"

/* Gives an id that is never given again, or 0 if the range is not recorded. */
uint64_t overlap_start(const tally_key *key);
void overlap_end(uint64_t id);

#endif
