/* cuBLAS's product of two square random matrices, which the instructions are held against. */
#ifndef APP_PROBES_MATRIX_PRODUCT_H
#define APP_PROBES_MATRIX_PRODUCT_H

#include "probes/matrix/instructions.h"

/* Times the product, and checks it. `plan` gives only how long to sample. OUTCOME_UNAVAILABLE, with
 * the reason, without cuBLAS, the format or the memory. */
outcome product_time(task *work, matrix_format format, int64_t size, timing_plan plan,
                     timing *measured);

/* Holds some entries of `sums`, on the device, against dot products of product_operand. */
outcome product_verify(task *work, matrix_format format, int64_t size, const void *sums);

#endif
