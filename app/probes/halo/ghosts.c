/* Counts the ghosts, and holds each domain's cells against the graph and the partition. */
#include "measure/job.h"
#include "probes/halo/domains.h"

#include <math.h>
#include <stdlib.h>

typedef struct census {
    const halo_request *request;
    int32_t *reached; /* for each cell: one more than the last part whose search reached it */
    int32_t *queue;
    int64_t length;
} census;

static void reach(census *c, int32_t part, int32_t cell) {
    if (c->reached[cell] == part + 1)
        return;
    c->reached[cell] = part + 1;
    c->queue[c->length++] = cell;
}

/* A breadth-first search from the queue's cells. */
static void add_rings(census *c, int32_t part) {
    const cell_graph *g = &c->request->graph;
    for (int64_t ring = 0, next = 0; ring < c->request->depth; ring++)
        for (const int64_t end = c->length; next < end; next++)
            for (int64_t at = g->offsets[c->queue[next]]; at < g->offsets[c->queue[next] + 1]; at++)
                reach(c, part, g->neighbours[at]);
}

/* It owns cells of its part alone, and holds each cell that the search reaches, once. */
static bool is_right(census *c, const hr_domain_info *info) {
    c->length = 0;
    for (int64_t i = 0; i < info->cells; i++) {
        const int64_t id = info->ids[i];
        if (id < 0 || id >= c->request->graph.cells ||
            (c->request->parts[id] == info->number) != (i < info->owned))
            return false;
        if (i < info->owned)
            reach(c, info->number, (int32_t)id);
    }
    add_rings(c, info->number);
    for (int64_t i = 0; i < info->cells; i++) {
        if (c->reached[info->ids[i]] != info->number + 1)
            return false;
        c->reached[info->ids[i]] = 0;
    }
    return c->length == info->cells && info->ghosts == info->cells - info->owned;
}

static outcome check_domains(const halo_domains *d) {
    const size_t cells = (size_t)d->request->graph.cells;
    census c = {d->request, calloc(cells, sizeof(int32_t)), calloc(cells, sizeof(int32_t)), 0};
    outcome result = c.reached && c.queue ? OUTCOME_OK : OUT_OF_MEMORY();
    for (int32_t i = 0; i < d->count && result == OUTCOME_OK; i++)
        if (!is_right(&c, &d->info[i]))
            result = FAIL(OUTCOME_WRONG_ANSWER, "part %d lacks the cells that the graph gives it",
                          d->info[i].number);
    free(c.reached);
    free(c.queue);
    return result;
}

static bool has_remote_ghost(const halo_domains *d, const hr_domain_info *info) {
    for (int64_t i = info->owned; i < info->cells; i++) {
        const int32_t owner = d->request->parts[info->ids[i]];
        if (owner < d->info[0].number || owner > d->info[d->count - 1].number)
            return true;
    }
    return false;
}

typedef struct totals {
    double owned, ghosts, empty, remote;
    double most_owned, most_ghosts, most_neighbours;
} totals;

static totals add_up(const halo_domains *d) {
    totals t = {0};
    for (const hr_domain_info *info = d->info; info < d->info + d->count; info++) {
        t.owned += (double)info->owned;
        t.ghosts += (double)info->ghosts;
        t.empty += info->owned == 0;
        t.remote += has_remote_ghost(d, info);
        t.most_owned = fmax(t.most_owned, (double)info->owned);
        t.most_ghosts = fmax(t.most_ghosts, (double)info->ghosts);
        t.most_neighbours = fmax(t.most_neighbours, info->neighbours);
    }
    t.owned = job_sum(t.owned);
    t.ghosts = job_sum(t.ghosts);
    t.empty = job_sum(t.empty);
    t.remote = job_sum(t.remote);
    t.most_owned = job_max(t.most_owned);
    t.most_ghosts = job_max(t.most_ghosts);
    t.most_neighbours = job_max(t.most_neighbours);
    return t;
}

static outcome record_ghosts(const halo_domains *d, const totals *t) {
    const int32_t parts = d->request->part_count;
    const phrase summary = text_format(
        "%.1f%% of the mesh; %.1f a part on average and %.0f at most, from at most %.0f "
        "neighbour%s",
        100 * t->ghosts / t->owned, t->ghosts / parts, t->most_ghosts, t->most_neighbours,
        t->most_neighbours == 1 ? "" : "s");
    const phrase empty = text_format("%.0f of the %d parts, which count from 0, %s no cell",
                                     t->empty, parts, t->empty == 1 ? "has" : "have");
    record figure = domains_record(d, "halo.ghosts", NULL);
    figure.value = t->ghosts;
    figure.headline = "Ghost cells";
    figure.counted.method = "ghost cells in every ring, summed over the parts";
    figure.verified = "every part's cells, against a separate search of the graph";
    figure.details[0] = TEXT("summary", summary.text);
    figure.details[1] = NUMBER("most_ghosts", t->most_ghosts);
    figure.details[2] = NUMBER("most_owned", t->most_owned);
    figure.details[3] = NUMBER("most_neighbours", t->most_neighbours);
    figure.warning = t->empty > 0 ? empty.text : NULL;
    return domains_publish(d, &figure, OUTCOME_OK);
}

outcome domains_count_ghosts(halo_domains *d) {
    TRY(job_share_failure(check_domains(d)));
    const totals t = add_up(d);
    if (t.owned != d->request->graph.cells)
        return FAIL(OUTCOME_WRONG_ANSWER, "the parts own %.0f of the graph's %d cells", t.owned,
                    d->request->graph.cells);
    d->ghosts = t.ghosts;
    d->between_ranks = t.remote > 0;
    return record_ghosts(d, &t);
}
