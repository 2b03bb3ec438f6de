/* Where the wall time went: phase by phase, and in the steady state rank by rank. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"

#include <math.h>

static const char *const part_names[TIME_PARTS] = {"Kernels", "NCCL", "Copies", "MPI", "Host"};

/* The GPUs of one rank may work at once, so their times only set the proportions of its busy time.
 * The host has what is left: the time when no GPU works and the rank is not in MPI. */
static split_row split_rank(const figure *wall, figure_list busy) {
    static const char *const keys[] = {
        [PART_KERNELS] = "kernels", [PART_NCCL] = "communication", [PART_COPIES] = "copies"};
    split_row split = {.total = wall->value};
    const double on_gpu = detail_of(wall, "gpu_busy");
    double sum = 0;
    for (size_t i = 0; i < busy.count; i++)
        sum += busy.items[i]->value;
    for (size_t i = 0; sum > 0 && i < busy.count; i++)
        for (size_t part = 0; part < COUNT_OF(keys); part++)
            split.parts[part] += on_gpu * detail_of(busy.items[i], keys[part]) / sum;
    split.parts[PART_MPI] = detail_of(wall, on_gpu > 0 ? "idle_in_mpi" : "mpi");
    split.parts[PART_HOST] = fmax(wall->value - on_gpu - split.parts[PART_MPI], 0);
    return split;
}

/* Takes those of `rank` off the front of a list that is in order of rank. */
static figure_list take_rank(figure_list *list, int rank) {
    figure_list own = {0};
    for (; list->count > 0 && list->items[0]->run->rank <= rank; list->items++, list->count--)
        if (list->items[0]->run->rank == rank && own.count++ == 0)
            own.items = list->items;
    return own;
}

static split_row split_phase(profile_view *view, const merged *wall, const char *phase) {
    const merged *on_gpus = merged_find(&view->frame, "profile.busy", "phase", phase);
    figure_list busy = on_gpus ? on_gpus->figures : (figure_list){0};
    split_row mean = {.total = wall->mean};
    for (size_t i = 0; i < wall->figures.count; i++) {
        const figure *entry = wall->figures.items[i];
        split_row own = split_rank(entry, take_rank(&busy, entry->run->rank));
        own.rank = entry->run->rank;
        own.label = pool_format(view->memory, "rank %d", entry->run->rank);
        for (size_t part = 0; part < TIME_PARTS; part++)
            mean.parts[part] += own.parts[part] / view->ranks;
        if (view->ranks > 1 && same_text(phase, "steady"))
            LIST_ADD(view->memory, view->by_rank.rows, own);
    }
    return mean;
}

static void add_phase(profile_view *view, const char *phase) {
    sheet *table = &view->sheets[SHEET_PHASES];
    const merged *wall = merged_find(&view->frame, "profile.time", "phase", phase);
    if (!wall)
        return;
    split_row split = split_phase(view, wall, phase);
    split.label = pool_text(view->memory, say_key(phase).text);
    view->steady = same_text(phase, "steady") ? split : view->steady;
    LIST_ADD(view->memory, view->phases.rows, split);
    sheet_add_row(table, split.label);
    sheet_time(table, wall, view->wall);
    for (size_t part = 0; part < TIME_PARTS; part++) {
        sheet_percent(table, split.parts[part] / split.total);
        if (split.parts[part] > 0)
            view->phases.names[part] = view->by_rank.names[part] = part_names[part];
    }
    sheet_percent(table, merged_detail(wall, "waiting") / wall->total);
    sheet_value(table, merged_detail(wall, "cpu") / view->ranks, "s");
}

void add_time(profile_view *view) {
    static const sheet_column columns[] = {{"Phase", COLUMN_WORDS},
                                           TIME_COLUMNS("Time"),
                                           {"Kernels", 0},
                                           {"NCCL", 0},
                                           {"Copies", 0},
                                           {"MPI", 0},
                                           {"Host", 0},
                                           {"Waits for a GPU", COLUMN_PAGE},
                                           {"CPU time", COLUMN_PAGE},
                                           {0}};
    view->sheets[SHEET_PHASES] = view_sheet(
        view, "Where the time went",
        view->uses_gpu ? "Kernels, NCCL and copies are the time when a GPU works. MPI and "
                         "the host share the time when none does."
                       : "The host has all the time that is not spent in MPI.",
        columns, 3);
    view->phases.unit = view->by_rank.unit = "s";
    view->wall = merged_list_total(merged_named(&view->frame, "profile.time")) / view->ranks;
    view->counting =
        merged_list_detail(merged_named(&view->frame, "profile.time"), "profiler") / view->ranks;
    add_phase(view, "startup");
    add_phase(view, "steady");
    add_phase(view, "finish");
}
