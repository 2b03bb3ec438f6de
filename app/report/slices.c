/* Pictures of orbitals and densities. docs/orbital.md says how a record spells one. */
#include "analysis/wording.h"
#include "report/markup.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { MOST_SLICES = 12, LEVELS = 12, LONGEST_SIDE = 128, DRAWN_SIDE = 320 };

typedef struct picture {
    const char *cells;
    size_t columns, rows;
} picture;

static bool read_picture(const figure *entry, picture *found) {
    if (entry->status != FIGURE_OK || entry->replaced || !same_text(entry->name, "orbital.slice"))
        return false;
    const char *cells = fields_text(entry->details, "picture");
    const double columns = fields_number(entry->details, "columns");
    if (!cells || !(columns >= 1 && columns <= LONGEST_SIDE))
        return false;
    *found = (picture){cells, (size_t)columns, strlen(cells) / (size_t)columns};
    return found->rows >= 1 && found->rows <= LONGEST_SIDE;
}

/* One path, with a stroke for each run of that letter in a row. */
static void put_level(FILE *out, const picture *drawn, char first, int level) {
    const char letter = (char)(first + level);
    if (!strchr(drawn->cells, letter))
        return;
    fprintf(out, "<path stroke='%s' opacity='%.2f' d='", first == 'a' ? "#d9480f" : "#1971c2",
            pow((level + 1.0) / LEVELS, 1.5));
    for (size_t y = 0; y < drawn->rows; y++) {
        const char *cells = drawn->cells + y * drawn->columns;
        for (size_t start = 0, end = 0; start < drawn->columns; start = end) {
            while (end < drawn->columns && cells[end] == cells[start])
                end++;
            if (cells[start] == letter)
                fprintf(out, "M%zu %zu.5h%zu", start, y, end - start);
        }
    }
    fputs("'/>", out);
}

static void put_slice(FILE *out, const figure *entry, const picture *drawn) {
    const char *title = fields_text(entry->details, "title");
    const size_t cell = DRAWN_SIDE / (drawn->columns > drawn->rows ? drawn->columns : drawn->rows);
    fprintf(out,
            "<figure class='slice'><svg role='img' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
            "shape-rendering='crispEdges'>",
            cell * drawn->columns, cell * drawn->rows, drawn->columns, drawn->rows);
    markup(out, "<title>%s</title>", title);
    for (int level = 0; level < LEVELS; level++) {
        put_level(out, drawn, 'a', level);
        put_level(out, drawn, 'A', level);
    }
    const phrase shades = text_format("peak %.3g a.u., and a factor of %.3g between shades",
                                      entry->value, fields_number(entry->details, "ratio"));
    markup(out, "</svg><figcaption><b>%s</b><br>%s; %s</figcaption></figure>\n", title,
           fields_text(entry->details, "plane"), shades.text);
}

void put_slices(const page *to) {
    const figure_list *all = &to->whole->source->figures;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        picture drawn;
        if (!read_picture(all->items[i], &drawn))
            continue;
        if (count == 0)
            markup(to->out, "<h2 id='slices'>Slices</h2><p class='aside'>Orange is positive, and "
                            "blue negative.</p>\n");
        if (count++ < MOST_SLICES)
            put_slice(to->out, all->items[i], &drawn);
    }
    if (count > MOST_SLICES)
        markup(to->out, "<p class='aside'>The results hold %s.</p>\n",
               say_count(count - MOST_SLICES, "more slice").text);
}
