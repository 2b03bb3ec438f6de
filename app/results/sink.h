/* Where a run's lines go as they are measured: to files, and to a copy in memory for the report.
 *
 * Ranks never share a file, since appends from several nodes are not safe on every file system. A
 * rank whose path is also another's writes NAME.rankN.jsonl beside it. When all have finished, rank
 * 0 takes their lines into its own file and they remove theirs. */
#ifndef APP_RESULTS_SINK_H
#define APP_RESULTS_SINK_H

#include "support/outcome.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct sink sink;

outcome sink_create(sink **made);
void sink_destroy(sink *lines);

/* Adds one of at most two files. `pattern` may hold %h, %r and %j; "-" is standard output. Results
 * already at the path are first moved aside, to PATH.1 or the next number that is free. */
outcome sink_add_file(sink *lines, const char *pattern);

/* Writes one line, whole or not at all, and drops the reference. Any thread may call. */
outcome sink_write(sink *lines, json_t *line);

/* True once a write has failed. Every later write then fails with the same message. */
bool sink_broken(const sink *lines);

/* Collective. Afterwards rank 0 holds every connected rank's lines. */
outcome sink_merge(sink *lines);

/* Every line so far. The sink owns them. */
const char *sink_text(sink *lines, size_t *bytes);

#endif
