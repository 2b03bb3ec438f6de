/* A short table for each device, and then what matters most, where the eye ends up. */
#include "analysis/wording.h"
#include "report/cells.h"
#include "report/glyphs.h"
#include "report/report.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { WIDTH = 100, INDENT = 2, GAP = 2 };
enum { WIDEST_TITLE = 38, VALUE_WIDTH = 14, SPREAD_WIDTH = 6, SHARE_WIDTH = 8 };
enum { AXIS_WIDTH = 10, POINT_WIDTH = 17, CURVES_ABREAST = 5 };
enum { FORM_WIDTH = 9, COMPARED_WIDTH = 14, CROWDED_WIDTH = 9 };

static const char BOLD[] = "1", DIM[] = "2";
static const char *const tone_colors[] = {
    [TONE_BAD] = "1;31", [TONE_DOUBTFUL] = "33", [TONE_PLAIN] = NULL, [TONE_GOOD] = "32"};

/* Keeps count of the column, so that no line has trailing spaces or passes the width. */
typedef struct screen {
    FILE *out;
    terminal_style style;
    const analysis *whole;
    size_t column;
} screen;

static void end_line(screen *to) {
    fputc('\n', to->out);
    to->column = 0;
}

static void move_to(screen *to, size_t column) {
    for (; to->column < column; to->column++)
        fputc(' ', to->out);
}

static void set_color(const screen *to, const char *color) {
    if (to->style.color && color)
        fprintf(to->out, "\033[%sm", color);
}

static size_t word_columns(const char *text) {
    size_t columns = 0;
    while (*text && *text != ' ')
        columns += glyph_next(&text).columns;
    return columns;
}

/* Writes from `column`, or after what is already there. Further lines start at `column`. */
static void put(screen *to, size_t column, const char *color, const char *text) {
    if (!*text)
        return;
    move_to(to, column);
    set_color(to, color);
    while (*text) {
        const glyph next = glyph_next(&text);
        const bool space = next.text[0] == ' ';
        if (to->column + next.columns + (space ? word_columns(text) : 0) > WIDTH) {
            end_line(to);
            move_to(to, column);
            if (space)
                continue;
        }
        fputs(next.text, to->out);
        to->column += next.columns;
    }
    set_color(to, color ? "0" : NULL);
}

/* Ends at column `end`, if it fits. */
static void put_right(screen *to, size_t end, const char *color, const char *text) {
    const size_t columns = text_columns(text), least = to->column + 1;
    const size_t start = end > least + columns ? end - columns : least;
    if (start + columns > WIDTH && *text)
        end_line(to);
    put(to, start + columns > WIDTH ? INDENT : start, color, text);
}

static void put_line(screen *to, size_t column, const char *color, const char *text) {
    put(to, column, color, text);
    end_line(to);
}

/* Where the columns end, and the verdict starts. */
typedef struct layout {
    size_t title, value, spread, share, verdict;
} layout;

static bool is_shown(const screen *to, const row *line) {
    return to->style.all || row_is_key(line);
}

/* One layout serves all devices, so that their figures line up. */
static layout lay_out(const screen *to) {
    size_t widest = strlen("Figure");
    for (size_t i = 0; i < to->whole->groups.count; i++) {
        const group *devices = to->whole->groups.items[i];
        for (size_t j = 0; j < devices->rows.count; j++) {
            const size_t columns = text_columns(devices->rows.items[j]->title);
            if (is_shown(to, devices->rows.items[j]) && columns > widest && columns <= WIDEST_TITLE)
                widest = columns;
        }
    }
    layout at = {.title = INDENT + widest};
    at.value = at.title + GAP + VALUE_WIDTH;
    at.spread = at.value + GAP + SPREAD_WIDTH;
    at.share = at.spread + GAP + SHARE_WIDTH;
    at.verdict = at.share + GAP;
    return at;
}

static void put_row(screen *to, layout at, const group *devices, const row *line) {
    const figure *entry = line->typical;
    const cells text = cells_of(to->whole, devices, line);
    const char *color = tone_colors[verdict_tone(entry)];
    put(to, INDENT, NULL, line->title);
    if (to->column > at.title)
        end_line(to);
    if (entry->status != FIGURE_OK) {
        put_right(to, at.value, color, text.verdict.text);
        put(to, at.value + GAP, color ? color : DIM, entry->reason);
    } else {
        put_right(to, at.value, NULL, text.value.text);
        put_right(to, at.spread, is_noisy(entry) ? tone_colors[TONE_DOUBTFUL] : NULL,
                  text.spread.text);
        put_right(to, at.share, NULL, text.share.text);
        put(to, at.verdict, color, text.verdict.text);
        const size_t start = *text.verdict.text ? to->column + GAP : at.verdict;
        if (start + text_columns(text.remark.text) <= WIDTH)
            put(to, start, DIM, text.remark.text);
    }
    end_line(to);
    if (*text.range.text)
        put_line(to, 2 * INDENT, DIM, text.range.text);
}

static void put_heading(screen *to, layout at, const group *devices) {
    put(to, INDENT, DIM, "Figure");
    put_right(to, at.value, DIM, devices->members.count > 1 ? "Median" : "Value");
    put_right(to, at.spread, DIM, "Spread");
    put_right(to, at.share, DIM, "Of limit");
    put_line(to, at.verdict, DIM, "Verdict");
}

static void put_table(screen *to, layout at, const group *devices) {
    for (size_t i = 0, shown = 0; i < devices->rows.count; i++) {
        if (!is_shown(to, devices->rows.items[i]))
            continue;
        if (shown++ == 0)
            put_heading(to, at, devices);
        put_row(to, at, devices, devices->rows.items[i]);
    }
}

static size_t point_end(size_t column) {
    return 2 * INDENT + AXIS_WIDTH + (column + 1) * POINT_WIDTH;
}

static double next_along(const curve *line, size_t done) {
    return done < line->points.count ? axis_value(line->points.items[done]) : INFINITY;
}

/* One line: the least axis value that is left, with each curve's point there. */
static bool put_points(screen *to, const char *axis, curve *const *curves, size_t count,
                       size_t *done) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, next_along(curves[i], done[i]));
    if (isinf(least))
        return false;
    put_right(to, 2 * INDENT + AXIS_WIDTH, NULL, say_field(&NUMBER(axis, least)).text);
    const char *level = NULL;
    for (size_t i = 0; i < count; i++) {
        if (next_along(curves[i], done[i]) != least)
            continue;
        const figure *point = curves[i]->points.items[done[i]++];
        put_right(to, point_end(i), NULL, say_value(point->value, point->unit).text);
        level = point->level ? point->level : level;
    }
    if (level && count < CURVES_ABREAST)
        put(to, point_end(count - 1) + GAP, DIM, level);
    end_line(to);
    return true;
}

static void put_sweep(screen *to, const member *device, const sweep *family) {
    for (size_t first = 0; first < family->curves.count; first += CURVES_ABREAST) {
        curve *const *curves = family->curves.items + first;
        const size_t left = family->curves.count - first;
        const size_t count = left < CURVES_ABREAST ? left : CURVES_ABREAST;
        end_line(to);
        put_line(to, INDENT, BOLD,
                 say_joined(record_title(family->name), ", ", device->place).text);
        put_right(to, 2 * INDENT + AXIS_WIDTH, DIM, family->axis);
        for (size_t i = 0; i < count; i++)
            put_right(to, point_end(i), DIM, curve_name(curves[i]).text);
        end_line(to);
        size_t done[CURVES_ABREAST] = {0};
        while (put_points(to, family->axis, curves, count, done)) {
        }
    }
}

static size_t compared_end(const comparison *table, size_t column) {
    const size_t width = table->columns > COMPARED_COLUMNS ? CROWDED_WIDTH : COMPARED_WIDTH;
    return INDENT + FORM_WIDTH + COMPARED_WIDTH + column * width;
}

static void put_compared(screen *to, const comparison *table, const compared_form *form) {
    put(to, INDENT, NULL, form->name);
    for (size_t i = 0; i < table->columns; i++) {
        const compared_cell cell = form->cells[i];
        put_right(to, compared_end(table, i), tone_colors[cell.tone], cell.text ? cell.text : "-");
    }
    put_line(to, compared_end(table, table->columns - 1) + GAP, DIM, form->remark);
}

static void put_comparison(screen *to, const comparison *table) {
    end_line(to);
    put_line(to, INDENT, BOLD, table->title);
    if (table->forms.count > 0) {
        put(to, INDENT, DIM, table->subject);
        for (size_t i = 0; i < table->columns; i++)
            put_right(to, compared_end(table, i), DIM, table->headings[i]);
        end_line(to);
        for (size_t i = 0; i < table->forms.count; i++)
            put_compared(to, table, table->forms.items[i]);
        put_line(to, INDENT, DIM, table->legend);
        end_line(to);
    }
    for (size_t i = 0; i < table->conclusions.count; i++)
        put_line(to, INDENT, BOLD, table->conclusions.items[i]);
}

static void put_group(screen *to, layout at, const group *devices) {
    const phrase summary = device_summary(devices->members.items[0]->device);
    end_line(to);
    put(to, 0, BOLD, devices->title);
    put_line(to, 0, DIM, *summary.text ? text_format(" (%s)", summary.text).text : "");
    put_table(to, at, devices);
    for (size_t i = 0; i < devices->comparisons.count; i++)
        put_comparison(to, devices->comparisons.items[i]);
    for (size_t i = 0; to->style.all && i < devices->drawn.count; i++)
        for (size_t j = 0; j < devices->drawn.items[i]->sweeps.count; j++)
            put_sweep(to, devices->drawn.items[i], devices->drawn.items[i]->sweeps.items[j]);
}

/* The workloads and the first two other facts; the page has them all. */
static void put_insights(screen *to, const group *devices) {
    if (devices->standings.count + devices->insights.count == 0)
        return;
    end_line(to);
    put_line(to, 0, BOLD, text_format("On %s", devices->drawn.items[0]->place).text);
    for (size_t i = 0; i < devices->standings.count; i++) {
        put(to, INDENT, DIM, "-");
        put(to, 2 * INDENT, NULL,
            text_format("%s ", devices->standings.items[i].workload->headline).text);
        put_line(to, 2 * INDENT, NULL, devices->standings.items[i].text);
    }
    for (size_t i = 0; i < devices->insights.count && (to->style.all || i < 2); i++) {
        put(to, INDENT, DIM, "-");
        put_line(to, 2 * INDENT, NULL, devices->insights.items[i]);
    }
}

static void put_findings(screen *to) {
    const finding_list findings = to->whole->findings;
    if (findings.count > 0)
        end_line(to);
    for (size_t i = 0; i < findings.count; i++) {
        put(to, 0, tone_colors[findings.items[i].tone], finding_label(findings.items[i].tone));
        put_line(to, strlen("Problem") + GAP, NULL, findings.items[i].text);
    }
}

outcome report_terminal(const results *all, terminal_style style, FILE *out) {
    analysis whole;
    analysis_create(all, &whole);
    screen to = {.out = out, .style = style, .whole = &whole};
    const layout at = lay_out(&to);
    put_line(&to, 0, BOLD, say_joined("Headroom", ": ", analysis_origin(&whole).text).text);
    for (size_t i = 0; i < whole.groups.count; i++)
        put_group(&to, at, whole.groups.items[i]);
    for (size_t i = 0; i < whole.groups.count; i++)
        put_insights(&to, whole.groups.items[i]);
    put_findings(&to);
    analysis_destroy(&whole);
    if (fflush(out) != 0 || ferror(out))
        return FAIL(OUTCOME_FAILED, "cannot write the report: %s", strerror(errno));
    return OUTCOME_OK;
}
