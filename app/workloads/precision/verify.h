/* Whether a device's product is one that the form can give. */
#ifndef APP_WORKLOADS_PRECISION_VERIFY_H
#define APP_WORKLOADS_PRECISION_VERIFY_H

#include "workloads/precision/sample.h"

/* Holds the sample's results against a double-precision product of its parts, which are those of
 * `form`. OUTCOME_WRONG_ANSWER if one strays further than the worst rounding could take it. */
outcome verify_product(const product_sample *sample, const product_form *form);

#endif
