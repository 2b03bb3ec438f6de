/* From a job's parts to its one results.jsonl and timeline.json. */
#ifndef APP_PROFILE_MERGE_H
#define APP_PROFILE_MERGE_H

#include "profile/parts.h"
#include "results/reader.h"

#include <jansson.h>

/* The record that says how many of `what` the timeline lacks. A new reference. */
json_t *timeline_loss_line(const char *what, uint64_t dropped);

/* Also leaves the results in `merged`, and a copy of them at `copy` unless that is NULL. The parts
 * are removed once all that they hold is elsewhere. */
outcome merge_parts(parts *all, const char *copy, results *merged);

#endif
