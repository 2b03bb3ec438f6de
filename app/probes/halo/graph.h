/* A mesh's cells and their neighbours, as in a METIS graph file or MPAS's graph.info. */
#ifndef APP_PROBES_HALO_GRAPH_H
#define APP_PROBES_HALO_GRAPH_H

#include "support/outcome.h"

#include <stdint.h>
#include <stdio.h>

/* Cells count from 0 here, and from 1 in files and messages. */
typedef struct cell_graph {
    int32_t cells;
    int64_t *offsets;    /* cells + 1 places in `neighbours` */
    int32_t *neighbours; /* each edge from both ends */
    /* For partitioning. Each is NULL where the file has none. */
    int32_t *sizes, *weights, *edge_weights;
    int32_t weights_per_cell;
} cell_graph;

/* Takes whatever METIS does, but for what its graphchk would refuse. Memory grows with what has
 * been read, and not with what the header claims. Destroy the graph even after a failure. */
outcome graph_read(FILE *stream, const char *name, cell_graph *graph);
void graph_destroy(cell_graph *graph);

/* Refuses self-loops, repeated neighbours, and edges that are not alike from both ends, in linear
 * time. Cell c was on line lines[c] of the file `name`. */
outcome graph_check(const cell_graph *graph, const char *name, const int64_t *lines);

/* A line for each cell, with its part from 0. `count` becomes one more than the highest. */
outcome partition_read(FILE *stream, const char *name, int32_t cells, int32_t *parts,
                       int32_t *count);

#endif
