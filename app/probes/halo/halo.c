/* The cost of a halo exchange on a partitioned mesh, for each transport. */
#include "measure/entry.h"
#include "measure/job.h"
#include "probes/halo/figures.h"

#include <stdlib.h>

/* NIM's benchmark case. */
enum { LEVELS = 96, PARTS = 10, DEBUG_LEVELS = 4 };

static outcome prepare_halo(const options *given, void **state) {
    *state = calloc(1, sizeof(halo_request));
    if (!*state)
        return OUT_OF_MEMORY();
    return halo_request_read(given, job_get()->connected ? job_get()->ranks : PARTS, *state);
}

static void release_halo(void *state) {
    if (state)
        halo_request_destroy(state);
    free(state);
}

static outcome measure_all(halo_domains *d) {
    TRY(domains_create(d));
    TRY(domains_allocate_fields(d));
    TRY(domains_count_ghosts(d));
    if (d->ghosts == 0) {
        record figure = domains_record(d, "halo.exchange", "auto");
        figure.headline = "Halo exchange";
        return domains_publish(
            d, &figure, FAIL(OUTCOME_UNAVAILABLE, "no part has a ghost, so nothing is exchanged"));
    }
    TRY(figures_of_transports(d));
    const bool queues = job_max(d->between_ranks || d->work->info.kind == HR_DEVICE_CPU) == 0;
    return queues ? figures_of_queueing(d) : OUTCOME_OK;
}

static outcome run_halo(task *work, void *state) {
    const halo_request *request = state;
    const int64_t levels = work->info.kind == HR_DEVICE_DEBUG ? DEBUG_LEVELS : LEVELS;
    halo_domains d = {
        .work = work, .request = request, .levels = request->levels ? request->levels : levels};
    const outcome result = measure_all(&d);
    domains_destroy(&d);
    return result;
}

const entry halo_probe = {
    .name = "halo",
    .kind = ENTRY_PROBE,
    .summary = "a halo exchange on your mesh, by each transport, ranked",
    .help = "Times an exchange of ghost cells by every transport that works here, and by the\n"
            "library's own choice. Under mpirun the ranks share out the parts. On one rank the\n"
            "messages go from that rank to itself: through MPI under 'mpirun -n 1', and through\n"
            "memcpy without a launcher.",
    .options = halo_options,
    .runs_on_debug = true,
    .collective = true,
    .time_limit = 600,
    .record_name = "halo.exchange",
    .record_unit = "s",
    .prepare = prepare_halo,
    .release = release_halo,
    .run = run_halo,
};
