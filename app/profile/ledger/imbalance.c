/* The rank with the most work waits least, so what it spends in MPI is the cost of communicating.
 * The others' time beyond that is waiting, and an even division would save its mean. */
#include "analysis/wording.h"
#include "profile/ledger.h"
#include "profile/ledger/page.h"

#include <math.h>

typedef struct spread {
    const figure *slowest;
    double ranks, least, sum, most, steady;
} spread;

static bool is_steady_time(const figure *entry) {
    return same_text(entry->name, "profile.time") && entry->status == FIGURE_OK &&
           !entry->replaced && same_text(fields_text(entry->params, "phase"), phase_names[STEADY]);
}

static void add_rank(spread *all, const figure *steady) {
    const double waited = fmax(fields_number(steady->details, "idle_in_mpi"), 0);
    if (!all->slowest || waited < all->least) {
        all->slowest = steady;
        all->least = waited;
    }
    all->ranks++;
    all->sum += waited;
    all->most = fmax(all->most, waited);
    all->steady = fmax(all->steady, steady->value);
}

json_t *ledger_imbalance(const results *merged) {
    spread all = {0};
    for (size_t i = 0; i < merged->figures.count; i++)
        if (is_steady_time(merged->figures.items[i]))
            add_rank(&all, merged->figures.items[i]);
    const double mean = all.sum / fmax(all.ranks, 1), saved = mean - all.least;
    if (!all.slowest || saved <= LEAST_CAUSE_SHARE * all.steady)
        return NULL;
    const saved_run *run = all.slowest->run;
    const record loss = {"profile.loss",
                         "s",
                         {TEXT("cause", "imbalance"), TEXT("subject", "ranks")},
                         .value = saved,
                         .details = {NUMBER("share", saved / all.steady),
                                     NUMBER("ranks", all.ranks), NUMBER("slowest_rank", run->rank),
                                     NUMBER("least_mpi", all.least), NUMBER("mean_mpi", mean),
                                     NUMBER("most_mpi", all.most)}};
    return record_to_json(&loss, &(record_origin){run->host, run->rank, "cpu"}, "ok", NULL);
}
