/* Partitioning by METIS. Its library is opened when it is needed, so that the program also starts
 * on nodes that lack it. */
#ifndef APP_PROBES_HALO_WITH_METIS_H
#define APP_PROBES_HALO_WITH_METIS_H

#include "probes/halo/graph.h"
#include "support/text.h"

/* "" in a build without METIS. */
phrase metis_version(void);

/* Cuts the graph as gpmetis would, into 2 or more parts. OUTCOME_UNAVAILABLE without METIS.
 * `file` is the library to try before the loader's own; NULL is the one that the build found. */
outcome metis_partition(const char *file, const cell_graph *graph, int32_t count, int32_t *parts);

#endif
