/* Where a chart's labels go: in the right margin, or in a free place beside what they name. */
#include "report/canvas.h"
#include "report/markup.h"

#include <math.h>
#include <stdlib.h>

enum { LEADER = 12, WIDEST_LABEL = 190, MOST_MARGIN_LABELS = 14, MOST_PLACED_LABELS = 32 };

static bool has_margin_label(const trace *line) {
    return line->label && line->points.count > 0 &&
           (line->style == TRACE_CURVE || line->style == TRACE_RULE || line->style == TRACE_DASHED);
}

double margin_for_labels(const plot *chart) {
    double widest = 0;
    for (size_t i = 0; i < chart->traces.count; i++)
        if (has_margin_label(chart->traces.items[i]))
            widest = fmax(widest, text_width(chart->traces.items[i]->label, TEXT_SIZE, true));
    return LEADER + fmin(widest, WIDEST_LABEL);
}

static int highest_end_first(const void *a, const void *b) {
    const trace *first = *(const trace *const *)a, *second = *(const trace *const *)b;
    const double rise = second->points.items[second->points.count - 1].y -
                        first->points.items[first->points.count - 1].y;
    return (rise > 0) - (rise < 0);
}

static void draw_leader(const canvas *to, const trace *line, plot_point from, plot_point end) {
    markup(to->out, "<g opacity='0.4'>");
    draw_line(to, from, end, line->color, "leader");
    markup(to->out, "</g>");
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
    spread_apart(heights, count, LINE_HEIGHT, chart->y.end + 2, chart->y.start - 2);
    for (size_t i = 0; i < count; i++) {
        const double x = chart->x.end + LEADER;
        draw_leader(to, lines[i], last_pixel(to, lines[i]), (plot_point){x - 3, heights[i], NULL});
        draw_text(to, (box){x, heights[i], WIDEST_LABEL, TEXT_SIZE, 0}, "start", lines[i]->color,
                  true, lines[i]->label);
    }
}

enum { CHOICES = 48, SIDES = 8 };

/* Slopes rise to one height, so the lowest ends farthest to the right. */
static bool is_lowest_slope(const canvas *to, const trace *line) {
    for (size_t i = 0; i < to->chart->traces.count; i++) {
        const trace *other = to->chart->traces.items[i];
        if (other->style == TRACE_SLOPE && other->points.count > 0 &&
            last_pixel(to, other).x > last_pixel(to, line).x)
            return false;
    }
    return true;
}

/* The places that a label may take, best first. A slope's lie along it, above it unless it is
 * the lowest. The others' lie round a point, in ever wider rings. */
static box label_choice(const canvas *to, const trace *line, double width, size_t choice) {
    const plot_point first = pixel_of(to, line, 0), last = last_pixel(to, line);
    if (line->style == TRACE_SLOPE) {
        const box slope = box_of_line(first.x, first.y, last.x, last.y, 0);
        const double step = fmax(14, 2 * (slope.width - width) / CHOICES);
        const double along = width / 2 + 16 + step * (double)(choice % (CHOICES / 2));
        static const double offsets[2][2] = {{14, -15}, {-15, -32}};
        const double above = offsets[is_lowest_slope(to, line)][choice >= CHOICES / 2];
        return (box){first.x + along * cos(slope.angle) + above * sin(slope.angle),
                     first.y + along * sin(slope.angle) - above * cos(slope.angle), width,
                     LINE_HEIGHT, slope.angle};
    }
    static const double round_band[][2] = {{0, -1},   {0, 1},   {0.5, -1}, {-0.5, -1},
                                           {-0.5, 1}, {0.5, 1}, {1, -1},   {-1, -1}};
    static const double round_pin[][2] = {{1, 0},    {-1, 0}, {0, 1},  {0.6, 1},
                                          {-0.6, 1}, {1, 1},  {-1, 1}, {0, -1}};
    const bool band = line->style == TRACE_BAND;
    const double *side = (band ? round_band : round_pin)[choice % SIDES];
    const size_t ring = choice / SIDES;
    return (box){(band ? (first.x + last.x) / 2 : first.x) + side[0] * (width / 2 + 11),
                 first.y + side[1] * (LINE_HEIGHT + 7 * (double)ring), width, LINE_HEIGHT, 0};
}

static size_t count_overlaps(box place, const box *others, size_t count) {
    size_t overlaps = 0;
    for (size_t i = 0; i < count; i++)
        overlaps += boxes_overlap(place, others[i]);
    return overlaps;
}

/* SIZE_MAX where it may not go. A line through a label is worse than a mark under it, and distance
 * from what it names counts too. */
static size_t cost_of(const canvas *to, const trace *line, box place, size_t choice) {
    if (!box_within(place, to->area) || count_overlaps(place, to->taken.items, to->taken.count))
        return SIZE_MAX;
    return 6 * count_overlaps(place, to->lines.items, to->lines.count) +
           count_overlaps(place, to->marks.items, to->marks.count) +
           (line->style == TRACE_SLOPE ? 0 : 2 * (choice / SIDES));
}

/* Among many pins, a label that is not level with its own could be taken for another's. */
static void lead_to_pin(const canvas *to, const trace *line, box label) {
    const plot_point pin = pixel_of(to, line, 0);
    const double x = fmin(fmax(pin.x, label.x - label.width / 2), label.x + label.width / 2);
    if (fabs(label.y - pin.y) > label.height)
        draw_leader(to, line, pin,
                    (plot_point){x, label.y - copysign(label.height / 2, label.y - pin.y), NULL});
}

static void place_label(canvas *to, const trace *line) {
    const phrase text = text_fitted(line->label, TEXT_SIZE, true, 0.7 * to->area.width);
    const double width = text_width(text.text, TEXT_SIZE, true) + 4;
    box best = {0};
    size_t least = SIZE_MAX;
    for (size_t choice = 0; choice < CHOICES && least > 0; choice++) {
        const box place = label_choice(to, line, width, choice);
        const size_t cost = cost_of(to, line, place, choice);
        best = cost < least ? place : best;
        least = cost < least ? cost : least;
    }
    if (least == SIZE_MAX)
        return;
    LIST_ADD(to->chart->memory, to->taken, best);
    best.height = TEXT_SIZE;
    if (line->style == TRACE_PIN)
        lead_to_pin(to, line, best);
    markup(to->out,
           "<g stroke='%s' stroke-width='3.5' stroke-linejoin='round' paint-order='stroke'>",
           count_overlaps(best, to->lines.items, to->lines.count) ? "#fff" : "none");
    draw_text(to, best, "middle", line->color, true, text.text);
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

void draw_labels(canvas *to) {
    put_margin_labels(to);
    /* A pin's label must stay near it, while a slope's can move along its whole length. */
    place_labels(to, TRACE_PIN);
    place_labels(to, TRACE_SLOPE);
    place_labels(to, TRACE_BAND);
}
