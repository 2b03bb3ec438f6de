/* A job goes at the pace of the rank with most work of its own. So a fault on that rank costs more
 * than its mean over all ranks, and the difference is a part of the imbalance. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"

#include <math.h>

/* What is left of the imbalance is told from this share of the steady state. */
static const double LEAST_TOLD = 0.03;

static bool has_cause(const merged *lost, const char *cause) {
    return same_text(merged_param(lost, "cause"), cause);
}

/* Both lists are in order of rank. Gives by how much the longest `work` has become shorter. */
static double mend(const breakdown *ranks, double *work, figure_list losses) {
    double before = 0, after = 0;
    for (size_t i = 0, next = 0; i < ranks->rows.count; i++) {
        const int rank = ranks->rows.items[i].rank;
        before = fmax(before, work[i]);
        for (; next < losses.count && losses.items[next]->run->rank <= rank; next++)
            work[i] -= losses.items[next]->run->rank == rank ? losses.items[next]->value : 0;
        after = fmax(after, work[i]);
    }
    return before - after;
}

const double *savings_of_job(profile_view *view, merged_list losses) {
    const breakdown *ranks = &view->by_rank;
    double *savings = pool_alloc(view->memory, (losses.count + 1) * sizeof *savings);
    double *work = pool_alloc(view->memory, (ranks->rows.count + 1) * sizeof *work);
    for (size_t i = 0; i < ranks->rows.count; i++) {
        const split_row *rank = &ranks->rows.items[i];
        work[i] = rank->total - rank->parts[PART_MPI] - rank->parts[PART_NCCL];
    }
    double explained = 0;
    for (size_t i = 0; i < losses.count; i++) {
        const merged *lost = losses.items[i];
        const bool is_fault = !has_cause(lost, "imbalance") && !has_cause(lost, "unported");
        savings[i] = fmax(lost->mean, is_fault ? mend(ranks, work, lost->figures) : 0);
        explained += savings[i] - lost->mean;
    }
    for (size_t i = 0; explained > 0 && i < losses.count; i++) {
        const double left = savings[i] - explained;
        if (has_cause(losses.items[i], "imbalance"))
            savings[i] = left < LEAST_TOLD * view->steady.total ? NAN : left;
    }
    return savings;
}
