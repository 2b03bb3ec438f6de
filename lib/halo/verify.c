/* hr_halo_verify: an exchange that compares where it would copy. */
#include "halo/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static hr_status compare(hr_halo *halo, hr_stream *stream, int32_t finding) {
    const int64_t *starts = halo->tasks.starts;
    halo->args.tasks = halo->tasks.copies + starts[HR_LOCALS];
    halo->args.finding = finding;
    return hr_launch(stream, &hr_compare_ghosts, starts[HR_RETURNS] - starts[HR_LOCALS],
                     &halo->args, sizeof halo->args);
}

static hr_status fetch(const hr_halo *halo, hr_stream *stream, halo_stale *stale) {
    HR_TRY(hr_copy(stream, stale, halo->args.stale, sizeof *stale));
    return hr_stream_wait(stream);
}

static hr_status find_stale(hr_halo *halo, hr_stream *stream, void *const data[],
                            halo_stale *stale) {
    static const halo_stale none = {.cell = INT64_MAX, .value = INT64_MAX};
    HR_TRY(hr_halo_pack(halo, stream, data, HR_PACKS, HR_PACKS));
    HR_TRY(hr_halo_dispatch(halo));
    const double waited = halo->waited; /* which counts hr_halo_end's waits alone */
    HR_TRY(hr_halo_await(halo));
    halo->waited = waited;
    HR_TRY(hr_halo_admit(halo, stream));
    if (halo->tasks.ghost_bytes == 0)
        return hr_stream_wait(stream);
    HR_TRY(hr_copy(stream, halo->args.stale, &none, sizeof none));
    HR_TRY(compare(halo, stream, HALO_FIND_CELL));
    HR_TRY(fetch(halo, stream, stale));
    if (stale->count == 0)
        return HR_OK;
    HR_TRY(compare(halo, stream, HALO_FIND_VALUE));
    HR_TRY(compare(halo, stream, HALO_FIND_BITS));
    return fetch(halo, stream, stale);
}

typedef struct number {
    char text[48];
} number;

static number show(hr_type type, uint64_t bits) {
    const uint32_t word = (uint32_t)bits;
    number shown;
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &word, sizeof narrow);
    if (type == HR_FLOAT64 || type == HR_FLOAT32)
        snprintf(shown.text, sizeof shown.text, "%.*g", type == HR_FLOAT64 ? 17 : 9,
                 type == HR_FLOAT64 ? wide : narrow);
    else
        snprintf(shown.text, sizeof shown.text, "%" PRId64,
                 type == HR_INT64 ? (int64_t)bits : (int32_t)word);
    return shown;
}

static int32_t owner_of(const hr_pattern *pattern, int32_t domain, int64_t cell) {
    const hr_links *end = &pattern->ends[HR_GHOSTS];
    for (const hr_link *link = end->links; link < end->links + end->count; link++)
        for (int32_t i = 0; link->to == domain && i < link->count; i++)
            if (end->cells[link->first + i] == cell)
                return link->from;
    return -1;
}

static hr_status name_stale(const hr_halo *halo, const halo_stale *stale, int64_t total) {
    const hr_pattern *pattern = halo->pattern;
    const int32_t slot = (int32_t)(stale->cell >> 32), f = slot % halo->count;
    const hr_part *part = &pattern->parts[slot / halo->count];
    const int64_t cell = stale->cell & INT32_MAX, id = hr_pattern_id(pattern, part, cell);
    return HR_FAIL(
        HR_ERROR_STALE,
        "%" PRId64 " stale value%s: in field %d, value %" PRId64
        " of the ghost at %s is %s, and its owner, domain %d, has %s",
        total, total == 1 ? "" : "s; the first", f + pattern->base, stale->value + pattern->base,
        hr_pattern_name(pattern, part->number, cell, id).text,
        show(halo->fields[f].type, stale->held).text, owner_of(pattern, part->number, cell),
        show(halo->fields[f].type, stale->due).text);
}

hr_status hr_halo_verify(hr_halo *halo, hr_stream *stream, void *const data[]) {
    HR_REQUIRE(halo);
    hr_comm *comm = halo->comm;
    hr_status status = hr_halo_check_start(halo, &stream, data);
    HR_TRY(
        hr_comm_agree(comm, status == HR_OK ? hr_stream_not_recording(stream, __func__) : status));
    halo_stale stale = {0};
    HR_TRY(hr_comm_agree(comm, find_stale(halo, stream, data, &stale)));
    int64_t total = stale.count;
    HR_TRY(comm->call->add_words(comm, &total, 1));
    return hr_comm_agree(comm, stale.count > 0 ? name_stale(halo, &stale, total) : HR_OK);
}
