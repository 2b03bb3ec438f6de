/* Finds a matrix unit's parameters by experiment. */
#ifndef APP_PROBES_NUMERICS_DISCOVER_H
#define APP_PROBES_NUMERICS_DISCOVER_H

#include "numerics/model.h"
#include "probes/numerics/unit.h"

/* What it finds is a hypothesis until it has been confirmed. A parameter that changes no answer
 * gets its least lossy value. OUTCOME_WRONG_ANSWER if the experiments cannot be made sense of. */
outcome discover_model(const matrix_unit *unit, unit_model *found);

#endif
