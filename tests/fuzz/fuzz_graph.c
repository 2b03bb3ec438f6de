/* Any bytes are refused or give a simple undirected graph. */
#include "fuzz.h"
#include "probes/halo/graph.h"

#include <stdlib.h>

static int count_links(const cell_graph *g, int32_t from, int32_t to) {
    int count = 0;
    for (int64_t at = g->offsets[from]; at < g->offsets[from + 1]; at++)
        count += g->neighbours[at] == to;
    return count;
}

static void check(const cell_graph *g) {
    for (int32_t cell = 0; cell < g->cells; cell++) {
        for (int64_t at = g->offsets[cell]; at < g->offsets[cell + 1]; at++) {
            const int32_t other = g->neighbours[at];
            if (other < 0 || other >= g->cells || other == cell || count_links(g, other, cell) != 1)
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "r");
    if (!stream)
        return 0;
    cell_graph graph;
    const outcome result = graph_read(stream, "input", &graph);
    if (result == OUTCOME_OK)
        check(&graph);
    else if (result != OUTCOME_BAD_INPUT)
        abort();
    graph_destroy(&graph);
    fclose(stream);
    return 0;
}
