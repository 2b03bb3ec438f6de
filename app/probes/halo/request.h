/* What the halo probe was asked to exchange: a partitioned mesh and its fields. */
#ifndef APP_PROBES_HALO_REQUEST_H
#define APP_PROBES_HALO_REQUEST_H

#include "cli/options.h"
#include "probes/halo/graph.h"

#include <headroom/halo.h>

typedef struct halo_request {
    const char *graph_name, *partition_name; /* a file's without its folder, or how it was made */
    cell_graph graph;
    int32_t *parts, part_count;
    int64_t depth, fields;
    int64_t levels; /* 0 if not given */
} halo_request;

extern const option_spec halo_options[];

/* Without --parts or --partition there are `default_parts`. Destroy it even after a failure. */
outcome halo_request_read(const options *given, int32_t default_parts, halo_request *request);
void halo_request_destroy(halo_request *request);

/* It points into the request. */
hr_mesh halo_request_mesh(const halo_request *request);

#endif
