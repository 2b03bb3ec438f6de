/* Holds a model against a matrix unit, bit for bit, on random inner products. */
#ifndef APP_PROBES_NUMERICS_CONFIRM_H
#define APP_PROBES_NUMERICS_CONFIRM_H

#include "numerics/model.h"
#include "probes/numerics/unit.h"

/* Tries `count` cases, of one to four instructions each. If some differ:
 * OUTCOME_WRONG_ANSWER, and a message that says how many, and gives the first. */
outcome confirm_model(const matrix_unit *unit, const unit_model *model, size_t count);

#endif
