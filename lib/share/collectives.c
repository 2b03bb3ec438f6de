/* Broadcast, gather and all-reduce. Each is rounds of copies, with a wait for all streams between
 * one round and the next. */
#include "share/share.h"
#include "sum/launches.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* The most memory that a call takes on a device, or on the host. */
enum { SCRATCH_BYTES = 64 << 20 };

/* Waits for every stream, even after a failure, and gives the first failure. */
static hr_status settle(const hr_share *share, hr_status status) {
    hr_status first = status;
    char cause[HR_ERROR_TEXT_BYTES];
    for (int32_t d = 0; d < share->count; d++) {
        if (first != HR_OK)
            snprintf(cause, sizeof cause, "%s", hr_error_message());
        status = hr_stream_wait(share->lanes[d].stream);
        if (first != HR_OK)
            hr_error_set("%s", cause);
        else
            first = status;
    }
    return first;
}

static hr_status begin(hr_share *share) {
    const hr_lane *end = share->lanes + share->count;
    HR_TRY(settle(share, HR_OK));
    for (const hr_lane *a = share->lanes; a < end && !share->peers_linked; a++)
        for (const hr_lane *b = share->lanes; b < end; b++)
            if (hr_lane_is_gpu(a) && a->stream->device->kind == b->stream->device->kind)
                HR_TRY(hr_gpu_reach_peer(a->stream->device, b->stream->device));
    share->peers_linked = true;
    return HR_OK;
}

static hr_status copy_now(hr_stream *stream, void *to, const void *from, uint64_t bytes) {
    HR_TRY(hr_copy(stream, to, from, bytes));
    return hr_stream_wait(stream);
}

static hr_status copy_through_host(const hr_lane *target, char *to, const hr_lane *source,
                                   const char *from, uint64_t bytes) {
    void *stage = malloc(MIN(bytes, SCRATCH_BYTES));
    hr_status status = stage ? HR_OK : HR_OUT_OF_MEMORY();
    for (uint64_t done = 0; done < bytes && status == HR_OK; done += SCRATCH_BYTES) {
        const uint64_t part = MIN(bytes - done, SCRATCH_BYTES);
        status = copy_now(source->stream, stage, from + done, part);
        status = status == HR_OK ? copy_now(target->stream, to + done, stage, part) : status;
    }
    free(stage);
    return status;
}

/* Queues a copy on a stream that reaches both ends, the target's if it can. */
static hr_status copy(const hr_lane *target, void *to, const hr_lane *source, const void *from,
                      uint64_t bytes) {
    if (bytes == 0 || to == from)
        return HR_OK;
    if (hr_lane_is_cpu(source) || source->stream->device->kind == target->stream->device->kind)
        return hr_copy(target->stream, to, from, bytes);
    if (hr_lane_is_cpu(target))
        return hr_copy(source->stream, to, from, bytes);
    return copy_through_host(target, to, source, from, bytes);
}

static hr_status check_root(const char *call, const hr_share *share, int32_t root) {
    if (root < 0 || root >= share->count)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%s: the root is %d, in a share of %d", call, root,
                       share->count);
    return HR_OK;
}

static hr_status check_entry(const char *call, int32_t device, const void *entry, uint64_t bytes) {
    if (!entry && bytes > 0)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%s: device %d's memory is NULL", call, device);
    return HR_OK;
}

/* Those that have the data pass it on, so their number doubles in each round. */
hr_status hr_share_broadcast(hr_share *share, int32_t root, void *const data[], uint64_t bytes) {
    HR_REQUIRE(share);
    HR_REQUIRE(data);
    HR_TRY(check_root(__func__, share, root));
    for (int32_t d = 0; d < share->count; d++)
        HR_TRY(check_entry(__func__, d, data[d], bytes));
    hr_status status = begin(share);
    for (int32_t have = 1; have < share->count && status == HR_OK; have *= 2) {
        for (int32_t i = 0; i < MIN(have, share->count - have) && status == HR_OK; i++) {
            const int32_t from = (root + i) % share->count, to = (from + have) % share->count;
            status = copy(&share->lanes[to], data[to], &share->lanes[from], data[from], bytes);
        }
        status = settle(share, status);
    }
    return status;
}

hr_status hr_share_gather(hr_share *share, int32_t root, const void *const parts[],
                          const uint64_t bytes[], void *whole) {
    HR_REQUIRE(share);
    HR_REQUIRE(parts);
    HR_REQUIRE(bytes);
    HR_TRY(check_root(__func__, share, root));
    for (int32_t d = 0; d < share->count; d++) {
        HR_TRY(check_entry(__func__, d, parts[d], bytes[d]));
        HR_REQUIRE(whole || bytes[d] == 0);
    }
    hr_status status = begin(share);
    uint64_t at = 0;
    for (int32_t d = 0; d < share->count && status == HR_OK; at += bytes[d++])
        if (bytes[d] > 0)
            status =
                copy(&share->lanes[root], (char *)whole + at, &share->lanes[d], parts[d], bytes[d]);
    return settle(share, status);
}

/* An all-reduce goes a stretch at a time. Each adder fetches one slice of the stretch from every
 * device and adds the rows up, and then every device fetches the totals. */
typedef struct reduction {
    hr_share *share;
    double *const *data;
    hr_lane *adders[HR_MOST_DEVICES]; /* the GPUs, or all if there is none */
    int32_t adder_count;
    int64_t count, slice;
} reduction;

typedef hr_status slice_step(const reduction *all, const hr_lane *adder, int64_t first,
                             int64_t count);

static double *row_of(const reduction *all, const hr_lane *adder, int32_t device) {
    return (double *)adder->buffers.memory + device * all->slice;
}

static hr_status fetch_rows(const reduction *all, const hr_lane *adder, int64_t first,
                            int64_t count) {
    for (int32_t d = 0; d < all->share->count; d++)
        HR_TRY(copy(adder, row_of(all, adder, d), &all->share->lanes[d], all->data[d] + first,
                    (uint64_t)count * sizeof(double)));
    return HR_OK;
}

static hr_status add_rows(const reduction *all, const hr_lane *adder, int64_t first,
                          int64_t count) {
    (void)first;
    const rows_args args = {row_of(all, adder, 0), all->slice, all->share->count, .one = 1,
                            .least = 0x1p-1074};
    return hr_launch(adder->stream, &hr_add_rows, count, &args, sizeof args);
}

static hr_status spread_totals(const reduction *all, const hr_lane *adder, int64_t first,
                               int64_t count) {
    for (int32_t d = 0; d < all->share->count; d++)
        HR_TRY(copy(&all->share->lanes[d], all->data[d] + first, adder, row_of(all, adder, 0),
                    (uint64_t)count * sizeof(double)));
    return HR_OK;
}

static hr_status for_each_slice(const reduction *all, int64_t first, slice_step *step) {
    hr_status status = HR_OK;
    for (int32_t a = 0; a < all->adder_count && first < all->count && status == HR_OK; a++) {
        status = step(all, all->adders[a], first, MIN(all->slice, all->count - first));
        first += all->slice;
    }
    return status;
}

static hr_status choose_adders(reduction *all) {
    hr_share *share = all->share;
    bool gpus = false;
    for (int32_t d = 0; d < share->count; d++)
        gpus |= hr_lane_is_gpu(&share->lanes[d]);
    for (int32_t d = 0; d < share->count; d++)
        if (!gpus || hr_lane_is_gpu(&share->lanes[d]))
            all->adders[all->adder_count++] = &share->lanes[d];
    const int64_t column_bytes = share->count * (int64_t)sizeof(double);
    all->slice = MIN((all->count - 1) / MAX(all->adder_count, 1) + 1, SCRATCH_BYTES / column_bytes);
    for (int32_t a = 0; a < all->adder_count; a++)
        HR_TRY(hr_reserve_grow(&all->adders[a]->buffers, all->adders[a]->stream->device,
                               HR_MEMORY_DEVICE, (uint64_t)(all->slice * column_bytes)));
    return HR_OK;
}

hr_status hr_share_allreduce(hr_share *share, double *const data[], int64_t count) {
    HR_REQUIRE(share);
    HR_REQUIRE(data);
    if (count < 0 || count > (int64_t)1 << 60)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%s: the count is %" PRId64, __func__, count);
    for (int32_t d = 0; d < share->count; d++)
        HR_TRY(check_entry(__func__, d, data[d], (uint64_t)count));
    HR_TRY(begin(share));
    reduction all = {.share = share, .data = data, .count = count};
    HR_TRY(count > 0 ? choose_adders(&all) : HR_OK);
    for (int64_t first = 0; first < count; first += all.adder_count * all.slice) {
        HR_TRY(settle(share, for_each_slice(&all, first, fetch_rows)));
        HR_TRY(settle(share, for_each_slice(&all, first, add_rows)));
        HR_TRY(settle(share, for_each_slice(&all, first, spread_totals)));
    }
    return HR_OK;
}
