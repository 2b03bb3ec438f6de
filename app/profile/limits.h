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

/* The figures in --roofs that stand for this device's. Those of one name all come from one run: of
 * the same card, or else of the same model on this host, or else of the same model. */
figure_list limits_measured(profile_limits *limits, const trace_device *device);

/* For the context's warnings: what --roofs lacks for this device. NULL if it lacks nothing, or was
 * not given. It lasts as long as `limits`. */
const char *limits_warning(profile_limits *limits, const trace_device *device);

#endif
