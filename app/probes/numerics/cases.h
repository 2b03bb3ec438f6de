/* Seeded random inner products that reach every corner of a matrix unit's arithmetic. */
#ifndef APP_PROBES_NUMERICS_CASES_H
#define APP_PROBES_NUMERICS_CASES_H

#include "numerics/formats.h"

#include <stddef.h>

/* Fills k values of a and of b, and gives c. They depend on nothing but the arguments. */
float random_case(number_format format, uint64_t index, size_t k, float *a, float *b);

#endif
