/* Links: each rank tells the owners which cells it wants, and in what order. */
#include "halo/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct wish {
    int64_t id;
    int32_t from, source;
    int32_t to, ghost;
    int32_t ring, unused;
} wish;

static int32_t ring_of(const void *record, const void *context) {
    (void)context;
    return ((const wish *)record)->ring;
}

static int32_t asker_of(const void *record, const void *pattern) {
    const hr_pattern *own = pattern;
    return (int32_t)(hr_pattern_part(own, ((const wish *)record)->to) - own->parts);
}

static int32_t owner_of(const void *record, const void *context) {
    (void)context;
    return ((const wish *)record)->from;
}

static int32_t owners_rank(const void *record, const void *pattern) {
    return hr_pattern_rank_of(pattern, ((const wish *)record)->from);
}

static hr_status list_part(const hr_pattern *pattern, const hr_part *part, wish *wishes) {
    const int64_t domains = pattern->first_domains[pattern->comm->ranks];
    for (int64_t cell = part->rings ? 0 : part->owned, g = 0; cell < part->cells; cell++) {
        if (!hr_part_is_ghost(part, cell))
            continue;
        const int64_t id = hr_pattern_id(pattern, part, cell);
        if (part->owners[g] < 0 || part->owners[g] >= domains)
            return HR_FAIL(HR_ERROR_ARGUMENT,
                           "nobody owns the ghost at %s: its owner is given as domain %d, and "
                           "there are %" PRId64,
                           hr_pattern_name(pattern, part->number, cell, id).text, part->owners[g],
                           domains);
        wishes[g] = (wish){id,           part->owners[g], part->sources[g],
                           part->number, (int32_t)cell,   .ring = hr_part_ring(part, cell)};
        g++;
    }
    return HR_OK;
}

/* In order of owner, asker, ring and ghost. */
static hr_status list_wishes(const hr_pattern *pattern, hr_records *wishes) {
    for (int32_t d = 0; d < pattern->count; d++)
        wishes->count += pattern->parts[d].ghosts;
    if (wishes->count > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a rank has over %d ghosts", INT32_MAX);
    wish *next = wishes->items = hr_new_array(wishes->count, sizeof *next);
    if (!next)
        return HR_OUT_OF_MEMORY();
    for (int32_t d = 0; d < pattern->count; next += pattern->parts[d++].ghosts)
        HR_TRY(list_part(pattern, &pattern->parts[d], next));
    const int32_t domains = (int32_t)pattern->first_domains[pattern->comm->ranks];
    HR_TRY(hr_records_sort(wishes, ring_of, NULL, HR_MOST_RINGS + 1, NULL));
    HR_TRY(hr_records_sort(wishes, asker_of, pattern, pattern->count, NULL));
    return hr_records_sort(wishes, owner_of, NULL, domains, NULL);
}

static bool starts_link(const wish *wishes, int32_t i) {
    return i == 0 || wishes[i].from != wishes[i - 1].from || wishes[i].to != wishes[i - 1].to;
}

static hr_status make_end(hr_pattern *pattern, const hr_records *list, int which) {
    hr_links *end = &pattern->ends[which];
    const wish *wishes = list->items;
    int32_t links = 0;
    end->entries = (int32_t)list->count;
    for (int32_t i = 0; i < end->entries; i++)
        links += starts_link(wishes, i);
    HR_TRY(HR_NEW_ARRAY(end->links, links));
    HR_TRY(HR_NEW_ARRAY(end->cells, end->entries));
    HR_TRY(HR_NEW_ARRAY(end->rings, end->entries));
    for (int32_t i = 0; i < end->entries; i++) {
        const wish *w = &wishes[i];
        if (starts_link(wishes, i)) {
            const int32_t rank = hr_pattern_rank_of(pattern, which == HR_GHOSTS ? w->from : w->to);
            end->links[end->count++] = (hr_link){w->from, w->to, rank, .first = i};
        }
        hr_link *link = &end->links[end->count - 1];
        end->cells[i] = which == HR_GHOSTS ? w->ghost : w->source;
        link->run +=
            link->run == link->count && end->cells[i] - end->cells[link->first] == link->run;
        link->count++;
        end->rings[i] = (uint8_t)w->ring;
    }
    return HR_OK;
}

static hr_status check_wish(const hr_pattern *pattern, const wish *w) {
    const hr_part *owner = hr_pattern_part(pattern, w->from);
    const bool exists = w->source >= 0 && w->source < owner->cells;
    const int64_t id = exists ? hr_pattern_id(pattern, owner, w->source) : HR_NO_ID;
    const char *problem = !exists                               ? "does not exist"
                          : hr_part_ring(owner, w->source) != 0 ? "is not owned there"
                          : id != w->id && id != HR_NO_ID && w->id != HR_NO_ID ? "has another id"
                                                                               : NULL;
    if (!problem)
        return HR_OK;
    return HR_FAIL(HR_ERROR_ARGUMENT, "the ghost at %s copies %s, which %s",
                   hr_pattern_name(pattern, w->to, w->ghost, w->id).text,
                   hr_pattern_name(pattern, w->from, w->source, id).text, problem);
}

static hr_status grant(hr_pattern *pattern, const hr_records *wishes) {
    for (int64_t i = 0; i < wishes->count; i++)
        HR_TRY(check_wish(pattern, (const wish *)wishes->items + i));
    const hr_links *ghosts = &pattern->ends[HR_GHOSTS];
    for (int32_t i = 0; i < ghosts->count; i++)
        hr_pattern_part(pattern, ghosts->links[i].to)->neighbours++;
    return make_end(pattern, wishes, HR_SOURCES);
}

hr_status hr_pattern_link(hr_pattern *pattern) {
    hr_records wishes = {.bytes = sizeof(wish)};
    hr_status status = list_wishes(pattern, &wishes);
    if (status == HR_OK)
        status = make_end(pattern, &wishes, HR_GHOSTS);
    status = hr_records_trade(pattern->comm, status, &wishes, owners_rank, pattern);
    if (status == HR_OK)
        status = hr_comm_agree(pattern->comm, grant(pattern, &wishes));
    free(wishes.items);
    return status;
}
