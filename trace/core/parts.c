#include "process.h"
#include "stacks.h"

const trace_part *const trace_parts[] = {
    &stacks_part,
    &sampler_part,
    NULL,
};
