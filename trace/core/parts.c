#include "process.h"

const trace_part *const trace_parts[] = {
    NULL,
};
