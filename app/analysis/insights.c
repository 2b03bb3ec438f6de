/* What follows from a device's figures taken together. Each is left out if its figures are. */
#include "analysis/analysis.h"
#include "analysis/wording.h"

#include <math.h>

typedef struct subject {
    pool *memory;
    const member *device;
    text_list *insights;
} subject;

static void tell(const subject *about, const char *text) {
    LIST_ADD(about->memory, *about->insights, text);
}

/* The highest headline of that name, and with `param` also of that parameter's text; or NULL. */
static const figure *headline_of(const subject *about, const char *name, const char *param,
                                 const char *text) {
    const figure *best = NULL;
    for (size_t i = 0; i < about->device->figures.count; i++) {
        const figure *entry = about->device->figures.items[i];
        if (entry->headline && entry->value > (best ? best->value : 0) &&
            same_text(entry->name, name) &&
            (!param || same_text(fields_text(entry->params, param), text)))
            best = entry;
    }
    return best;
}

static const curve *curve_of(const subject *about, const char *name, const char *axis,
                             const char *param, const char *text) {
    for (size_t i = 0; i < about->device->sweeps.count; i++) {
        const sweep *family = about->device->sweeps.items[i];
        if (!same_text(family->name, name) || !same_text(family->axis, axis))
            continue;
        for (size_t j = 0; j < family->curves.count; j++)
            if (!param || same_text(fields_text(family->curves.items[j]->params, param), text))
                return family->curves.items[j];
    }
    return NULL;
}

/* The first point that reaches a share of the curve's top; NULL for less than a curve. */
static const figure *first_reaching(const curve *line, double share) {
    if (!line || line->points.count < 2)
        return NULL;
    double top = 0;
    for (size_t i = 0; i < line->points.count; i++)
        top = fmax(top, line->points.items[i]->value);
    for (size_t i = 0; top > 0 && i < line->points.count; i++)
        if (line->points.items[i]->value >= share * top)
            return line->points.items[i];
    return NULL;
}

static const char *roof_words(const subject *about, const figure *workload) {
    const figure *roof = binding_roof(about->device, workload);
    if (roof)
        return pool_format(about->memory, "its roof (%s, %s)", roof->headline,
                           say_value(roof->value, roof->unit).text);
    const char *basis = workload->limit.basis;
    return basis ? pool_format(about->memory, "its limit (%s)", basis) : "its limit";
}

static const char *standing_of(const subject *about, const figure *workload) {
    const double share = share_of_limit(workload), seconds = workload->counted.seconds;
    const char *basis = workload->limit.basis;
    const phrase takes =
        seconds > 0 ? text_format("takes %s", say_value(seconds, "s").text)
                    : text_format("runs at %s", say_value(workload->value, workload->unit).text);
    if (isnan(share))
        return pool_format(about->memory, "%s. Its limit is unknown%s%s.", takes.text,
                           basis ? ": " : "", basis ? basis : "");
    const phrase at_best =
        seconds > 0 && verdict_of(workload) != VERDICT_AT_LIMIT && share < 1
            ? text_format(" At the roof it would take %s.", say_value(seconds * share, "s").text)
            : (phrase){""};
    return pool_format(about->memory, "%s and reaches %s of %s.%s", takes.text,
                       say_percent(share).text, roof_words(about, workload), at_best.text);
}

static void tell_balance(const subject *about) {
    const figure *memory = headline_of(about, "memory.triad", NULL, NULL);
    const figure *fp64 = headline_of(about, "compute.fp64", NULL, NULL);
    const figure *fp32 = headline_of(about, "compute.fp32", NULL, NULL);
    if (!memory || !fp64)
        return;
    const phrase single =
        fp32 ? text_format(" (FP32: %.1f)", fp32->value / memory->value) : (phrase){""};
    tell(about,
         pool_format(about->memory,
                     "Machine balance: FP64 code is bound by memory below %.1f FLOP per byte%s.",
                     fp64->value / memory->value, single.text));
}

static void tell_parallelism(const subject *about) {
    const curve *line = curve_of(about, "memory.triad", "threads", NULL, NULL);
    const figure *enough = first_reaching(line, 0.9);
    if (!enough)
        return;
    const figure *last = line->points.items[line->points.count - 1];
    const phrase some = enough == last ? (phrase){"all"}
                                       : text_format("%s of", say_number(axis_value(enough)).text);
    tell(about, pool_format(about->memory,
                            "The triad needs %s %s threads to reach 90%% of its top bandwidth.",
                            some.text, say_number(axis_value(last)).text));
}

static void tell_transfers(const subject *about) {
    const figure *pinned = headline_of(about, "transfer.to_device", "memory", "pinned");
    const figure *pageable = headline_of(about, "transfer.to_device", "memory", "pageable");
    const figure *memory = headline_of(about, "memory.triad", NULL, NULL);
    const figure *half =
        first_reaching(curve_of(about, "transfer.to_device", "bytes", "memory", "pinned"), 0.5);
    if (pinned && pageable)
        tell(about, pool_format(about->memory,
                                "Copies to the device run %s as fast from pinned memory as from "
                                "pageable.",
                                say_factor(pinned->value / pageable->value).text));
    if (pinned && memory)
        tell(about, pool_format(about->memory,
                                "The device's memory is %s as fast as its link to the host.",
                                say_factor(memory->value / pinned->value).text));
    if (half)
        tell(about, pool_format(about->memory,
                                "Pinned copies of %s or more reach half of their top speed.",
                                say_size(axis_value(half)).text));
}

/* Work nine times as long as an overhead makes that overhead a tenth of the whole. */
static void tell_overhead(const subject *about, const char *name, const char *work,
                          const char *overhead) {
    const figure *cost = headline_of(about, name, NULL, NULL);
    if (cost)
        tell(about, pool_format(about->memory, "%s must last %s for %s (%s) to cost under 10%%.",
                                work, say_value(9 * cost->value, "s").text, overhead,
                                say_value(cost->value, "s").text));
}

static void tell_launches(const subject *about) {
    if (headline_of(about, "launch.fork", NULL, NULL)) {
        tell_overhead(about, "launch.fork", "A parallel region", "its fork and join");
        return;
    }
    tell_overhead(about, "launch.round_trip", "A kernel that is waited for", "its launch");
    tell_overhead(about, "launch.queued", "A kernel in a queue", "its launch");
}

void add_insights(analysis *whole, group *devices) {
    const subject about = {&whole->memory, devices->drawn.items[0], &devices->insights};
    for (size_t i = 0; i < about.device->figures.count; i++) {
        const figure *entry = about.device->figures.items[i];
        if (entry->headline && entry->status == FIGURE_OK && is_workload(entry))
            LIST_ADD(about.memory, devices->standings,
                     ((standing){entry, standing_of(&about, entry)}));
    }

    tell_balance(&about);
    tell_parallelism(&about);
    tell_transfers(&about);
    tell_launches(&about);
}
