#include "process.h"
#include "stacks.h"

extern const trace_part tallies_part;

const trace_part *const trace_parts[] = {
    &stacks_part,
    &sampler_part,
    &tallies_part,
    NULL,
};
