/* The line that opens a run: what ran, on what, and where it was placed. */
#ifndef APP_MEASURE_CONTEXT_H
#define APP_MEASURE_CONTEXT_H

#include "measure/targets.h"

/* A new reference. */
json_t *context_line(const machine *node, const target_list *targets);

#endif
