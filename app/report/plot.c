#include "report/plot.h"

#include "report/labels.h"
#include "report/markup.h"

#include <math.h>
#include <stdlib.h>

/* After Okabe and Ito's palette, with the light ones darkened. */
const char *const plot_colors[PLOT_COLORS] = {"#0072b2", "#d55e00", "#008564",
                                              "#b0568a", "#9c7400", "#4b3f99"};

static const double TITLE_SIZE = 17, TEXT_SIZE = 13, LINE_HEIGHT = 17;
static const double EDGE = 14, TOP = 62, BOTTOM = 54, LEADER = 12, WIDEST_LABEL = 190;

enum { MOST_MARGIN_LABELS = 14, MOST_PLACED_LABELS = 32 };

typedef struct canvas {
    plot *chart;
    FILE *out;
    box area;
    LIST_OF(box) lines; /* which a label had better not cross */
    LIST_OF(box) taken; /* which it must not: other labels, and pins */
} canvas;

trace *plot_trace(plot *chart, trace_style style, const char *color, const char *label) {
    trace *line = pool_alloc(chart->memory, sizeof *line);
    *line = (trace){.style = style, .color = color};
    if (label && *label)
        line->label = pool_text(chart->memory, label);
    LIST_ADD(chart->memory, chart->traces, line);
    return line;
}

void plot_add(plot *chart, trace *line, plot_point point) {
    const bool fixed = chart->x.tick_count > 0;
    const bool at_origin = point.x == 0 && chart->x.kind == SCALE_LINEAR;
    if (!(is_drawable(point.x) || at_origin) || !is_drawable(point.y))
        return;
    if (!fixed) {
        scale_include(&chart->x, point.x);
        scale_include(&chart->y, point.y);
    }
    LIST_ADD(chart->memory, line->points, point);
}

void plot_fix_axes(plot *chart) {
    scale_finish(&chart->x, 7);
    scale_finish(&chart->y, 8);
}

static plot_point pixel_of(const canvas *to, const trace *line, size_t index) {
    const plot_point point = line->points.items[index];
    return (plot_point){scale_pixel(&to->chart->x, point.x), scale_pixel(&to->chart->y, point.y),
                        point.hint};
}

static plot_point last_pixel(const canvas *to, const trace *line) {
    return pixel_of(to, line, line->points.count - 1);
}

static bool has_margin_label(const trace *line) {
    return line->label && line->points.count > 0 &&
           (line->style == TRACE_CURVE || line->style == TRACE_RULE || line->style == TRACE_DASHED);
}

static void lay_out(canvas *to) {
    plot *chart = to->chart;
    double left = 0, right = 0;
    for (size_t i = 0; i < chart->y.tick_count; i++)
        left = fmax(left, text_width(scale_tick_text(&chart->y, i).text, TEXT_SIZE, false));
    for (size_t i = 0; i < chart->traces.count; i++)
        if (has_margin_label(chart->traces.items[i]))
            right = fmax(right, text_width(chart->traces.items[i]->label, TEXT_SIZE, true));
    chart->x.start = EDGE + LINE_HEIGHT + fmin(left, WIDEST_LABEL / 2) + 14;
    chart->x.end = chart->width - EDGE - LEADER - fmin(right, WIDEST_LABEL);
    chart->y.start = chart->height - BOTTOM;
    chart->y.end = TOP;
    to->area = (box){(chart->x.start + chart->x.end) / 2, (chart->y.start + chart->y.end) / 2,
                     chart->x.end - chart->x.start, chart->y.start - chart->y.end, 0};
}

/* At most `at.width` wide and `at.height` in font size; `at.y` is the middle of the line. */
static void put_text(const canvas *to, box at, const char *anchor, const char *color, bool bold,
                     const char *text) {
    markup(to->out, "<text x='%.1f' y='%.1f' font-size='%.1f' text-anchor='%s' fill='%s'", at.x,
           at.y + 0.35 * at.height, at.height, anchor, color);
    if (at.angle != 0)
        markup(to->out, " transform='rotate(%.1f %.1f %.1f)'", at.angle * 180 / M_PI, at.x, at.y);
    fputs(bold ? " font-weight='bold'>" : ">", to->out);
    markup(to->out, "%s</text>\n", text_fitted(text, at.height, bold, at.width).text);
}

static void put_line(const canvas *to, plot_point from, plot_point end, const char *color,
                     const char *role) {
    markup(to->out, "<line class='%s' x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s'/>\n",
           role, from.x, from.y, end.x, end.y, color);
}

static void put_ticks(const canvas *to) {
    static const char grid[] = "#e2e6eb";
    const scale *x = &to->chart->x, *y = &to->chart->y;
    double taken_to = 0;
    for (size_t i = 0; i < x->tick_count; i++) {
        const double at = scale_pixel(x, x->ticks[i]);
        const phrase text = scale_tick_text(x, i);
        const double width = text_width(text.text, TEXT_SIZE, false);
        if (at - width / 2 < taken_to || at + width / 2 > to->chart->width)
            continue;
        taken_to = at + width / 2 + 4;
        put_line(to, (plot_point){at, y->end, NULL}, (plot_point){at, y->start, NULL}, grid, "x");
        put_text(to, (box){at, y->start + 16, width, TEXT_SIZE, 0}, "middle", PLOT_GREY, false,
                 text.text);
    }
    for (size_t i = 0; i < y->tick_count; i++) {
        const double at = scale_pixel(y, y->ticks[i]);
        put_line(to, (plot_point){x->start, at, NULL}, (plot_point){x->end, at, NULL}, grid, "y");
        put_text(to, (box){x->start - 7, at, WIDEST_LABEL / 2, TEXT_SIZE, 0}, "end", PLOT_GREY,
                 false, scale_tick_text(y, i).text);
    }
}

static void put_frame(const canvas *to) {
    const plot *chart = to->chart;
    const double width = chart->width - 2 * EDGE;
    put_text(to, (box){EDGE, 22, width, TITLE_SIZE, 0}, "start", PLOT_INK, true, chart->title);
    put_text(to, (box){EDGE, 42, width, TEXT_SIZE, 0}, "start", PLOT_GREY, false, chart->subtitle);
    put_ticks(to);
    markup(to->out, "<path d='M%.1f %.1fV%.1fH%.1f' fill='none' stroke='#98a2b0'/>\n",
           chart->x.start, chart->y.end, chart->y.start, chart->x.end);
    put_text(to, (box){to->area.x, chart->height - 17, to->area.width, TEXT_SIZE, 0}, "middle",
             PLOT_INK, false, chart->x.title);
    put_text(to, (box){EDGE + 7, to->area.y, to->area.height, TEXT_SIZE, -M_PI_2}, "middle",
             PLOT_INK, false, chart->y.title);
}

static void put_band(const canvas *to, const trace *band) {
    const double start = pixel_of(to, band, 0).x - 5, end = last_pixel(to, band).x + 5;
    markup(to->out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='#f0f5fa'/>\n", start,
           TOP, end - start, to->area.height);
}

static void put_path(canvas *to, const trace *line) {
    const bool faint = line->style == TRACE_DASHED || line->style == TRACE_PIN;
    markup(to->out,
           "<polyline fill='none' stroke='%s' stroke-width='%.1f' stroke-dasharray='%s' "
           "stroke-linejoin='round' points='",
           line->color, faint ? 1.4 : 2.2, faint ? "4 3" : "none");
    for (size_t i = 0; i < line->points.count; i++) {
        const plot_point at = pixel_of(to, line, i), from = pixel_of(to, line, i ? i - 1 : 0);
        markup(to->out, "%.1f,%.1f ", at.x, at.y);
        LIST_ADD(to->chart->memory, to->lines, box_of_line(from.x, from.y, at.x, at.y, 4));
    }
    markup(to->out, "'/>\n");
}

static void put_mark(canvas *to, const trace *line, plot_point at) {
    const bool pin = line->style == TRACE_PIN, hollow = line->style == TRACE_DOTS;
    const double radius = pin ? 7 : 2.8;
    markup(to->out,
           "<circle class='%s' cx='%.1f' cy='%.1f' r='%.1f' fill='%s' stroke='%s' "
           "stroke-width='%.1f'><title>%s</title></circle>\n",
           pin ? "pin" : "mark", at.x, at.y, radius, hollow ? "#fff" : line->color,
           pin ? "#fff" : line->color, pin || hollow ? 1.4 : 0, at.hint);
    const box around = {at.x, at.y, 2 * radius + 1, 2 * radius + 1, 0};
    if (pin)
        LIST_ADD(to->chart->memory, to->taken, around);
    else
        LIST_ADD(to->chart->memory, to->lines, around);
}

static void put_trace(canvas *to, const trace *line) {
    const bool marked = line->style == TRACE_CURVE || line->style == TRACE_DOTS;
    const size_t marks = marked ? line->points.count : line->style == TRACE_PIN;
    if (line->style != TRACE_DOTS)
        put_path(to, line);
    for (size_t i = 0; i < marks; i++)
        put_mark(to, line, pixel_of(to, line, i));
}

static void put_traces(canvas *to, trace_style style) {
    for (size_t i = 0; i < to->chart->traces.count; i++) {
        const trace *line = to->chart->traces.items[i];
        if (line->style != style || line->points.count == 0)
            continue;
        if (style == TRACE_BAND)
            put_band(to, line);
        else
            put_trace(to, line);
    }
}

static int highest_end_first(const void *a, const void *b) {
    const trace *first = *(const trace *const *)a, *second = *(const trace *const *)b;
    const double rise = second->points.items[second->points.count - 1].y -
                        first->points.items[first->points.count - 1].y;
    return (rise > 0) - (rise < 0);
}

static void put_margin_labels(const canvas *to) {
    const plot *chart = to->chart;
    const trace *lines[MOST_MARGIN_LABELS];
    double heights[MOST_MARGIN_LABELS];
    size_t count = 0;
    for (size_t i = 0; i < chart->traces.count && count < MOST_MARGIN_LABELS; i++)
        if (has_margin_label(chart->traces.items[i]))
            lines[count++] = chart->traces.items[i];
    qsort(lines, count, sizeof(const trace *), highest_end_first);
    for (size_t i = 0; i < count; i++)
        heights[i] = last_pixel(to, lines[i]).y;
    spread_apart(heights, count, LINE_HEIGHT, TOP + 2, chart->y.start - 2);
    for (size_t i = 0; i < count; i++) {
        const double x = chart->x.end + LEADER;
        markup(to->out, "<g opacity='0.4'>");
        put_line(to, last_pixel(to, lines[i]), (plot_point){x - 3, heights[i], NULL},
                 lines[i]->color, "leader");
        markup(to->out, "</g>");
        put_text(to, (box){x, heights[i], WIDEST_LABEL, TEXT_SIZE, 0}, "start", lines[i]->color,
                 true, lines[i]->label);
    }
}

enum { CHOICES = 48 };

/* The places that a label may take, best first. A slope's lie along it, above and then below.
 * The others' lie round a point, in ever wider rings. */
static box label_choice(const canvas *to, const trace *line, double width, size_t choice) {
    const plot_point first = pixel_of(to, line, 0), last = last_pixel(to, line);
    if (line->style == TRACE_SLOPE) {
        const box slope = box_of_line(first.x, first.y, last.x, last.y, 0);
        const double along = width / 2 + 16 + 14 * (double)(choice % (CHOICES / 2));
        const double above = choice < CHOICES / 2 ? 13 : -13;
        return (box){first.x + along * cos(slope.angle) + above * sin(slope.angle),
                     first.y + along * sin(slope.angle) - above * cos(slope.angle), width,
                     LINE_HEIGHT, slope.angle};
    }
    static const double round_band[][2] = {{0, -1},   {0, 1},   {0.5, -1}, {-0.5, -1},
                                           {-0.5, 1}, {0.5, 1}, {1, -1},   {-1, -1}};
    static const double round_pin[][2] = {{1, 0}, {0, 1},  {0.6, 1}, {-0.6, 1},
                                          {1, 1}, {-1, 1}, {-1, 0},  {0, -1}};
    const bool band = line->style == TRACE_BAND;
    const double *side = (band ? round_band : round_pin)[choice % 8];
    const size_t ring = choice / 8;
    return (box){(band ? (first.x + last.x) / 2 : first.x) + side[0] * (width / 2 + 11),
                 first.y + side[1] * (LINE_HEIGHT + 7 * (double)ring), width, LINE_HEIGHT, 0};
}

static size_t count_overlaps(box place, const box *others, size_t count) {
    size_t overlaps = 0;
    for (size_t i = 0; i < count; i++)
        overlaps += boxes_overlap(place, others[i]);
    return overlaps;
}

/* Takes the first free place that crosses the fewest lines. */
static void place_label(canvas *to, const trace *line) {
    const phrase text = text_fitted(line->label, TEXT_SIZE, true, 0.7 * to->area.width);
    const double width = text_width(text.text, TEXT_SIZE, true) + 4;
    box best = {0};
    size_t fewest = SIZE_MAX;
    for (size_t choice = 0; choice < CHOICES && fewest > 0; choice++) {
        const box place = label_choice(to, line, width, choice);
        if (!box_within(place, to->area) || count_overlaps(place, to->taken.items, to->taken.count))
            continue;
        const size_t crossed = count_overlaps(place, to->lines.items, to->lines.count);
        best = crossed < fewest ? place : best;
        fewest = crossed < fewest ? crossed : fewest;
    }
    if (fewest == SIZE_MAX)
        return;
    LIST_ADD(to->chart->memory, to->taken, best);
    best.height = TEXT_SIZE;
    markup(to->out,
           "<g stroke='%s' stroke-width='3.5' stroke-linejoin='round' paint-order='stroke'>",
           fewest > 0 ? "#fff" : "none");
    put_text(to, best, "middle", line->color, true, text.text);
    markup(to->out, "</g>");
}

static void place_labels(canvas *to, trace_style style) {
    size_t placed = 0;
    for (size_t i = 0; i < to->chart->traces.count; i++) {
        const trace *line = to->chart->traces.items[i];
        if (line->style == style && line->label && line->points.count > 0 &&
            placed++ < MOST_PLACED_LABELS)
            place_label(to, line);
    }
}

void plot_write(plot *chart, FILE *out) {
    canvas to = {.chart = chart, .out = out};
    lay_out(&to);
    markup(out,
           "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %.1f %.1f' role='img' "
           "aria-label='%s. %s' font-family='" CHART_FONTS
           "' text-rendering='geometricPrecision'>\n"
           "<rect width='100%%' height='100%%' fill='#fff'/>\n",
           chart->width, chart->height, chart->title, chart->subtitle);
    put_traces(&to, TRACE_BAND);
    put_frame(&to);
    for (trace_style style = TRACE_SLOPE; style <= TRACE_PIN; style++)
        put_traces(&to, style);
    put_margin_labels(&to);
    place_labels(&to, TRACE_PIN);
    place_labels(&to, TRACE_SLOPE);
    place_labels(&to, TRACE_BAND);
    markup(out, "</svg>\n");
}
