/* The NAME.part.N files that gpmetis writes. */
#include "probes/halo/graph.h"
#include "probes/halo/number_lines.h"

#include <inttypes.h>

/* Passes over blank lines: the count of parts shows whether one stood for a cell. */
static outcome next_part(number_lines *text, int64_t *part, bool *found) {
    do
        TRY(lines_next(text, found));
    while (*found && lines_at_end(text));
    if (!*found)
        return OUTCOME_OK;
    int64_t second = 0;
    bool has_second = false;
    TRY(lines_number(text, part, found));
    TRY(lines_number(text, &second, &has_second));
    if (!*found || has_second)
        return REFUSE_HERE(text, "a partition has one number a line: that cell's part");
    return OUTCOME_OK;
}

outcome partition_read(FILE *stream, const char *name, int32_t cells, int32_t *parts,
                       int32_t *count) {
    number_lines text = {.stream = stream, .name = name};
    int64_t part = 0, highest = 0;
    bool found = false;
    for (int32_t cell = 0; cell < cells; cell++) {
        TRY(next_part(&text, &part, &found));
        if (!found)
            return REFUSE_HERE(&text, "the partition ends after %d cells, but the graph has %d",
                               cell, cells);
        if (part < 0 || part >= cells)
            return REFUSE_HERE(&text,
                               "part %" PRId64 ": parts count from 0, and %d cells fill at most "
                               "as many parts",
                               part, cells);
        parts[cell] = (int32_t)part;
        highest = part > highest ? part : highest;
    }
    TRY(next_part(&text, &part, &found));
    if (found)
        return REFUSE_HERE(&text, "the partition goes on past the graph's %d cells", cells);
    *count = (int32_t)highest + 1;
    return OUTCOME_OK;
}
