/* A profile in about a screen: the verdict, what to do, and the top of each table. */
#include "analysis/wording.h"
#include "report/glyphs.h"
#include "report/screen.h"

#include <string.h>

enum { TOLD_IN_FULL = 3, TOLD_AT_ALL = 6, LABEL_WIDTH = 9, WIDEST_COMMAND = 170 };
enum { SECONDS_END = 12, SHARE_END = 18, ADVICE_START = 4, TITLE_START = SHARE_END + GAP };
enum {
    NARROWEST_NAME = 24,
    USUAL_NAME = 32,
    WIDEST_WORDS = 26,
    DEEPEST_INDENT = 8,
    FIRST_FIGURE_WIDTH = 8
};

static void put_advice(screen *to, const advice *told, size_t index) {
    if (to->style.all || index <= TOLD_IN_FULL)
        end_line(to);
    print_text(to, 0, BOLD, text_format("%zu.", index + 1).text);
    print_right(to, SECONDS_END, BOLD, say_value(told->seconds, "s").text);
    print_right(to, SHARE_END, BOLD, say_percent(told->share).text);
    print_line(to, TITLE_START, BOLD, told->title);
    if (!to->style.all && index >= TOLD_IN_FULL)
        return;
    const fact lines[] = {{"Why", told->evidence}, {"At", told->place}, {"Try", told->remedy}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!*lines[i].text)
            continue;
        print_text(to, ADVICE_START, DIM, lines[i].label);
        print_line(to, LABEL_WIDTH, NULL, lines[i].text);
    }
}

static void put_verdict(screen *to, const profile_view *view) {
    const char *color = tone_colors[view->verdict.tone];
    end_line(to);
    print_text(to, 0, color ? color : BOLD, text_format("%s: ", view->verdict_label).text);
    print_line(to, 0, NULL, view->verdict.text);
    for (size_t i = 0; i < view->advice.count && (to->style.all || i < TOLD_AT_ALL); i++)
        put_advice(to, &view->advice.items[i], i);
    if (!to->style.all && view->advice.count > TOLD_AT_ALL)
        print_line(to, TITLE_START, DIM,
                   text_format("and %zu more", view->advice.count - TOLD_AT_ALL).text);
}

/* The widths of the columns; 0 for one that is left out. */
typedef struct layout {
    size_t widths[MOST_COLUMNS];
    size_t shown; /* rows */
} layout;

static bool is_shown(const screen *to, const sheet *table, size_t index) {
    return to->style.all || table->rows.items[index]->brief;
}

static size_t indent_of(const sheet_row *line) {
    return INDENT * (1 + (line->depth < DEEPEST_INDENT ? line->depth : DEEPEST_INDENT));
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t width_of(const screen *to, const sheet *table, size_t index) {
    const sheet_column *own = &table->columns[index];
    size_t widest = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        if (is_shown(to, table, i) && table->rows.items[i]->cells[index])
            widest = larger(widest, text_columns(table->rows.items[i]->cells[index]));
    if (widest == 0 || own->flags & (COLUMN_PAGE | COLUMN_PLACE))
        return 0;
    if (own->flags & COLUMN_WORDS && widest > WIDEST_WORDS)
        return WIDEST_WORDS;
    return larger(larger(widest, text_columns(own->heading)), index == 1 ? FIRST_FIGURE_WIDTH : 0);
}

static phrase name_within(const sheet_row *line, size_t width) {
    return say_name(line->cells[0] ? line->cells[0] : "",
                    larger(width, indent_of(line) + 4) - indent_of(line));
}

/* The tables' first figures line up, unless a table has room for longer names and needs it. */
static size_t name_width(const screen *to, const sheet *table, size_t room) {
    size_t widest = room < USUAL_NAME ? room : USUAL_NAME;
    for (size_t i = 0; i < table->rows.count; i++)
        if (is_shown(to, table, i))
            widest = larger(widest, indent_of(table->rows.items[i]) +
                                        text_columns(name_within(table->rows.items[i], room).text));
    return widest;
}

/* The names get what the other columns leave. Columns that would leave too little are left out. */
static layout lay_out(const screen *to, const sheet *table) {
    layout at = {0};
    size_t left = WIDTH;
    for (size_t i = 0; i < table->rows.count; i++)
        at.shown += is_shown(to, table, i);
    for (size_t i = 1; table->columns[i].heading; i++) {
        const size_t width = width_of(to, table, i);
        at.widths[i] = width && left >= NARROWEST_NAME + GAP + width ? width : 0;
        left -= at.widths[i] ? GAP + width : 0;
    }
    at.widths[0] = name_width(to, table, left);
    return at;
}

static void put_cells(screen *to, const sheet *table, const layout *at, const char *const *cells,
                      const char *color) {
    size_t end = at->widths[0];
    for (size_t i = 1; table->columns[i].heading; i++) {
        if (at->widths[i] == 0)
            continue;
        end += GAP + at->widths[i];
        if (cells[i] && table->columns[i].flags & COLUMN_WORDS)
            print_text(to, end - at->widths[i], color, say_name(cells[i], at->widths[i]).text);
        else if (cells[i])
            print_right(to, end, color, cells[i]);
    }
    end_line(to);
}

/* With --all, a name that was shortened follows whole, and so does the row's place in the code. */
static void put_row(screen *to, const sheet *table, const layout *at, const sheet_row *line) {
    const char *name = line->cells[0] ? line->cells[0] : "";
    const size_t indent = indent_of(line);
    const phrase shortened = name_within(line, at->widths[0]);
    print_text(to, indent, NULL, shortened.text);
    put_cells(to, table, at, line->cells, NULL);
    if (to->style.all && strcmp(shortened.text, name) != 0)
        print_line(to, indent + INDENT, DIM, name);
    for (size_t i = 1; to->style.all && table->columns[i].heading; i++) {
        if (table->columns[i].flags & COLUMN_PLACE && line->cells[i]) {
            print_text(to, indent + INDENT, DIM, "at ");
            print_line(to, indent + INDENT, DIM, line->cells[i]);
        }
    }
}

static void put_sheet(screen *to, const sheet *table) {
    const layout at = lay_out(to, table);
    const char *headings[MOST_COLUMNS] = {0};
    if (at.shown == 0)
        return;
    for (size_t i = 0; table->columns[i].heading; i++)
        headings[i] = table->columns[i].heading;
    end_line(to);
    print_text(to, 0, BOLD, headings[0]);
    const phrase part =
        text_format(" (%zu of %s)", at.shown, say_number((double)table->rows.count).text);
    if (at.shown < table->rows.count && to->column + strlen(part.text) <= at.widths[0])
        print_text(to, 0, DIM, part.text);
    put_cells(to, table, &at, headings, DIM);
    for (size_t i = 0; i < table->rows.count; i++)
        if (is_shown(to, table, i))
            put_row(to, table, &at, table->rows.items[i]);
}

void print_profile(screen *to, const profile_view *view) {
    const bool cut = strlen(view->command) > WIDEST_COMMAND;
    print_line(
        to, 0, BOLD,
        text_format("Headroom profile: %.*s%s", WIDEST_COMMAND, view->command, cut ? "..." : "")
            .text);
    print_line(to, 0, DIM, view->origin);
    put_verdict(to, view);
    for (sheet_id id = 0; id < SHEET_COUNT; id++)
        put_sheet(to, &view->sheets[id]);
    end_line(to);
    for (size_t i = 0; i < view->facts.count; i++) {
        print_text(to, 0, BOLD, view->facts.items[i].label);
        print_line(to, LABEL_WIDTH, NULL, view->facts.items[i].text);
    }
    print_findings(to);
}
