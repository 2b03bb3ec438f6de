#include "analysis/profile/merged.h"

#include "analysis/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double job_size(const saved_run *run) {
    return fmax(fields_number(run->placement, "ranks"), 1);
}

static const saved_run *later_of(const saved_run *holder, const saved_run *newcomer) {
    return !holder || strcmp(newcomer->time, holder->time) >= 0 ? newcomer : holder;
}

static void **run_of_rank(pool *memory, int rank) {
    static const char ranks = 0;
    return POOL_SLOT(memory, &ranks, pool_intern(memory, &rank, sizeof rank));
}

static bool is_of_job(const saved_run *run, const saved_run *latest) {
    return run->profiled && job_size(run) == job_size(latest) &&
           fields_text(run->placement, "job") == fields_text(latest->placement, "job");
}

static int by_rank(const void *a, const void *b) {
    const saved_run *first = *(const saved_run *const *)a, *second = *(const saved_run *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* Whole runs are chosen, since an earlier profile has kernels that no later record replaces. */
static size_t choose_runs(analysis *frame) {
    const results *source = frame->source;
    const saved_run *latest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < source->runs.count; i++) {
        count += source->runs.items[i]->profiled;
        latest = source->runs.items[i]->profiled ? later_of(latest, source->runs.items[i]) : latest;
    }
    if (!latest)
        return 0;
    for (size_t i = 0; i < source->runs.count; i++) {
        const saved_run *run = source->runs.items[i];
        void **slot = run_of_rank(&frame->memory, run->rank);
        *slot = is_of_job(run, latest) ? (void *)later_of(*slot, run) : *slot;
    }
    for (size_t i = 0; i < source->runs.count; i++)
        if (*run_of_rank(&frame->memory, source->runs.items[i]->rank) == source->runs.items[i])
            analysis_add_run(frame, source->runs.items[i]);
    qsort(frame->runs.items, frame->runs.count, sizeof(const saved_run *), by_rank);
    return count - frame->runs.count;
}

static merged_list *list_named(pool *memory, const char *name) {
    static const char lists = 0;
    void **slot = POOL_SLOT(memory, &lists, pool_text(memory, name));
    if (!*slot)
        *slot = pool_alloc(memory, sizeof(merged_list));
    return *slot;
}

static void **merged_slot(pool *memory, const char *name, const fields *params, const char *model) {
    static const char records = 0;
    return POOL_SLOT(memory, &records, pool_text(memory, name), params, model);
}

/* A roof or an energy belongs to a kind of device. All else is the program's. */
static void add_figure(pool *memory, const figure *entry, text_list *names) {
    const bool of_device =
        same_text(entry->name, "profile.roof") || same_text(entry->name, "profile.energy");
    void **slot =
        merged_slot(memory, entry->name, entry->params, of_device ? entry->device->model : NULL);
    if (!*slot) {
        merged_list *namesakes = list_named(memory, entry->name);
        *slot = pool_alloc(memory, sizeof(merged));
        if (namesakes->count == 0)
            LIST_ADD(memory, *names, entry->name);
        LIST_ADD(memory, *namesakes, *slot);
    }
    merged *own = *slot;
    LIST_ADD(memory, own->figures, entry);
    own->largest = !own->largest || entry->value > own->largest->value ? entry : own->largest;
}

static int by_rank_of_figure(const void *a, const void *b) {
    return by_rank(&(*(const figure *const *)a)->run, &(*(const figure *const *)b)->run);
}

/* Of a detail, or with NULL of the value. */
static void sum_up(merged *own, size_t ranks, const char *key) {
    const figure_list figures = own->figures;
    qsort(figures.items, figures.count, sizeof(const figure *), by_rank_of_figure);
    own->least = INFINITY;
    for (size_t i = 0; i < figures.count; own->ranks++) {
        double sum = 0;
        for (const saved_run *run = figures.items[i]->run;
             i < figures.count && figures.items[i]->run == run; i++)
            sum += key ? detail_of(figures.items[i], key) : figures.items[i]->value;
        own->total += sum;
        own->least = fmin(own->least, sum);
        own->most = fmax(own->most, sum);
    }
    own->least = own->ranks < ranks ? 0 : own->least;
    /* Imbalance is the whole job's loss, though one rank has the record. */
    own->mean =
        own->total / (same_text(merged_param(own, "cause"), "imbalance") ? 1 : (double)ranks);
}

static int largest_first(const void *a, const void *b) {
    const merged *first = *(const merged *const *)a, *second = *(const merged *const *)b;
    const double one = first->mean == second->mean ? first->largest->value : first->mean;
    const double other = first->mean == second->mean ? second->largest->value : second->mean;
    return (one < other) - (one > other);
}

static void finish_list(merged_list list, size_t ranks, const char *key) {
    for (size_t i = 0; i < list.count; i++)
        sum_up(list.items[i], ranks, key);
    if (list.count > 0)
        qsort(list.items, list.count, sizeof(merged *), largest_first);
}

size_t merge_profile(analysis *frame, figure_list *unmeasured) {
    pool *memory = &frame->memory;
    const size_t passed_over = choose_runs(frame);
    text_list names = {0};
    for (size_t i = 0; frame->runs.count > 0 && i < frame->source->figures.count; i++) {
        const figure *entry = frame->source->figures.items[i];
        if (*run_of_rank(memory, entry->run->rank) != entry->run || entry == entry->run->closing)
            continue;
        if (entry->status == FIGURE_OK)
            add_figure(memory, entry, &names);
        else
            LIST_ADD(memory, *unmeasured, entry);
    }
    for (size_t i = 0; i < names.count; i++)
        finish_list(merged_named(frame, names.items[i]), frame->runs.count, NULL);
    return passed_over;
}

merged_list merged_named(analysis *frame, const char *name) {
    return *list_named(&frame->memory, name);
}

merged_list merged_by_detail(analysis *frame, const char *name, const char *key, const char *fold) {
    pool *memory = &frame->memory;
    const merged_list by_value = merged_named(frame, name);
    const char *folds = pool_alloc(memory, 1);
    merged_list list = {0};
    for (size_t i = 0; i < by_value.count; i++) {
        const merged *from = by_value.items[i];
        const char *text = fields_text(from->largest->details, fold);
        void **slot = POOL_SLOT(memory, folds, text ? (const void *)text : from);
        if (!*slot) {
            merged *added = *slot = pool_alloc(memory, sizeof *added);
            added->largest = from->largest;
            LIST_ADD(memory, list, added);
        }
        merged *own = *slot;
        for (size_t j = 0; j < from->figures.count; j++)
            LIST_ADD(memory, own->figures, from->figures.items[j]);
    }
    finish_list(list, frame->runs.count, key);
    return list;
}

const merged *merged_find(analysis *frame, const char *name, const char *key, const char *text) {
    const merged_list list = merged_named(frame, name);
    for (size_t i = 0; i < list.count; i++)
        if (same_text(merged_param(list.items[i], key), text))
            return list.items[i];
    return NULL;
}

const merged *merged_beside(analysis *frame, const merged *other, const char *name) {
    return *merged_slot(&frame->memory, name, other->largest->params, NULL);
}

const figure *merged_of_rank(const merged *all, const figure *other) {
    for (size_t i = 0; all && i < all->figures.count; i++)
        if (all->figures.items[i]->device == other->device)
            return all->figures.items[i];
    return NULL;
}

double detail_of(const figure *entry, const char *key) {
    const double value = fields_number(entry->details, key);
    return isnan(value) ? 0 : value;
}

double merged_detail(const merged *all, const char *key) {
    double sum = 0;
    for (size_t i = 0; all && i < all->figures.count; i++)
        sum += detail_of(all->figures.items[i], key);
    return sum;
}

double merged_list_detail(merged_list list, const char *key) {
    double sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += merged_detail(list.items[i], key);
    return sum;
}

double merged_list_total(merged_list list) {
    double sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += list.items[i]->total;
    return sum;
}

const char *merged_param(const merged *all, const char *key) {
    const char *text = fields_text(all->largest->params, key);
    return text ? text : "";
}

double l1_bytes_of(const figure *counts) {
    return detail_of(counts, "l1_bytes") + detail_of(counts, "shared_bytes");
}
