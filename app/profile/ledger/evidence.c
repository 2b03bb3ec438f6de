/* The record of each loss, with the figures that led to it. */
#include "profile/ledger/page.h"

#include <math.h>

/* What is particular to a cause. */
typedef struct evidence {
    const char *subject;
    origin where;
    field details[MAX_FIELDS];
} evidence;

static evidence of_parallelism(page *p, const account *loss) {
    const shape launch = facts_of_kernel(p, loss->key)->main_shape;
    const trace_device *device = page_gpu(p, loss->key.device);
    return (evidence){
        page_name(p, loss->key.name),
        .details = {NUMBER("count", loss->count), NUMBER("seconds", seconds_of(loss->time)),
                    NUMBER("grid", launch.blocks), NUMBER("block", launch.threads),
                    NUMBER("units", device->units), NUMBER("fill", shape_fill(launch, device))}};
}

static evidence of_launches(page *p, const account *loss) {
    return (evidence){
        loss->key.name ? page_name(p, loss->key.name) : "(fills)",
        .details = {NUMBER("count", loss->count), NUMBER("kernels", loss->part_count),
                    NUMBER("mean_seconds", seconds_of(loss->time) / (double)loss->count),
                    NUMBER("idle_seconds", seconds_of(loss->part_time)),
                    NUMBER("in_graphs", loss->marked)}};
}

static evidence of_copies(page *p, const account *loss) {
    const uint32_t subject = loss->key.name;
    evidence found = {direction_name(subject - 1),
                      .details = {NUMBER("count", loss->count), NUMBER("bytes", loss->bytes),
                                  NUMBER("seconds", seconds_of(loss->time))}};
    if (loss->key.type == LOSS_REPEATED_COPIES)
        found.subject = subject == ROUND_TRIP ? "round_trip" : "unchanged";
    if (loss->key.type == LOSS_OVERLAP)
        found.subject = "copies";
    if (loss->key.type == LOSS_PAGEABLE && subject > 0) {
        found.details[3] = NUMBER("rate", loss->bytes / seconds_of(loss->time));
        found.details[4] =
            NUMBER("pinned_rate", 1e9 * p->b->gpus[loss->key.device].pinned_rate[subject - 1]);
    }
    return found;
}

static evidence of_paging(page *p, const account *loss) {
    (void)p;
    return (evidence){
        "managed", .details = {NUMBER("bytes", loss->bytes), NUMBER("faults", loss->operations)}};
}

static evidence of_calls(page *p, const account *loss) {
    return (evidence){page_name(p, loss->key.name),
                      .details = {NUMBER("count", loss->count),
                                  NUMBER("seconds", seconds_of(loss->time)),
                                  NUMBER("read_backs", loss->marked)}};
}

/* Time with no function of its own is placed by its samples' range, and by the call that ends it.
 */
static evidence of_function(page *p, const account *loss) {
    const row_key key = {OF_FUNCTION, .name = loss->key.name};
    const account *function = key.name ? account_find(&p->b->totals, key) : loss;
    const account *idle = account_find(&p->b->moments, idle_in_host(STEADY));
    const bool asleep = loss->key.detail == NOT_RUNNING;
    const double left = p->wall[STEADY] - loss->saved;
    const char *subject = asleep                          ? "(not running)"
                          : loss->key.detail == IN_PYTHON ? "(Python)"
                                                          : page_name(p, key.name);
    const bool is_placed = function->site.name || loss->key.type != LOSS_HOST;
    return (evidence){
        subject,
        {0, function->site.name, key.name || asleep ? function->range.name : idle->range.name},
        {TEXT("module", page_text(p, (uint32_t)function->marked)),
         TEXT("next_site", is_placed ? NULL : page_text(p, idle->site.name)),
         NUMBER("speedup", left > 0 ? p->wall[STEADY] / left : 0)}};
}

static evidence of_kernel_roof(page *p, const account *loss) {
    const kernel_facts *kernel = facts_of_kernel(p, loss->key);
    const roof_fit fit = fit_kernel(p, kernel);
    row_key key = {OF_KERNEL, .device = loss->key.device, .name = loss->key.name};
    const account *all = account_find(&p->b->totals, key);
    key.piece = STEADY;
    const account *steady = account_find(&p->b->moments, key);
    return (evidence){
        page_name(p, key.name),
        {0, all->site.name, all->range.name},
        {TEXT("kind", "kernel"), NUMBER("count", steady->count),
         NUMBER("seconds", seconds_of(steady->time)), TEXT("bound_by", fit.bound_by),
         NUMBER("roof_share", 1e9 * fit.least * kernel->covered / kernel->covered_time),
         NUMBER("reachable", reachable_share(&fit)),
         NUMBER("occupancy", shape_occupancy(kernel->main_shape, page_gpu(p, key.device))),
         NUMBER("block", kernel->main_shape.threads)}};
}

static evidence of_roof(page *p, const account *loss) {
    if (loss->key.detail == KERNEL_ROOF)
        return of_kernel_roof(p, loss);
    const row_key key = {OF_RANGE, (uint8_t)loss->key.detail, loss->key.device,
                         .name = loss->key.name};
    const account *range = account_find(&p->b->totals, key);
    const roof_fit fit = fit_range(p, range);
    const double seconds = seconds_of(range_wall_time(p, range));
    return (evidence){page_range(p, key.name),
                      {.range = key.name},
                      {TEXT("kind", key.type == SPAN_REGION ? "region" : "stream"),
                       NUMBER("count", range->count), NUMBER("seconds", seconds),
                       TEXT("bound_by", fit.bound_by), NUMBER("roof_share", fit.least / seconds),
                       NUMBER("reachable", reachable_share(&fit))}};
}

static const struct {
    const char *name;
    evidence (*find)(page *p, const account *loss);
} causes[LOSS_CAUSES] = {[LOSS_PARALLELISM] = {"parallelism", of_parallelism},
                         [LOSS_LAUNCHES] = {"launches", of_launches},
                         [LOSS_PAGEABLE] = {"pageable", of_copies},
                         [LOSS_TINY_COPIES] = {"tiny_copies", of_copies},
                         [LOSS_REPEATED_COPIES] = {"repeated_copies", of_copies},
                         [LOSS_OVERLAP] = {"overlap", of_copies},
                         [LOSS_PAGING] = {"paging", of_paging},
                         [LOSS_WAITS] = {"waits", of_calls},
                         [LOSS_ALLOCATIONS] = {"allocations", of_calls},
                         [LOSS_HOST] = {"host", of_function},
                         [LOSS_ROOF] = {"roof", of_roof},
                         [LOSS_UNPORTED] = {"unported", of_function}};

void write_loss(page *p, const account *loss, double of_cause) {
    const loss_cause cause = loss->key.type;
    const evidence found = causes[cause].find(p, loss);
    field details[MAX_FIELDS + 5] = {
        NUMBER("share", loss->saved / p->wall[STEADY]),
        TEXT("site", page_text(p, found.where.site ? found.where.site : loss->site.name)),
        TEXT("range", page_range(p, found.where.range ? found.where.range : loss->range.name)),
        NUMBER("idle_seconds", cause == LOSS_HOST ? seconds_of(of_cause) : 0)};
    for (size_t i = 0; i < MAX_FIELDS; i++)
        details[4 + i] = found.details[i];
    page_put(p, loss->key.device,
             &(record){"profile.loss",
                       "s",
                       {TEXT("cause", causes[cause].name), TEXT("subject", found.subject)},
                       .value = seconds_of(loss->saved)},
             details);
}
