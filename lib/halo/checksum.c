/* hr_halo_checksum: a sum of hashes, which no order of adding changes. */
#include "halo/plan.h"

#include <stdlib.h>

/* One domain's owned cells and their ids, and room for its sums, on the host and on the device. */
typedef struct scratch {
    int64_t *host;
    void *device;
} scratch;

static void list_owned(const hr_pattern *pattern, const hr_part *part, int64_t *ids) {
    int32_t *cells = (int32_t *)(ids + part->owned);
    for (int32_t cell = 0, count = 0; count < part->owned; cell++) {
        if (hr_part_ring(part, cell) == 0) {
            ids[count] = hr_pattern_id(pattern, part, cell) - pattern->base;
            cells[count++] = cell;
        }
    }
}

/* The scratch holds the fields' sums, the ids and then the cells. */
static hr_status sum_part(const hr_halo *halo, hr_stream *stream, const hr_part *part,
                          void *const data[], scratch *s) {
    const int64_t words = halo->count + part->owned + (part->owned + 1) / 2;
    HR_TRY(HR_NEW_ARRAY(s->host, words));
    HR_TRY(hr_alloc(halo->device, HR_MEMORY_DEVICE, 8 * (uint64_t)words, &s->device));
    list_owned(halo->pattern, part, s->host + halo->count);
    HR_TRY(hr_copy(stream, s->device, s->host, 8 * (uint64_t)words));
    int64_t *sums = s->device, *ids = sums + halo->count;
    for (int32_t f = 0; f < halo->count; f++) {
        const hr_field *field = &halo->fields[f];
        const halo_side side = hr_array_side(halo, part->number, f, NULL, 0);
        const checksum_args args = {data[side.slot],
                                    (const int32_t *)(ids + part->owned),
                                    ids,
                                    part->owned,
                                    field->levels,
                                    side.cell_stride,
                                    side.slab_stride,
                                    hr_type_bytes(field->type)};
        HR_TRY(hr_reduce(stream, &hr_checksum_cells, field->slabs * part->owned, &args, sizeof args,
                         &sums[f], sizeof *sums));
    }
    return hr_copy(stream, s->host, sums, 8 * (uint64_t)halo->count);
}

/* Each total is kept in two halves, so that adding over the ranks cannot overflow. */
static hr_status add_part(const hr_halo *halo, hr_stream *stream, const hr_part *part,
                          void *const data[], int64_t *halves) {
    if (!part->ids && halo->pattern->grid.size == 0)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a checksum needs ids, and domain %d was given none",
                       part->number);
    scratch s = {0};
    const hr_status queued = sum_part(halo, stream, part, data, &s);
    const hr_status done = hr_stream_wait(stream);
    for (int32_t f = 0; f < halo->count && queued == HR_OK; f++) {
        halves[2 * f] += (uint32_t)s.host[f];
        halves[2 * f + 1] += (uint32_t)((uint64_t)s.host[f] >> 32);
    }
    free(s.host);
    hr_free(halo->device, s.device);
    return done == HR_OK ? queued : done;
}

static hr_status add_parts(const hr_halo *halo, hr_stream *stream, void *const data[],
                           int64_t **halves) {
    const hr_pattern *pattern = halo->pattern;
    HR_TRY(hr_halo_check_stream(halo, &stream));
    HR_TRY(hr_stream_not_recording(stream, "hr_halo_checksum"));
    HR_TRY(hr_halo_check_data(halo, data));
    HR_TRY(HR_NEW_ARRAY(*halves, 2 * halo->count));
    for (const hr_part *part = pattern->parts; part < pattern->parts + pattern->count; part++)
        HR_TRY(part->owned > 0 ? add_part(halo, stream, part, data, *halves) : HR_OK);
    return HR_OK;
}

hr_status hr_halo_checksum(hr_halo *halo, hr_stream *stream, void *const data[],
                           uint64_t *checksums) {
    HR_REQUIRE(halo);
    int64_t *halves = NULL;
    hr_status status = checksums
                           ? add_parts(halo, stream, data, &halves)
                           : HR_FAIL(HR_ERROR_ARGUMENT, "hr_halo_checksum: `checksums` is NULL");
    status = hr_comm_agree(halo->comm, status);
    if (status == HR_OK)
        status = halo->comm->call->add_words(halo->comm, halves, 2 * halo->count);
    for (int32_t f = 0; f < halo->count && status == HR_OK; f++)
        checksums[f] = (uint64_t)halves[2 * f] + ((uint64_t)halves[2 * f + 1] << 32);
    free(halves);
    return status;
}
