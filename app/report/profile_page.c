/* A profile's part of report.html. */
#include "analysis/wording.h"
#include "report/cells.h"
#include "report/markup.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum {
    OPEN_ROWS = 15,
    MOST_ROWS = 300,
    MOST_BARS = 16,
    WIDEST_NAME = 64,
    MOST_ADVICE = 30,
    DEEPEST_INDENT = 12
};

static double percent_of(double part, double whole) {
    return part > 0 && whole > 0 ? 100 * fmin(part / whole, 1) : 0;
}

/* A name that was shortened opens to show the whole. */
static void put_name(const page *to, const char *name) {
    const phrase shortened = say_name(name ? name : "", WIDEST_NAME);
    if (name && strcmp(shortened.text, name) != 0)
        markup(to->out, "<details class='name'><summary>%s</summary><code>%s</code></details>",
               shortened.text, name);
    else
        markup(to->out, "%s", name);
}

static void put_advice(const page *to, const advice *told) {
    markup(to->out,
           "<li><div><b>%s</b><span class='bar'><i style='width:%.1f%%'></i></span><small>%s of "
           "the steady state</small></div>"
           "<div><h3>%s</h3><dl><dt>Why</dt><dd>%s</dd>",
           say_value(told->seconds, "s").text, percent_of(told->share, 1),
           say_percent(told->share).text, told->title, told->evidence);
    if (*told->place)
        markup(to->out, "<dt>At</dt><dd><code>%s</code></dd>", told->place);
    markup(to->out, "<dt>Try</dt><dd>%s</dd></dl></div></li>\n", told->remedy);
}

static void put_verdict(const page *to, const profile_view *view) {
    const finding_list findings = view->frame.findings;
    markup(to->out, "<ul class='findings verdicts'>\n");
    put_finding(to, view->verdict_label, view->verdict);
    for (size_t i = 0; i < findings.count; i++)
        put_finding(to, finding_label(findings.items[i].tone), findings.items[i]);
    markup(to->out, "</ul>\n<ol class='advice'>\n");
    for (size_t i = 0; i < view->advice.count && i < MOST_ADVICE; i++)
        put_advice(to, &view->advice.items[i]);
    markup(to->out, "</ol>\n");
}

static void put_split(const page *to, const breakdown *split, const split_row *line,
                      double longest) {
    markup(to->out, "<div>");
    put_name(to, line->label);
    markup(to->out,
           "</div><div class='number'>%s</div><div><div class='split' style='width:%.1f%%'>",
           say_value(line->total, split->unit).text, percent_of(line->total, longest));
    for (size_t part = 0; part < MOST_PARTS; part++) {
        const double percent = percent_of(line->parts[part], line->total);
        const phrase share = say_percent(percent / 100);
        if (percent > 0)
            markup(to->out, "<i class='part%s' style='width:%.1f%%' title='%s: %s, %s'>%s</i>",
                   say_number((double)part).text, percent, split->names[part],
                   say_value(line->parts[part], split->unit).text, share.text,
                   percent_of(line->parts[part], longest) >= 6 ? share.text : "");
    }
    markup(to->out, "</div></div>\n");
}

/* With `to_scale`, the bars' lengths compare the rows. */
static void put_breakdown(const page *to, const breakdown *split, bool to_scale) {
    const size_t count = split->rows.count < MOST_BARS ? split->rows.count : MOST_BARS;
    double longest = 0;
    markup(to->out, "<p class='key'>");
    for (size_t part = 0; part < MOST_PARTS; part++)
        if (split->names[part])
            markup(to->out, "<span><i class='part%s'></i>%s</span> ", say_number((double)part).text,
                   split->names[part]);
    markup(to->out, "</p><div class='splits'>\n");
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, split->rows.items[i].total);
    for (size_t i = 0; i < count; i++)
        put_split(to, split, &split->rows.items[i],
                  to_scale ? longest : split->rows.items[i].total);
    markup(to->out, "</div>\n");
}

static void put_row(const page *to, const sheet *table, const bool *used, const sheet_row *line) {
    markup(to->out, "<tr><th scope='row' style='padding-left:%.1fpx'>",
           10 + 18 * fmin((double)line->depth, DEEPEST_INDENT));
    put_name(to, line->cells[0]);
    for (size_t i = 1; table->columns[i].heading; i++)
        if (table->columns[i].flags & COLUMN_PLACE && line->cells[i])
            markup(to->out, "<small>%s</small>", line->cells[i]);
    markup(to->out, "</th>");
    for (size_t i = 1; table->columns[i].heading; i++) {
        const unsigned flags = table->columns[i].flags;
        if (used[i])
            markup(to->out, "<td class='%s'>%s</td>", flags & COLUMN_WORDS ? "plain" : "number",
                   line->cells[i]);
        if (used[i] && flags & COLUMN_SHARE)
            markup(to->out, "<td><span class='bar'><i style='width:%.1f%%'></i></span></td>",
                   100 * line->share);
    }
    markup(to->out, "</tr>\n");
}

static void put_rows(const page *to, const sheet *table, size_t first, size_t end) {
    bool used[MOST_COLUMNS] = {0};
    markup(to->out, "<div class='scroll'><table class='sheet'><thead><tr>");
    for (size_t i = 0; table->columns[i].heading; i++) {
        const unsigned flags = table->columns[i].flags;
        used[i] = i == 0 || (!(flags & COLUMN_PLACE) && sheet_uses(table, i));
        if (used[i])
            markup(to->out, "<th class='%s'>%s</th>", flags & COLUMN_WORDS ? "words" : "number",
                   table->columns[i].heading);
        if (used[i] && flags & COLUMN_SHARE)
            markup(to->out, "<th></th>");
    }
    markup(to->out, "</tr></thead>\n");
    for (size_t i = first; i < end && i < table->rows.count; i++)
        put_row(to, table, used, table->rows.items[i]);
    markup(to->out, "</table></div>\n");
}

/* A tree or a histogram would lose its shape if it were cut early. */
static void put_table(const page *to, const sheet *table) {
    const size_t count = table->rows.count,
                 open = table->brief_rows > 0 ? OPEN_ROWS : 3 * OPEN_ROWS;
    put_rows(to, table, 0, open);
    if (count <= open)
        return;
    markup(to->out, "<details><summary>%s</summary>", say_count(count - open, "more row").text);
    put_rows(to, table, open, MOST_ROWS);
    if (count > MOST_ROWS)
        markup(to->out, "<p class='aside'><code>headroom report --all</code> has %s.</p>",
               say_count(count - MOST_ROWS, "more row").text);
    markup(to->out, "</details>\n");
}

static void add_rank_curve(plot *chart, const profile_view *view, size_t part) {
    const breakdown *split = &view->by_rank;
    trace *line = plot_trace(chart, TRACE_RULE, part == PART_HOST ? PLOT_GREY : plot_colors[part],
                             split->names[part]);
    for (size_t i = 0; i < split->rows.count; i++)
        plot_add(chart, line,
                 (plot_point){split->rows.items[i].rank,
                              fmax(split->rows.items[i].parts[part], 1e-9), NULL});
}

static void put_ranks(const page *to, const profile_view *view) {
    if (view->by_rank.rows.count == 0)
        return;
    markup(to->out, "<h3>The steady state, rank by rank</h3>");
    if (view->by_rank.rows.count <= MOST_BARS) {
        put_breakdown(to, &view->by_rank, true);
        return;
    }
    plot chart = {.memory = to->memory,
                  .title = "The steady state of each rank",
                  .subtitle = view->origin,
                  .width = 920,
                  .height = 360};
    chart.x = (scale){.title = "Rank", .kind = SCALE_LINEAR};
    chart.y = (scale){.title = "Time", .unit = "s", .kind = SCALE_LINEAR};
    for (size_t part = 0; part < TIME_PARTS; part++)
        if (view->by_rank.names[part])
            add_rank_curve(&chart, view, part);
    plot_fix_axes(&chart);
    put_plot(to, &chart);
}

static void put_section(const page *to, profile_view *view, sheet_id id) {
    const sheet *table = &view->sheets[id];
    if (table->rows.count > 0) {
        markup(to->out, "<h2 id='table%s'>%s</h2><p class='aside'>%s</p>\n", say_number(id).text,
               table->title, table->legend);
        if (id == SHEET_PHASES)
            put_breakdown(to, &view->phases, false);
        if (id == SHEET_KERNEL_ENERGY)
            put_breakdown(to, &view->kernel_energy, true);
        put_table(to, table);
    }
    if (id == SHEET_PHASES)
        put_ranks(to, view);
    if (id == SHEET_KERNELS)
        put_profile_rooflines(to, view);
}

void put_profile(const page *to, profile_view *view) {
    markup(
        to->out,
        "<header><p class='aside'><b>Headroom profile</b> · %s</p><h1 class='command'>%s</h1><nav>",
        view->origin, view->command);
    for (sheet_id id = 0; id < SHEET_COUNT; id++) {
        if (view->sheets[id].rows.count > 0)
            markup(to->out, "<a href='#table%s'>%s</a> ", say_number(id).text,
                   view->sheets[id].title);
        if (id == SHEET_KERNELS && has_profile_roofline(view))
            markup(to->out, "<a href='#placed'>Roofline</a> ");
    }
    markup(to->out, "</nav></header>\n<main>\n");
    put_verdict(to, view);
    markup(to->out, "<dl class='facts'>");
    for (size_t i = 0; i < view->facts.count; i++)
        markup(to->out, "<dt>%s</dt><dd>%s</dd>\n", view->facts.items[i].label,
               view->facts.items[i].text);
    markup(to->out, "</dl>\n");
    for (sheet_id id = 0; id < SHEET_COUNT; id++)
        put_section(to, view, id);
    markup(to->out, "<h2>Where it ran</h2>\n");
    put_machine(to, view->frame.runs.items[0]);
}
