#include "probes/halo/exchanger.h"

#include "measure/job.h"
#include "support/statistics.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_PHASE_SAMPLES = 5, MOST_PHASE_SAMPLES = 101, LINE_VALUES = 64 / sizeof(double) };
static const double phase_seconds = 0.03;

static int64_t array_count(const halo_domains *d) {
    return d->count * d->request->fields;
}

static uint64_t array_bytes(const halo_domains *d, int64_t array) {
    return (uint64_t)(d->info[array / d->request->fields].cells * d->levels) * sizeof(double);
}

static outcome allocate_on_host(exchanger *e) {
    const halo_domains *d = e->domains;
    const int64_t bytes =
        d->padded_cells * d->levels * d->request->fields * (int64_t)sizeof(double);
    uint64_t room = 0;
    TRY(task_free_bytes(d->work, HR_MEMORY_PINNED, &room));
    if ((uint64_t)bytes > room / 2)
        return FAIL(OUTCOME_UNAVAILABLE, "the host has no room for a copy of the fields");
    e->on_host = calloc((size_t)array_count(d) + 1, sizeof *e->on_host);
    if (!e->on_host)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < array_count(d); i++) {
        e->on_host[i] = malloc(array_bytes(d, i) + 1);
        if (!e->on_host[i])
            return OUT_OF_MEMORY();
    }
    return OUTCOME_OK;
}

static outcome create_plan(exchanger *e, hr_device *device, const char *transport) {
    const halo_domains *d = e->domains;
    const int32_t count = (int32_t)d->request->fields;
    const hr_halo_options forced = {.size = sizeof forced, .transport = transport};
    hr_field *fields = calloc((size_t)count, sizeof *fields);
    outcome result = job_share_failure(fields ? OUTCOME_OK : OUT_OF_MEMORY());
    for (int32_t f = 0; fields && f < count; f++)
        fields[f] = (hr_field){.size = sizeof *fields, .levels = d->levels};
    if (result == OUTCOME_OK)
        result = from_library(hr_halo_create(d->pattern, device, fields, count, &forced, &e->plan));
    free(fields);
    return result;
}

outcome exchanger_create(halo_domains *d, const char *transport, exchanger *e) {
    const bool whole = strcmp(transport, WHOLE_FIELD) == 0;
    *e = (exchanger){.domains = d, .info.size = sizeof e->info};
    e->rewrites = job_max(!d->between_ranks || d->work->info.kind != HR_DEVICE_CPU) == 0;
    TRY(job_share_failure(task_check_stop(d->work)));
    if (whole)
        TRY(job_share_failure(allocate_on_host(e)));
    TRY(create_plan(e, whole ? NULL : d->work->device, whole ? "auto" : transport));
    return from_library(hr_halo_describe(e->plan, &e->info));
}

void exchanger_destroy(exchanger *e) {
    hr_stream_wait(e->domains->work->stream);
    hr_halo_destroy(e->plan);
    for (int64_t i = 0; e->on_host && i < array_count(e->domains); i++)
        free(e->on_host[i]);
    free(e->on_host);
}

static outcome copy_arrays(const halo_domains *d, void *const *to, void *const *from) {
    for (int64_t i = 0; i < array_count(d); i++)
        TRY_HR(hr_copy(d->work->stream, to[i], from[i], array_bytes(d, i)));
    return from_library(hr_stream_wait(d->work->stream));
}

static outcome exchange(hr_halo *plan, hr_stream *stream, void *const *data) {
    TRY_HR(hr_halo_begin(plan, stream, data));
    return from_library(hr_halo_end(plan, stream));
}

static outcome exchange_and_wait(const exchanger *e) {
    const halo_domains *d = e->domains;
    if (!e->on_host) {
        TRY(exchange(e->plan, d->work->stream, d->data));
        return from_library(hr_stream_wait(d->work->stream));
    }
    TRY(copy_arrays(d, e->on_host, d->data));
    TRY(exchange(e->plan, NULL, e->on_host));
    return copy_arrays(d, d->data, e->on_host);
}

/* Cells that nobody writes would stay in the neighbour's cache from one exchange to the next, which
 * flatters a transport that reads them in place. A store to each cache line takes them back. */
static void rewrite_perimeters(const halo_domains *d) {
    for (int64_t i = 0; i < array_count(d); i++) {
        const hr_domain_info *info = &d->info[i / d->request->fields];
        volatile uint64_t *values = d->data[i];
        const int64_t first = info->interior * d->levels / LINE_VALUES * LINE_VALUES;
        for (int64_t at = first; at < info->owned * d->levels; at += LINE_VALUES)
            values[at] = values[at] + 0;
    }
    job_barrier();
}

static outcome run_exchanges(void *state, int64_t repeats) {
    exchanger *e = state;
    e->elapsed = 0;
    for (int64_t i = 0; i < repeats; i++) {
        if (e->rewrites)
            rewrite_perimeters(e->domains);
        const double start = hr_clock_seconds();
        TRY(exchange_and_wait(e));
        e->elapsed += hr_clock_seconds() - start;
    }
    return OUTCOME_OK;
}

static double elapsed(void *state) {
    return ((const exchanger *)state)->elapsed;
}

timing_plan exchanger_waiting_plan(exchanger *e) {
    return (timing_plan){.body = run_exchanges,
                         .elapsed = elapsed,
                         .state = e,
                         .clock = CLOCK_OF_KERNEL,
                         .seconds = 0.15};
}

outcome exchanger_queue(const exchanger *e, int64_t repeats) {
    for (int64_t i = 0; i < repeats; i++)
        TRY(exchange(e->plan, e->domains->work->stream, e->domains->data));
    return OUTCOME_OK;
}

outcome exchanger_time(exchanger *e, timing_plan plan, timing *measured) {
    plan.collective = true;
    TRY(domains_refill(e->domains));
    TRY(task_time(e->domains->work, &plan, measured));
    TRY(domains_check(e->domains));
    TRY(domains_refill(e->domains));
    TRY(job_share_failure(plan.body(plan.state, 1)));
    return domains_check(e->domains);
}

static outcome time_phases_once(const exchanger *e, hr_halo_phases *phases) {
    const halo_domains *d = e->domains;
    if (e->rewrites)
        rewrite_perimeters(d);
    if (!e->on_host)
        return from_library(hr_halo_time_phases(e->plan, d->work->stream, d->data, phases));
    double copies = -hr_clock_seconds();
    TRY(job_share_failure(copy_arrays(d, e->on_host, d->data)));
    copies += hr_clock_seconds();
    TRY_HR(hr_halo_time_phases(e->plan, NULL, e->on_host, phases));
    copies -= hr_clock_seconds();
    TRY(copy_arrays(d, d->data, e->on_host));
    phases->wire += copies + hr_clock_seconds();
    return OUTCOME_OK;
}

/* The mean over the ranks that have ghosts, so that the phases add up as they do on each. */
static double typical(const exchanger *e, const double *samples, size_t count) {
    const bool takes_part = e->info.bytes > 0;
    const double sum = job_sum(takes_part ? samples_median(samples, count) : 0);
    return sum / job_sum(takes_part);
}

outcome exchanger_time_phases(exchanger *e, hr_halo_phases *phases) {
    double samples[4][MOST_PHASE_SAMPLES];
    size_t count = 0;
    TRY(domains_refill(e->domains));
    const double start = hr_clock_seconds();
    for (bool more = true; more && count < MOST_PHASE_SAMPLES; count++) {
        hr_halo_phases once = {0};
        TRY(job_share_failure(time_phases_once(e, &once)));
        samples[0][count] = once.pack;
        samples[1][count] = once.wait;
        samples[2][count] = once.wire;
        samples[3][count] = once.unpack;
        more =
            job_max(hr_clock_seconds() - start) < phase_seconds || count + 1 < FEWEST_PHASE_SAMPLES;
    }
    phases->pack = typical(e, samples[0], count);
    phases->wait = typical(e, samples[1], count);
    phases->wire = typical(e, samples[2], count);
    phases->unpack = typical(e, samples[3], count);
    return domains_check(e->domains);
}
