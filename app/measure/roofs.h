/* The limit of a workload: the roofs measured earlier in this run, or else the nominal ones. */
#ifndef APP_MEASURE_ROOFS_H
#define APP_MEASURE_ROOFS_H

#include "machine/hardware.h"

/* `roofs` is a JSON object, which keeps the best headline of each name on each device. */
void roofs_note(json_t *roofs, const char *device, const record *figure);

/* For a timed record with `bound`. The limit points into `basis`. */
limit roofs_limit(const json_t *roofs, const char *device, const hardware *chip,
                  const record *figure, phrase *basis);

#endif
