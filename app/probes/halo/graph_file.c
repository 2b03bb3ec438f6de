/* METIS's graph format: a header "vertices edges [format [weights]]", and a line for each vertex
 * with its size, its weights, and its neighbours, each followed by the edge's weight. */
#include "probes/halo/graph.h"
#include "probes/halo/number_lines.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_WEIGHTS = 1024 };

typedef struct narrow_list {
    int32_t *items;
    size_t count, room;
} narrow_list;

typedef struct wide_list {
    int64_t *items;
    size_t count, room;
} wide_list;

typedef struct reader {
    number_lines text;
    int64_t header_line, cells, edges, weights_per_cell;
    bool has_sizes, has_edge_weights;
    wide_list offsets, lines;
    narrow_list neighbours, sizes, weights, edge_weights;
} reader;

/* NULL if there is no memory, and `items` then stands. */
static void *with_room(void *items, size_t count, size_t *room, size_t item_bytes) {
    if (count < *room)
        return items;
    *room = 2 * count + 256;
    return reallocarray(items, *room, item_bytes);
}

static outcome add_narrow(narrow_list *list, int64_t value) {
    int32_t *items = with_room(list->items, list->count, &list->room, sizeof *items);
    if (!items)
        return OUT_OF_MEMORY();
    list->items = items;
    items[list->count++] = (int32_t)value;
    return OUTCOME_OK;
}

static outcome add_wide(wide_list *list, int64_t value) {
    int64_t *items = with_room(list->items, list->count, &list->room, sizeof *items);
    if (!items)
        return OUT_OF_MEMORY();
    list->items = items;
    items[list->count++] = value;
    return OUTCOME_OK;
}

static outcome take_format(reader *r, int64_t format, int64_t weights) {
    if (format < 0 || format > 111 || format % 10 > 1 || format / 10 % 10 > 1)
        return REFUSE_HERE(
            &r->text, "the format is %" PRId64 "; it must be three digits, each 0 or 1", format);
    const bool has_weights = format / 10 % 10;
    if (weights < 0 || weights > MOST_WEIGHTS)
        return REFUSE_HERE(&r->text, "%" PRId64 " weights a vertex; there may be at most %d",
                           weights, MOST_WEIGHTS);
    if (weights > 0 && !has_weights)
        return REFUSE_HERE(&r->text,
                           "the header counts vertex weights, but its format, %03" PRId64
                           ", has none: their digit is the middle one",
                           format);
    r->has_sizes = format / 100;
    r->has_edge_weights = format % 10;
    r->weights_per_cell = weights > 0 ? weights : has_weights;
    return OUTCOME_OK;
}

static outcome take_counts(reader *r, int64_t cells, int64_t edges) {
    if (cells < 1 || cells > INT32_MAX)
        return REFUSE_HERE(&r->text, "the header gives %" PRId64 " vertices; there may be 1 to %d",
                           cells, INT32_MAX);
    if (edges < 1)
        return REFUSE_HERE(&r->text, "the header gives %" PRId64 " edges; there must be at least 1",
                           edges);
    r->cells = cells;
    r->edges = edges;
    return OUTCOME_OK;
}

static outcome read_header(reader *r) {
    int64_t numbers[4] = {0};
    size_t count = 0;
    bool found = false;
    TRY(lines_next(&r->text, &found));
    if (!found)
        return REFUSE_HERE(&r->text, "the file ends before its header");
    r->header_line = r->text.line;
    const bool blank = lines_at_end(&r->text);
    for (; found && count < 4; count += found)
        TRY(lines_number(&r->text, &numbers[count], &found));
    if (count < 2)
        return REFUSE_HERE(&r->text, "%sa METIS graph begins with its counts of vertices and edges",
                           blank ? "the line is blank, but " : "");
    TRY(take_counts(r, numbers[0], numbers[1]));
    return take_format(r, numbers[2], numbers[3]);
}

static outcome read_weight(reader *r, const char *what, int64_t least, narrow_list *list) {
    int64_t value = 0;
    bool found = false;
    TRY(lines_number(&r->text, &value, &found));
    if (!found)
        return REFUSE_HERE(&r->text, "vertex %zu lacks %s, which the header's format announces",
                           r->lines.count, what);
    if (value < least || value > INT32_MAX)
        return REFUSE_HERE(&r->text,
                           "vertex %zu has %s of %" PRId64 "; it may be %" PRId64 " to %d",
                           r->lines.count, what, value, least, INT32_MAX);
    return add_narrow(list, value);
}

static outcome read_neighbours(reader *r) {
    for (;;) {
        int64_t other = 0;
        bool found = false;
        TRY(lines_number(&r->text, &other, &found));
        if (!found)
            return add_wide(&r->offsets, (int64_t)r->neighbours.count);
        if (other < 1 || other > r->cells)
            return REFUSE_HERE(&r->text,
                               "vertex %zu lists %" PRId64
                               ", but vertices count from 1, and line %" PRId64 " gives %" PRId64
                               " of them",
                               r->lines.count, other, r->header_line, r->cells);
        TRY(add_narrow(&r->neighbours, other - 1));
        if (r->has_edge_weights)
            TRY(read_weight(r, "an edge weight", 1, &r->edge_weights));
    }
}

static outcome read_vertex(reader *r) {
    bool found = false;
    TRY(lines_next(&r->text, &found));
    if (!found)
        return REFUSE_HERE(&r->text,
                           "the file ends after %zu of the %" PRId64 " vertices that line %" PRId64
                           " gives (one with no neighbours needs a blank line)",
                           r->lines.count, r->cells, r->header_line);
    TRY(add_wide(&r->lines, r->text.line));
    if (r->has_sizes)
        TRY(read_weight(r, "a size", 0, &r->sizes));
    for (int64_t i = 0; i < r->weights_per_cell; i++)
        TRY(read_weight(r, "a weight", 0, &r->weights));
    return read_neighbours(r);
}

static outcome read_all(reader *r) {
    TRY(read_header(r));
    TRY(add_wide(&r->offsets, 0));
    for (int64_t cell = 0; cell < r->cells; cell++)
        TRY(read_vertex(r));
    return OUTCOME_OK;
}

/* The count comes last, since a faulty edge spoils it too and has a line of its own to name. */
static outcome check_all(const reader *r, const cell_graph *graph) {
    const int64_t edges = (int64_t)r->neighbours.count / 2;
    TRY(graph_check(graph, r->text.name, r->lines.items));
    if (edges == r->edges)
        return OUTCOME_OK;
    return REFUSE_AT(r->text.name, r->header_line,
                     "the header gives %" PRId64 " edges, but its %" PRId64
                     " vertices have %" PRId64 "%s",
                     r->edges, r->cells, edges,
                     r->edges == 2 * edges ? "; count each once, not from both ends" : "");
}

outcome graph_read(FILE *stream, const char *name, cell_graph *graph) {
    reader r = {.text = {.stream = stream, .name = name}};
    outcome result = read_all(&r);
    *graph = (cell_graph){.cells = (int32_t)r.cells,
                          .offsets = r.offsets.items,
                          .neighbours = r.neighbours.items,
                          .sizes = r.sizes.items,
                          .weights = r.weights.items,
                          .edge_weights = r.edge_weights.items,
                          .weights_per_cell = (int32_t)r.weights_per_cell};
    if (result == OUTCOME_OK)
        result = check_all(&r, graph);
    free(r.lines.items);
    return result;
}

void graph_destroy(cell_graph *graph) {
    free(graph->offsets);
    free(graph->neighbours);
    free(graph->sizes);
    free(graph->weights);
    free(graph->edge_weights);
    *graph = (cell_graph){0};
}
