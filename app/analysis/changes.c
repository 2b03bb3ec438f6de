/* Pairs the figures of two surveys. Hosts and ranks do not matter, and every run in the results
 * counts as a repeat. */
#include "analysis/changes.h"

#include "analysis/wording.h"

#include <string.h>

typedef struct pairing {
    changes *found;
    pool *memory;
    bool all;
    bool by_name; /* both sides are of one host, so each device has a table */
} pairing;

typedef struct device_table {
    change_table table;
    const char *place;
    const saved_device *devices[2];
} device_table;

void note_difference(changes *found, tone weight, const char *what, const char *old,
                     const char *new) {
    static const char told = 0;
    if (!old || !new || same_text(old, new))
        return;
    const char *text = pool_format(
        &found->memory, "%s: %.500s in the old results, and %.500s in the new.", what, old, new);
    void **slot = POOL_SLOT(&found->memory, &told, text);
    if (!*slot)
        LIST_ADD(&found->memory, found->findings, ((finding){weight, text}));
    *slot = found;
}

static void **type_slot(pool *memory, const results *source, const saved_device *device) {
    return POOL_SLOT(memory, source, type_of_device(memory, device));
}

/* Devices pair with those of their own type, or if the other side has none, of their kind. */
static device_table *table_of(pairing *pairs, int side, const figure *entry) {
    static const char tables = 0;
    pool *memory = pairs->memory;
    const saved_device *device = entry->device;
    const char *number = pairs->by_name ? strchr(device->name, ':') : NULL;
    const bool shared = *type_slot(memory, pairs->found->sources[!side], device) != NULL;
    void **slot = POOL_SLOT(
        memory, &tables, pool_text(memory, is_gpu(device) ? "gpu" : device->kind),
        pool_text(memory, number ? number : ""), shared ? type_of_device(memory, device) : NULL,
        entry->simulated ? &tables : NULL);
    if (!*slot) {
        device_table *added = *slot = pool_alloc(memory, sizeof *added);
        added->place = entry->simulated ? "simulated"
                       : pairs->by_name ? device->name
                                        : device->kind;
        LIST_ADD(memory, pairs->found->tables, &added->table);
    }
    device_table *own = *slot;
    own->devices[side] = own->devices[side] ? own->devices[side] : device;
    return own;
}

static change *row_of(pairing *pairs, change_table *table, const metric *what) {
    void **slot = POOL_SLOT(pairs->memory, table, what);
    if (!*slot) {
        change *added = *slot = pool_alloc(pairs->memory, sizeof *added);
        *added = (change){.title = what->title, .unit = what->unit};
        LIST_ADD(pairs->memory, table->rows, added);
    }
    return *slot;
}

static void add_figure(pairing *pairs, int side, const figure *entry) {
    const bool failed = entry->status == FIGURE_FAILED && !entry->replaced;
    if (entry->run->profiled || entry == entry->run->closing ||
        !(failed || (is_speed(entry) && (entry->headline || pairs->all))))
        return;
    change *line =
        row_of(pairs, &table_of(pairs, side, entry)->table, metric_of(pairs->memory, entry));
    if (failed)
        line->remark = side == OLD ? "failed in the old" : "failed in the new";
    else
        figure_values_add(pairs->memory, &line->sides[side], entry);
}

/* A figure that each side measured with its own settings is one row, which decides nothing. */
static bool joins_namesake(pool *memory, const change_table *table, change *line) {
    void **slot = POOL_SLOT(memory, table, line->title, line->unit);
    change *first = *slot;
    if (line->kind != CHANGE_UNMATCHED || line->remark)
        return false;
    if (!first || first->kind != CHANGE_UNMATCHED || first->sides[NEW].example ||
        line->sides[OLD].example) {
        *slot = line;
        line->remark = line->sides[OLD].example ? "only in the old" : "only in the new";
        return false;
    }
    first->sides[NEW] = line->sides[NEW];
    change_judge(first);
    first->kind = CHANGE_INCONCLUSIVE;
    first->remark = "other settings";
    return true;
}

static void finish_table(changes *found, device_table *own) {
    const saved_device *old = own->devices[OLD], *new = own->devices[NEW];
    change_table *table = &own->table;
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        change_judge(table->rows.items[i]);
        if (!joins_namesake(&found->memory, table, table->rows.items[i]))
            table->rows.items[kept++] = table->rows.items[i];
    }
    table->rows.count = kept;
    const phrase before = say_model_of(old ? old : new), after = say_model_of(new ? new : old);
    const bool alike = same_text(before.text, after.text);
    table->title = pool_format(&found->memory, "%s: %s%s%s", own->place, before.text,
                               alike ? "" : ", then ", alike ? "" : after.text);
    note_difference(found, TONE_DOUBTFUL, "Unlike machines", before.text, after.text);
    if (old && new)
        note_difference(found, TONE_PLAIN, "The driver", fields_text(old->facts, "driver"),
                        fields_text(new->facts, "driver"));
}

static void note_runs(changes *found) {
    const saved_run *runs[2];
    for (int side = OLD; side <= NEW; side++) {
        const results *source = found->sources[side];
        size_t unfinished = 0;
        runs[side] = source->runs.items[source->runs.count - 1];
        for (size_t i = 0; i < source->runs.count; i++)
            unfinished += !source->runs.items[i]->closing ||
                          source->runs.items[i]->closing->status != FIGURE_OK;
        if (unfinished > 0)
            LIST_ADD(&found->memory, found->findings,
                     ((finding){TONE_DOUBTFUL,
                                pool_format(&found->memory, "Of the %s results, %s did not finish.",
                                            side == OLD ? "old" : "new",
                                            say_count(unfinished, "run").text)}));
    }
    if (found->findings.count == 0 || !strstr(found->findings.items[0].text, "Unlike"))
        note_difference(found, TONE_DOUBTFUL, "Unlike machines",
                        fields_text(runs[OLD]->machine, "cpu_model"),
                        fields_text(runs[NEW]->machine, "cpu_model"));
    note_difference(found, TONE_PLAIN, "Headroom's version",
                    fields_text(runs[OLD]->build, "version"),
                    fields_text(runs[NEW]->build, "version"));
}

static bool has_headline(const results *source) {
    for (size_t i = 0; i < source->figures.count; i++)
        if (source->figures.items[i]->headline && is_speed(source->figures.items[i]))
            return true;
    return false;
}

static void pair_surveys(changes *found, bool all) {
    const results *const *sources = found->sources;
    const bool headlines = has_headline(sources[OLD]) && has_headline(sources[NEW]);
    pairing pairs = {found, &found->memory, all || !headlines,
                     sources[OLD]->hosts.count == 1 && sources[NEW]->hosts.count == 1};
    for (int side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < sources[side]->runs.count; i++) {
            const saved_run *run = sources[side]->runs.items[i];
            for (size_t j = 0; j < run->devices.count && !run->profiled; j++)
                *type_slot(pairs.memory, sources[side], &run->devices.items[j]) = found;
        }
    }
    for (int side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < sources[side]->figures.count; i++)
            add_figure(&pairs, side, sources[side]->figures.items[i]);
    for (size_t i = 0; i < found->tables.count; i++)
        finish_table(found, (device_table *)found->tables.items[i]);
}

outcome changes_find(changes *found, bool all) {
    pair_surveys(found, all);
    add_profile_changes(found);
    note_runs(found);
    size_t paired = 0;
    for (size_t i = 0; i < found->tables.count; i++) {
        for (size_t j = 0; j < found->tables.items[i]->rows.count; j++) {
            change *line = found->tables.items[i]->rows.items[j];
            line->minor &= !all;
            found->counts[line->kind] += !line->minor;
            paired +=
                line->kind != CHANGE_UNMATCHED || (line->remark && strstr(line->remark, "failed"));
        }
    }
    return paired > 0
               ? OUTCOME_OK
               : FAIL(OUTCOME_BAD_INPUT, "these results have no measured speed in common: give two "
                                         "surveys, two runs of one probe, or two profiles");
}
