/* Finds who owns each id, with no rank holding more than its share of the mesh. Every owned cell
 * and ghost is sent to the rank that its id hashes to. That rank sorts them into buckets that fit
 * the cache, and matches them there. */
#include "halo/mix.h"
#include "halo/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct claim {
    int64_t id;
    int32_t domain;
    int32_t cell; /* for a ghost, the complement of its number among the domain's ghosts */
} claim;

typedef struct reply {
    int32_t domain, ghost;
    int32_t owner, source; /* -1 for nobody */
} reply;

enum { CLAIMS_A_BUCKET = 1 << 14 };

/* Ranks, buckets and slots each take a hash of their own. */
enum { FOR_RANK, FOR_BUCKET, FOR_SLOT };

static int64_t hashed(const claim *c, uint64_t use, int64_t count) {
    return (int64_t)((hr_mix_pair((uint64_t)c->id, use) >> 32) * (uint64_t)count >> 32);
}

static int32_t keeper_of(const void *record, const void *comm) {
    return (int32_t)hashed(record, FOR_RANK, ((const hr_comm *)comm)->ranks);
}

static int32_t bucket_of(const void *record, const void *buckets) {
    return (int32_t)hashed(record, FOR_BUCKET, *(const int32_t *)buckets);
}

static int32_t askers_rank(const void *record, const void *pattern) {
    return hr_pattern_rank_of(pattern, ((const reply *)record)->domain);
}

static hr_status list_claims(const hr_pattern *pattern, bool ghosts, hr_records *list) {
    int64_t most = 0;
    for (int32_t d = 0; d < pattern->count; d++)
        most += pattern->parts[d].ids ? pattern->parts[d].cells : 0;
    if (most > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a rank has over %d cells with ids", INT32_MAX);
    claim *claims = list->items = hr_new_array(most, sizeof *claims);
    if (!claims)
        return HR_OUT_OF_MEMORY();
    for (const hr_part *part = pattern->parts; part < pattern->parts + pattern->count; part++) {
        for (int32_t cell = 0, g = 0; part->ids && cell < part->cells; cell++) {
            if (hr_part_ring(part, cell) == 0)
                claims[list->count++] = (claim){part->ids[cell], part->number, cell};
            else if (ghosts && hr_part_is_ghost(part, cell))
                claims[list->count++] = (claim){part->ids[cell], part->number, ~g++};
        }
    }
    return HR_OK;
}

/* An open table of owned claims, which is never more than half full. */
typedef struct table {
    const claim **slots;
    int64_t size;
} table;

static const claim **slot_for(const table *owned, const claim *c) {
    int64_t at = hashed(c, FOR_SLOT, owned->size);
    while (owned->slots[at] && owned->slots[at]->id != c->id)
        at = at + 1 < owned->size ? at + 1 : 0;
    return &owned->slots[at];
}

static hr_status match(const hr_pattern *pattern, const claim *first, const claim *end,
                       table *owned, hr_records *replies) {
    owned->size = 2 * (end - first) + 1;
    memset(owned->slots, 0, (size_t)owned->size * sizeof(const claim *));
    for (const claim *c = first; c < end; c++) {
        const claim **slot = c->cell >= 0 ? slot_for(owned, c) : NULL;
        if (slot && *slot)
            return HR_FAIL(HR_ERROR_ARGUMENT, "id %" PRId64 " is owned twice: as %s, and as %s",
                           c->id,
                           hr_pattern_name(pattern, (*slot)->domain, (*slot)->cell, HR_NO_ID).text,
                           hr_pattern_name(pattern, c->domain, c->cell, HR_NO_ID).text);
        if (slot)
            *slot = c;
    }
    for (const claim *c = first; c < end; c++) {
        if (c->cell >= 0)
            continue;
        const claim *owner = *slot_for(owned, c);
        ((reply *)replies->items)[replies->count++] =
            (reply){c->domain, ~c->cell, owner ? owner->domain : -1, owner ? owner->cell : -1};
    }
    return HR_OK;
}

static hr_status match_buckets(const hr_pattern *pattern, const claim *claims, const int64_t *ends,
                               int32_t buckets, hr_records *replies) {
    int64_t largest = 0, ghosts = 0;
    for (int32_t b = 0; b < buckets; b++)
        largest = HR_MAX(largest, ends[b + 1] - ends[b]);
    for (int64_t i = 0; i < ends[buckets]; i++)
        ghosts += claims[i].cell < 0;
    table owned = {.slots = hr_new_array(2 * largest + 1, sizeof(const claim *))};
    replies->items = hr_new_array(ghosts, sizeof(reply));
    hr_status status = owned.slots && replies->items ? HR_OK : HR_OUT_OF_MEMORY();
    for (int32_t b = 0; b < buckets && status == HR_OK; b++)
        status = match(pattern, claims + ends[b], claims + ends[b + 1], &owned, replies);
    free(owned.slots);
    return status;
}

static hr_status answer(const hr_pattern *pattern, hr_records *claims, hr_records *replies) {
    const int32_t buckets = (int32_t)(claims->count / CLAIMS_A_BUCKET) + 1;
    int64_t *ends = NULL;
    HR_TRY(HR_NEW_ARRAY(ends, buckets + 1));
    hr_status status = hr_records_sort(claims, bucket_of, &buckets, buckets, ends + 1);
    if (status == HR_OK)
        status = match_buckets(pattern, claims->items, ends, buckets, replies);
    free(ends);
    return status;
}

static hr_status check_all_owned(const hr_pattern *pattern, const hr_part *part) {
    for (int64_t cell = part->rings ? 0 : part->owned, g = 0; cell < part->cells; cell++)
        if (hr_part_is_ghost(part, cell) && part->owners[g++] < 0)
            return HR_FAIL(HR_ERROR_ARGUMENT, "nobody owns id %" PRId64 ", the ghost at %s",
                           part->ids[cell],
                           hr_pattern_name(pattern, part->number, cell, HR_NO_ID).text);
    return HR_OK;
}

static hr_status take_replies(const hr_pattern *pattern, const reply *replies, int64_t count) {
    for (const reply *r = replies; r < replies + count; r++) {
        const hr_part *part = hr_pattern_part(pattern, r->domain);
        part->owners[r->ghost] = r->owner;
        part->sources[r->ghost] = r->source;
    }
    for (int32_t d = 0; d < pattern->count; d++)
        HR_TRY(check_all_owned(pattern, &pattern->parts[d]));
    return HR_OK;
}

hr_status hr_pattern_look_up(hr_pattern *pattern, bool ghosts) {
    hr_comm *comm = pattern->comm;
    hr_records claims = {.bytes = sizeof(claim)}, replies = {.bytes = sizeof(reply)};
    hr_status status = list_claims(pattern, ghosts, &claims);
    status = hr_records_trade(comm, status, &claims, keeper_of, comm);
    if (status == HR_OK)
        status = answer(pattern, &claims, &replies);
    free(claims.items);
    status = hr_records_trade(comm, status, &replies, askers_rank, pattern);
    if (status == HR_OK && ghosts)
        status = take_replies(pattern, replies.items, replies.count);
    free(replies.items);
    return status;
}
