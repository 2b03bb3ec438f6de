/* A graph is undirected if it equals its transpose, which a counting sort gives. */
#include "probes/halo/graph.h"
#include "probes/halo/number_lines.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct checker {
    const cell_graph *graph;
    const char *name;
    const int64_t *lines;
    cell_graph reversed; /* for each cell, those that list it */
    int64_t *marks;      /* for each cell: one past the place where it was last seen */
} checker;

static outcome check_distinct(const checker *c, int32_t cell) {
    const cell_graph *g = c->graph;
    for (int64_t at = g->offsets[cell]; at < g->offsets[cell + 1]; at++) {
        const int32_t other = g->neighbours[at];
        if (other == cell)
            return REFUSE_AT(c->name, c->lines[cell], "vertex %d lists itself", cell + 1);
        if (c->marks[other] > g->offsets[cell])
            return REFUSE_AT(c->name, c->lines[cell], "vertex %d lists %d twice", cell + 1,
                             other + 1);
        c->marks[other] = at + 1;
    }
    return OUTCOME_OK;
}

/* Leaves the marks at zero. */
static void reverse(checker *c) {
    const cell_graph *g = c->graph;
    int64_t *offsets = c->reversed.offsets;
    for (int64_t at = 0; at < g->offsets[g->cells]; at++)
        offsets[g->neighbours[at]]++;
    for (int32_t cell = 0; cell < g->cells; cell++)
        offsets[cell + 1] += offsets[cell];
    for (int32_t cell = 0; cell < g->cells; cell++) {
        c->marks[cell] = 0;
        for (int64_t at = g->offsets[cell]; at < g->offsets[cell + 1]; at++) {
            const int64_t to = --offsets[g->neighbours[at]];
            c->reversed.neighbours[to] = cell;
            if (g->edge_weights)
                c->reversed.edge_weights[to] = g->edge_weights[at];
        }
    }
}

static outcome check_returned(const checker *c, int32_t cell) {
    const cell_graph *g = c->graph, *back = &c->reversed;
    for (int64_t at = back->offsets[cell]; at < back->offsets[cell + 1]; at++)
        c->marks[back->neighbours[at]] = at + 1;
    for (int64_t at = g->offsets[cell]; at < g->offsets[cell + 1]; at++) {
        const int32_t other = g->neighbours[at];
        if (c->marks[other] <= back->offsets[cell])
            return REFUSE_AT(c->name, c->lines[cell],
                             "a one-way edge: vertex %d lists %d, but vertex %d, on line %" PRId64
                             ", does not list %d",
                             cell + 1, other + 1, other + 1, c->lines[other], cell + 1);
        if (g->edge_weights && g->edge_weights[at] != back->edge_weights[c->marks[other] - 1])
            return REFUSE_AT(
                c->name, c->lines[cell],
                "the edge from vertex %d to %d weighs %d here, but %d on line %" PRId64, cell + 1,
                other + 1, g->edge_weights[at], back->edge_weights[c->marks[other] - 1],
                c->lines[other]);
    }
    return OUTCOME_OK;
}

static outcome check_cells(checker *c) {
    const cell_graph *g = c->graph;
    const size_t cells = (size_t)g->cells, ends = (size_t)g->offsets[cells];
    c->marks = calloc(cells, sizeof *c->marks);
    c->reversed.offsets = calloc(cells + 1, sizeof *c->reversed.offsets);
    c->reversed.neighbours = calloc(ends + 1, sizeof(int32_t));
    c->reversed.edge_weights = calloc(g->edge_weights ? ends + 1 : 1, sizeof(int32_t));
    if (!c->marks || !c->reversed.offsets || !c->reversed.neighbours || !c->reversed.edge_weights)
        return OUT_OF_MEMORY();
    for (int32_t cell = 0; cell < g->cells; cell++)
        TRY(check_distinct(c, cell));
    reverse(c);
    for (int32_t cell = 0; cell < g->cells; cell++)
        TRY(check_returned(c, cell));
    return OUTCOME_OK;
}

outcome graph_check(const cell_graph *graph, const char *name, const int64_t *lines) {
    checker c = {.graph = graph, .name = name, .lines = lines};
    const outcome result = check_cells(&c);
    graph_destroy(&c.reversed);
    free(c.marks);
    return result;
}
