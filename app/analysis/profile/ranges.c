/* The tree of ranges, and the rates of the regions that declare their work. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"

#include <string.h>

enum { BRIEF_RANGES = 4, DEEPEST = 64, LONGEST_PATH = 8192 };

typedef struct node {
    const merged *range;
    const char *leaf; /* its own part of the path */
    struct node *parent;
    LIST_OF(struct node *) children; /* longest first */
    size_t depth;
    bool brief;
} node;

static void **node_at(pool *memory, const char *path) {
    static const char paths = 0;
    return POOL_SLOT(memory, &paths, path);
}

/* A range's own name may have a slash, so its parent is the longest path that it begins with. */
static void find_parent(pool *memory, node *own, node *root) {
    char path[LONGEST_PATH];
    snprintf(path, sizeof path, "%s", own->leaf);
    own->parent = root;
    char *slash = strrchr(path, '/');
    for (size_t tries = 0; slash && tries < DEEPEST && own->parent == root;
         tries++, slash = strrchr(path, '/')) {
        *slash = '\0';
        const char *known = pool_find(memory, path, strlen(path) + 1);
        node *found = known ? *node_at(memory, known) : NULL;
        own->parent = found ? found : root;
        own->leaf += found ? strlen(path) + 1 : 0;
    }
    LIST_ADD(memory, own->parent->children, own);
}

static void add_range(profile_view *view, const node *own) {
    sheet *table = &view->sheets[SHEET_RANGES];
    const merged *range = own->range;
    const bool on_stream = same_text(merged_param(range, "kind"), "stream");
    sheet_add_row(table,
                  on_stream ? pool_format(view->memory, "%s (on a stream)", own->leaf) : own->leaf);
    table->rows.items[table->rows.count - 1]->depth = own->depth - 1;
    table->rows.items[table->rows.count - 1]->brief = own->brief;
    sheet_time(table, range, view->wall);
    sheet_count(table, merged_detail(range, "count"));
    sheet_value(table, range->total / merged_detail(range, "count"), "s");
    sheet_value(table, merged_detail(range, "self_seconds") / view->ranks, "s");
    sheet_value(table, merged_detail(range, "gpu_seconds") / view->ranks, "s");
    sheet_count(table, merged_detail(range, "launches"));
}

static void add_tree(profile_view *view, node *root, size_t count) {
    node **stack = pool_alloc(view->memory, (count + 1) * sizeof(node *));
    size_t height = 0;
    for (stack[height++] = root; height > 0;) {
        const node *own = stack[--height];
        if (own != root)
            add_range(view, own);
        for (size_t i = own->children.count; i-- > 0;) {
            own->children.items[i]->depth = own->depth + 1;
            stack[height++] = own->children.items[i];
        }
    }
}

static void add_ranges(profile_view *view, merged_list ranges) {
    static const sheet_column columns[] = {{"Range", COLUMN_WORDS},
                                           TIME_COLUMNS("Time"),
                                           {"Count", 0},
                                           {"Each", COLUMN_PAGE},
                                           {"Self", 0},
                                           {"GPU time", 0},
                                           {"Launches", COLUMN_PAGE},
                                           {0}};
    view->sheets[SHEET_RANGES] =
        view_sheet(view, "Ranges",
                   "NVTX ranges and regions, summed over threads and processes, so a share can "
                   "pass 100%. Self leaves out the ranges within. GPU time is that of "
                   "the work launched within, whenever it ran.",
                   columns, 0);
    node root = {0}, *nodes = pool_alloc(view->memory, ranges.count * sizeof *nodes);
    for (size_t i = ranges.count; i-- > 0;) {
        nodes[i] = (node){.range = ranges.items[i],
                          .leaf = pool_text(view->memory, merged_param(ranges.items[i], "name"))};
        *node_at(view->memory, nodes[i].leaf) = &nodes[i];
    }
    for (size_t i = 0; i < ranges.count; i++)
        find_parent(view->memory, &nodes[i], &root);
    for (size_t i = 0; i < ranges.count && i < BRIEF_RANGES; i++)
        for (node *shown = &nodes[i]; shown; shown = shown->parent)
            shown->brief = true;
    add_tree(view, &root, ranges.count);
}

static void add_regions(profile_view *view, merged_list ranges) {
    static const sheet_column columns[] = {{"Region", COLUMN_WORDS}, {"Each", 0},
                                           {"Bandwidth", 0},         {"Arithmetic", 0},
                                           {"Of roof", 0},           {0}};
    sheet *table = &view->sheets[SHEET_REGIONS];
    *table = view_sheet(view, "Regions' rates",
                        "From the bytes and operations that the program declares, for one rank.",
                        columns, 3);
    for (size_t i = 0; i < ranges.count; i++) {
        const figure *entry = ranges.items[i]->largest;
        if (!(entry->counted.bytes > 0 || entry->counted.operations > 0))
            continue;
        sheet_add_row(table, merged_param(ranges.items[i], "name"));
        sheet_value(table, entry->counted.seconds, "s");
        sheet_value(table, entry->counted.bytes / entry->counted.seconds, "B/s");
        sheet_value(table, entry->counted.operations / entry->counted.seconds, "FLOP/s");
        sheet_text(table, say_roof_share(ranges.items[i]).text);
    }
}

void add_range_sheets(profile_view *view) {
    const merged_list ranges = merged_named(&view->frame, "profile.range");
    add_ranges(view, ranges);
    add_regions(view, ranges);
}
