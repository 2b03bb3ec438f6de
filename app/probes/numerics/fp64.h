/* FP64 matrix instructions are meant to be IEEE arithmetic, so there is one model to try. */
#ifndef APP_PROBES_NUMERICS_FP64_H
#define APP_PROBES_NUMERICS_FP64_H

#include "probes/numerics/unit.h"

/* Whether the unit gives the bits of c = fma(a[i], b[i], c) for each i in turn, on `count` random
 * cases whose k are multiples of 16. If not: OUTCOME_WRONG_ANSWER, and the first that differs. */
outcome confirm_fma_chain(unit_function *evaluate, void *state, size_t count);

#endif
