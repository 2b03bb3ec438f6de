/* Peak memory, energy, and the limits that the profile was held against. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"
#include "profile/energy_model.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DROPPED = 32 };

static void add_fact(profile_view *view, const char *label, const char *text) {
    if (*text)
        LIST_ADD(view->memory, view->facts, ((fact){label, pool_text(view->memory, text)}));
}

static void add_memory(profile_view *view) {
    static const char *const kinds[][2] = {{"device", "on a GPU"},
                                           {"managed", "managed"},
                                           {"pinned", "pinned"},
                                           {"host", "on the host"}};
    phrase all = {""};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const merged *peak = merged_find(&view->frame, "profile.memory", "kind", kinds[i][0]);
        if (peak && peak->largest->value > 0)
            all =
                say_joined(all.text, ", ",
                           say_joined(say_size(peak->largest->value).text, " ", kinds[i][1]).text);
    }
    add_fact(view, "Memory",
             *all.text ? text_format("At peak%s: %s.", view->ranks > 1 ? ", on any one rank" : "",
                                     all.text)
                             .text
                       : "");
}

typedef struct metered {
    double joules, seconds;
    size_t meters;
} metered;

/* Several ranks may have the record of one board or node, which counts once. */
static metered sum_meters(pool *memory, const merged *energy) {
    metered sum = {0};
    const char *own = pool_alloc(memory, 1);
    for (size_t i = 0; i < energy->figures.count; i++) {
        const figure *entry = energy->figures.items[i];
        void **seen = POOL_SLOT(memory, own, entry->run->host, card_of(entry->device));
        if (!*seen)
            sum = (metered){sum.joules + entry->value, sum.seconds + detail_of(entry, "seconds"),
                            sum.meters + 1};
        *seen = memory;
    }
    return sum;
}

static void add_energy(profile_view *view) {
    static const sheet_column columns[] = {{"Measured energy", COLUMN_WORDS},
                                           {"Phase", COLUMN_WORDS},
                                           {"Energy", 0},
                                           {"Mean power of each", 0},
                                           {0}};
    sheet *table = &view->sheets[SHEET_ENERGY];
    *table =
        view_sheet(view, "Energy",
                   "For whole boards and processors, with whatever else ran on them.", columns, 0);
    const merged_list energies = merged_named(&view->frame, "profile.energy");
    phrase steady = {""};
    bool prorated = false;
    for (size_t i = 0; i < energies.count; i++) {
        const metered used = sum_meters(view->memory, energies.items[i]);
        const saved_device *device = energies.items[i]->largest->device;
        const char *phase = merged_param(energies.items[i], "phase");
        const double watts = used.joules / used.seconds;
        sheet_add_row(table, say_several(used.meters, device->model).text);
        sheet_text(table, say_key(phase).text);
        sheet_value(table, used.joules, "J");
        sheet_value(table, watts, "W");
        prorated |= same_text(phase, "steady") && merged_detail(energies.items[i], "prorated") > 0;
        if (same_text(phase, "steady") && isfinite(watts))
            steady =
                say_joined(steady.text, ", and ",
                           text_format("%s, at %s for each %s", say_value(used.joules, "J").text,
                                       say_value(watts, "W").text,
                                       same_text(device->kind, "cpu") ? "node's CPUs" : "GPU")
                               .text);
    }
    const char *missing = why_unmeasured(view, "profile.energy", view->uses_gpu);
    if (*steady.text)
        add_fact(
            view, "Energy",
            pool_format(view->memory, "The steady state takes %s.%s", steady.text,
                        prorated ? " That power is a mean over time that was left out too." : ""));
    else if (missing)
        add_fact(view, "Energy", pool_format(view->memory, "Not measured (%s).", missing));
}

static void add_prediction(profile_view *view, const merged *kernel) {
    sheet *table = &view->sheets[SHEET_KERNEL_ENERGY];
    split_row split = {.label = merged_param(kernel, "name"), .total = kernel->total};
    sheet_add_row(table, split.label);
    sheet_value(table, split.total, "J");
    for (size_t cause = 0; cause < ENERGY_CAUSES; cause++) {
        split.parts[cause] = merged_detail(kernel, energy_cause_keys[cause]);
        if (split.parts[cause] > 0)
            view->kernel_energy.names[cause] =
                table->columns[table->rows.items[table->rows.count - 1]->filled].heading;
        sheet_percent(table, split.parts[cause] / split.total);
    }
    LIST_ADD(view->memory, view->kernel_energy.rows, split);
}

static void add_kernel_energy(profile_view *view) {
    enum { FIRST = 2 };
    static_assert((int)ENERGY_CAUSES <= (int)MOST_PARTS, "a breakdown has a part for each cause");
    static const sheet_column columns[FIRST + ENERGY_CAUSES + 1] = {
        {"Predicted energy", COLUMN_WORDS},      {"Energy", 0},
        [FIRST + ENERGY_BASE] = {"Base", 0},     [FIRST + ENERGY_ARITHMETIC] = {"Arithmetic", 0},
        [FIRST + ENERGY_MATRIX] = {"Matrix", 0}, [FIRST + ENERGY_CONTROL] = {"Control", 0},
        [FIRST + ENERGY_CACHES] = {"Caches", 0}, [FIRST + ENERGY_DRAM] = {"DRAM", 0}};
    const merged_list kernels = merged_named(&view->frame, "profile.kernel_energy");
    const char *missing = why_unmeasured(view, "profile.kernel_energy", true);
    const double error =
        kernels.count > 0 ? detail_of(kernels.items[0]->largest, "model_error") : 0;
    const char *legend =
        pool_format(view->memory,
                    "Predicted for all launches from each kernel's counts. Base is the cost of the "
                    "time that it takes, and control that of integer and other instructions.%s",
                    error > 0 ? text_format(" The model's mean error on other kernels was %s.",
                                            say_percent(error).text)
                                    .text
                              : "");
    view->sheets[SHEET_KERNEL_ENERGY] = view_sheet(view, "Kernels' energy", legend, columns, 0);
    view->kernel_energy.unit = "J";
    for (size_t i = 0; i < kernels.count; i++)
        add_prediction(view, kernels.items[i]);
    if (kernels.count == 0 && missing)
        add_fact(view, "",
                 pool_format(view->memory, "Kernels' energy was not predicted: %s.", missing));
}

static int by_title(const void *a, const void *b) {
    const sheet_row *first = *(const sheet_row *const *)a, *second = *(const sheet_row *const *)b;
    const int order =
        strcmp(first->cells[1] ? first->cells[1] : "", second->cells[1] ? second->cells[1] : "");
    return order ? order
                 : strcmp(first->cells[0] ? first->cells[0] : "",
                          second->cells[0] ? second->cells[0] : "");
}

static void add_roofs(profile_view *view) {
    static const sheet_column columns[] = {{"Limit", COLUMN_WORDS},
                                           {"Device", COLUMN_WORDS},
                                           {"Value", 0},
                                           {"Kind", COLUMN_WORDS},
                                           {"Basis", COLUMN_WORDS | COLUMN_PAGE},
                                           {0}};
    sheet *table = &view->sheets[SHEET_ROOFS];
    *table = view_sheet(view, "Limits", NULL, columns, 0);
    const merged_list roofs = merged_named(&view->frame, "profile.roof");
    size_t measured = 0;
    for (size_t i = 0; i < roofs.count; i++) {
        const figure *roof = roofs.items[i]->largest;
        const bool is_measured = same_text(fields_text(roof->details, "kind"), "measured");
        measured += is_measured;
        sheet_add_row(table, roof_title(roof).text);
        sheet_text(table, roof->device->model);
        sheet_value(table, roof->value, roof->unit);
        sheet_text(table, is_measured ? "measured" : "nominal");
        sheet_text(table, fields_text(roof->details, "basis"));
    }
    if (roofs.count > 0)
        qsort(table->rows.items, table->rows.count, sizeof(sheet_row *), by_title);
    add_fact(
        view, "Limits",
        roofs.count == 0 ? "None is known. --roofs takes measured ones from a survey."
        : measured == 0
            ? "Nominal, which no code quite reaches. --roofs takes measured ones from a survey."
        : measured == roofs.count ? "Measured, from --roofs."
                                  : text_format("%zu are measured, from --roofs, and %zu nominal.",
                                                measured, roofs.count - measured)
                                        .text);
}

static void add_dropped(profile_view *view) {
    const merged_list dropped = merged_named(&view->frame, "profile.dropped");
    const char *all = "";
    for (size_t i = 0; i < dropped.count && i < MOST_DROPPED; i++)
        all = pool_format(view->memory, "%s%s%s: %s", all, i ? ". " : "",
                          say_key(merged_param(dropped.items[i], "what")).text,
                          say_number(dropped.items[i]->total).text);
    add_fact(view, "Dropped", *all ? pool_format(view->memory, "%s.", all) : "");
}

void add_resources(profile_view *view) {
    add_memory(view);
    add_energy(view);
    add_kernel_energy(view);
    add_roofs(view);
    add_dropped(view);
    if (view->counting > 0)
        add_fact(view, "Counters",
                 text_format("Reading them took %s, which the phases and ranges leave out.",
                             say_value(view->counting, "s").text)
                     .text);
    if (view->ranks > 1)
        add_fact(view, "Ranks", "Times are means over ranks. Counts, bytes and joules are totals.");
}
