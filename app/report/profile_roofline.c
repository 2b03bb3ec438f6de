/* A profile's kernels and regions under the roofs of their device. */
#include "analysis/wording.h"
#include "report/markup.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { MOST_PINS = 8, MOST_NAMED = 3, WIDEST_LABEL = 28, WIDEST_IN_KEY = 52, MOST_CHARTS = 4 };

/* One model of device, with what took longest on it. */
typedef struct placing {
    member device; /* its figures are roofs, as a survey has them */
    LIST_OF(const merged *) work;
} placing;

typedef LIST_OF(placing) placing_list;

/* A copy with a stray operation, or a level that a kernel hardly touches, would squash the chart.
 */
static bool is_in_view(double intensity) {
    return intensity >= 1.0 / 256 && intensity <= 1e5;
}

static bool can_be_placed(const figure *entry) {
    return is_in_view(entry->counted.operations / entry->counted.bytes) &&
           is_drawable(entry->counted.operations / entry->counted.seconds);
}

static void place(pool *memory, placing_list *all, const merged *work) {
    const figure *entry = work->largest;
    size_t i = 0;
    while (i < all->count && all->items[i].device.device->model != entry->device->model)
        i++;
    if (i == all->count && i < MOST_CHARTS)
        LIST_ADD(memory, *all, ((placing){.device = {.run = entry->run, .device = entry->device}}));
    if (i < all->count && all->items[i].work.count < MOST_PINS)
        LIST_ADD(memory, all->items[i].work, work);
}

/* Every slope, and of the many ceilings FP64, FP32 and those that bind something. */
static bool is_drawn(const placing *own, const char *name) {
    static const char *const always[] = {"memory.triad", "cache.bandwidth", "compute.fp64",
                                         "compute.fp32"};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        if (same_text(name, always[i]))
            return true;
    for (size_t i = 0; i < own->work.count; i++)
        if (same_text(name, own->work.items[i]->largest->bound.operations))
            return true;
    return false;
}

/* A node's ranks share its CPUs' roofs. */
static double sharers_of(const placing *own) {
    return fmax(detail_of(own->work.items[0]->largest, "sharers"), 1);
}

static void add_roofs(profile_view *view, placing *own) {
    const merged_list roofs = merged_named(&view->frame, "profile.roof");
    for (size_t i = 0; i < roofs.count; i++) {
        const figure *roof = merged_of_rank(roofs.items[i], own->work.items[0]->largest);
        if (!roof || !is_drawn(own, merged_param(roofs.items[i], "name")))
            continue;
        figure *named = memcpy(pool_alloc(view->memory, sizeof *roof), roof, sizeof *roof);
        named->value /= sharers_of(own);
        named->roof = pool_text(view->memory, roof_title(roof).text);
        LIST_ADD(view->memory, own->device.figures, named);
    }
}

static placing_list find_placings(profile_view *view) {
    const merged_list kernels = merged_named(&view->frame, "profile.kernel"),
                      ranges = merged_named(&view->frame, "profile.range");
    placing_list all = {0}, drawn = {0};
    for (size_t k = 0, r = 0; k < kernels.count || r < ranges.count;) {
        const bool kernel_next =
            r == ranges.count ||
            (k < kernels.count && kernels.items[k]->mean >= ranges.items[r]->mean);
        const merged *work = kernel_next ? kernels.items[k++] : ranges.items[r++];
        if (can_be_placed(work->largest))
            place(view->memory, &all, work);
    }
    for (size_t i = 0; i < all.count; i++) {
        add_roofs(view, &all.items[i]);
        if (has_roofline(&all.items[i].device))
            LIST_ADD(view->memory, drawn, all.items[i]);
    }
    return drawn;
}

bool has_profile_roofline(profile_view *view) {
    return find_placings(view).count > 0;
}

static plot_point point_at(plot *chart, const figure *entry, const char *name, const char *level,
                           double bytes) {
    const double intensity = entry->counted.operations / bytes,
                 rate = entry->counted.operations / entry->counted.seconds;
    return (plot_point){is_in_view(intensity) ? intensity : NAN, rate,
                        pool_format(chart->memory, "%s: %s at %.3g FLOP/B of %s", name,
                                    say_value(rate, "FLOP/s").text, intensity, level)};
}

/* The same operations over each level's bytes (Yang, Kurth and Williams's hierarchical roofline).
 */
static void add_levels(plot *chart, const figure *entry, const figure *counts, const char *name,
                       const char *color) {
    const plot_point points[] = {point_at(chart, entry, name, "DRAM", entry->counted.bytes),
                                 point_at(chart, entry, name, "L2", detail_of(counts, "l2_bytes")),
                                 point_at(chart, entry, name, "L1", l1_bytes_of(counts))};
    trace *link = plot_trace(chart, TRACE_DASHED, color, NULL);
    for (size_t i = 0; i < COUNT_OF(points); i++)
        plot_add(chart, link, points[i]);
    plot_add(chart, plot_trace(chart, TRACE_DOTS, color, NULL), points[1]);
    plot_add(chart, plot_trace(chart, TRACE_CURVE, color, NULL), points[2]);
}

static phrase label_of(const merged *work, size_t width) {
    return say_joined(say_name(merged_param(work, "name"), width).text, ": ",
                      say_roof_share(work).text);
}

/* Gives whether it has levels. With a `number`, a key names it. */
static bool add_work(plot *chart, profile_view *view, const merged *work, const char *color,
                     size_t number) {
    const figure *entry = work->largest;
    const figure *counts =
        merged_of_rank(merged_beside(&view->frame, work, "profile.counts"), entry);
    const phrase name = say_name(merged_param(work, "name"), WIDEST_IN_KEY);
    const phrase label = number ? say_number((double)number) : label_of(work, WIDEST_LABEL);
    const plot_point at = point_at(chart, entry, name.text, "DRAM", entry->counted.bytes);
    plot_add(chart, plot_trace(chart, TRACE_PIN, color, label.text), at);
    scale_include(&chart->x, (number ? 2 : 12) * at.x); /* room for the label */
    if (counts)
        add_levels(chart, entry, counts, name.text, color);
    return counts;
}

/* That of the ceiling over its arithmetic. Ceilings take the colours in turn. */
static const char *color_of(const member *device, const figure *entry) {
    for (size_t i = 0, ceilings = 0; i < device->figures.count; i++) {
        const figure *roof = device->figures.items[i];
        if (same_text(fields_text(roof->params, "name"), entry->bound.operations))
            return plot_colors[ceilings % PLOT_COLORS];
        ceilings += !same_text(roof->unit, "B/s");
    }
    return PLOT_INK;
}

static const char *kind_of_roofs(const member *device) {
    size_t measured = 0;
    for (size_t i = 0; i < device->figures.count; i++)
        measured += same_text(fields_text(device->figures.items[i]->details, "kind"), "measured");
    return measured == 0                       ? "Nominal roofs"
           : measured == device->figures.count ? "Measured roofs"
                                               : "Measured and nominal roofs";
}

/* Many long names would crowd one another off their points, so those go in a key. */
static void put_placing(const page *to, profile_view *view, const placing *own) {
    const bool keyed = own->work.count > MOST_NAMED;
    plot chart = roofline_plot(to->memory, NULL);
    bool levels = false;
    for (size_t i = 0; i < own->work.count; i++)
        levels |= add_work(&chart, view, own->work.items[i],
                           color_of(&own->device, own->work.items[i]->largest), keyed ? i + 1 : 0);
    const phrase shared = sharers_of(own) > 1
                              ? text_format(", as shared among %g ranks", sharers_of(own))
                              : (phrase){""};
    chart.subtitle =
        pool_format(to->memory, "%s%s%s", kind_of_roofs(&own->device), shared.text,
                    levels ? "; a disc counts DRAM's bytes, a ring L2's, a dot L1's" : "");
    put_under_roofs(to, &own->device, &chart);
    if (!keyed)
        return;
    markup(to->out, "<ol class='pins'>");
    for (size_t i = 0; i < own->work.count; i++)
        markup(to->out, "<li>%s</li>", label_of(own->work.items[i], WIDEST_IN_KEY).text);
    markup(to->out, "</ol>\n");
}

void put_profile_rooflines(const page *to, profile_view *view) {
    const placing_list all = find_placings(view);
    if (all.count == 0)
        return;
    markup(to->out, "<h2 id='placed'>Roofline</h2><p class='aside'>The kernels and regions that "
                    "took longest, of those with 1/256 to 100,000 operations a byte. "
                    "Each has the colour of the ceiling over its arithmetic, and its share of the "
                    "roof that it comes nearest to.</p><div class='rooflines'>\n");
    for (size_t i = 0; i < all.count; i++)
        put_placing(to, view, &all.items[i]);
    markup(to->out, "</div>\n");
}
