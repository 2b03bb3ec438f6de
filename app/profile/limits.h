/* What a profile is held against: the figures of an earlier survey, or else nominal ones. */
#ifndef APP_PROFILE_LIMITS_H
#define APP_PROFILE_LIMITS_H

#include "events.h"
#include "results/saved.h"

typedef struct profile_limits profile_limits;

/* `path` is that of --roofs, or NULL. */
outcome limits_load(const char *path, profile_limits **made);
void limits_destroy(profile_limits *limits);

/* In what follows, a NULL device is this node's CPU. */

/* By the name of the record that measures it: "memory.triad", "compute.fp64", "matrix.bf16",
 * "launch.graph"; "cache.bandwidth" with the variant "L1" or "L2"; "transfer.to_device" with
 * "pinned". Its value is 0 if unknown, and its texts last as long as `limits`. */
limit limits_find(profile_limits *limits, const trace_device *device, const char *name,
                  const char *variant);

/* Every saved figure of the device in --roofs that stands for this one. Empty if none does. */
figure_list limits_measured(profile_limits *limits, const trace_device *device);

#endif
