/* Cuts a plan's copies and sums into tasks, and puts the tables on the device. */
#include "halo/plan.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_A_CPU_TASK = 1 << 13 };

typedef struct builder {
    hr_halo *halo;
    const int32_t *cells[HR_ENDS]; /* the pattern's, on the device */
    int64_t values;                /* of a task, at most */
    hr_records copies, adds;       /* counted first, with no items */
    halo_side *returned;           /* for each field and source link: where its ghosts are found */
} builder;

/* Appends `task`, which starts with its run, as often as the field's `cells` cells need. */
static void cut(const builder *b, hr_records *list, void *task, const hr_field *field,
                int64_t cells) {
    const int64_t total = field->slabs * cells * field->levels;
    if (!list->items)
        list->count += (total + b->values - 1) / b->values;
    for (int64_t first = 0; list->items && first < total; first += b->values) {
        const int64_t column = first / field->levels;
        *(halo_run *)task =
            (halo_run){{(uint32_t)(column / cells), (uint32_t)(column % cells),
                        (uint32_t)(first % field->levels)},
                       .count = (uint32_t)(total - first < b->values ? total - first : b->values),
                       .cells = (uint32_t)cells,
                       .levels = (uint32_t)field->levels,
                       .type = (int32_t)field->type,
                       .width = hr_type_bytes(field->type)};
        memcpy((char *)list->items + (size_t)list->count++ * list->bytes, task, list->bytes);
    }
}

static halo_side link_side(const builder *b, int which, int32_t index, int32_t f) {
    const hr_links *end = &b->halo->pattern->ends[which];
    const hr_link *link = &end->links[index];
    return hr_array_side(b->halo, which == HR_SOURCES ? link->from : link->to, f,
                         b->cells[which] + link->first,
                         hr_link_reach(end, link, &b->halo->fields[f]));
}

static halo_side *returned_side(const builder *b, int32_t link, int32_t f) {
    return &b->returned[(int64_t)f * b->halo->pattern->ends[HR_SOURCES].count + link];
}

static void list_pieces(builder *b, const hr_peer *peer, int direction, bool sending) {
    const int which = sending ? direction : !direction;
    char *buffer = sending ? peer->out[direction] : peer->in[direction];
    int64_t used = 0;
    for (int32_t link = peer->first[which]; link < peer->end[which]; link++) {
        for (int32_t f = 0; f < b->halo->count; f++) {
            const hr_field *field = &b->halo->fields[f];
            const halo_side array = link_side(b, which, link, f);
            const halo_side piece = hr_next_piece(field, array.count, peer, buffer, &used);
            halo_copy task = {.from = sending ? array : piece, .to = sending ? piece : array};
            if (sending || direction == HR_FORWARD)
                cut(b, &b->copies, &task, field, array.count);
            else
                *returned_side(b, link, f) = piece;
        }
    }
}

/* Takes the peers whose messages are in place, or the others. */
static void list_peers(builder *b, int direction, bool sending, bool in_place) {
    for (const hr_peer *peer = b->halo->peers; peer < b->halo->peers + b->halo->peer_count; peer++)
        if ((direction == HR_FORWARD && peer->whole[!sending].count > 0) == in_place)
            list_pieces(b, peer, direction, sending);
}

/* A link within this rank is at both ends, in the same order. */
static void list_locals(builder *b) {
    const hr_links *ends = b->halo->pattern->ends;
    const int32_t rank = b->halo->comm->rank;
    for (int32_t source = 0, ghost = 0; source < ends[HR_SOURCES].count; source++) {
        if (ends[HR_SOURCES].links[source].rank != rank)
            continue;
        while (ends[HR_GHOSTS].links[ghost].rank != rank)
            ghost++;
        for (int32_t f = 0; f < b->halo->count; f++) {
            halo_copy task = {.from = link_side(b, HR_SOURCES, source, f),
                              .to = link_side(b, HR_GHOSTS, ghost, f)};
            *returned_side(b, source, f) = task.to;
            cut(b, &b->copies, &task, &b->halo->fields[f], task.to.count);
        }
        ghost++;
    }
}

static void list_copies(builder *b) {
    int64_t *starts = b->halo->tasks.starts;
    b->copies.count = 0;
    list_peers(b, HR_FORWARD, true, false);
    starts[HR_LOCALS] = b->copies.count;
    if (!b->halo->loops)
        list_locals(b);
    starts[HR_UNPACKS] = b->copies.count;
    list_peers(b, HR_FORWARD, false, false);
    starts[HR_SPARED] = b->copies.count;
    list_peers(b, HR_FORWARD, false, true);
    starts[HR_RETURNS] = b->copies.count;
    list_peers(b, HR_REVERSE, true, false);
    starts[HR_COPY_KINDS] = b->copies.count;
    list_peers(b, HR_REVERSE, false, false);
}

/* `whole` points to the start of each table on the device. */
static void list_adds(builder *b, const halo_add *whole) {
    const hr_pattern *pattern = b->halo->pattern;
    b->adds.count = 0;
    for (int32_t d = 0; d < pattern->count; d++) {
        const int32_t first = pattern->fan.domain_starts[d];
        const int32_t count = pattern->fan.domain_starts[d + 1] - first;
        for (int32_t f = 0; f < b->halo->count; f++) {
            halo_add task = *whole;
            task.to =
                hr_array_side(b->halo, pattern->parts[d].number, f, whole->to.cells + first, count);
            task.starts += first;
            task.links += returned_side(b, 0, f) - b->returned;
            cut(b, &b->adds, &task, &b->halo->fields[f], count);
        }
    }
}

#define UPLOAD(b, to, from, count)                                                                 \
    __extension__({                                                                                \
        const void *uploaded_ = NULL;                                                              \
        const int64_t bytes_ = (int64_t)(count) * (int64_t)sizeof *(to);                           \
        const hr_status status_ = hr_halo_upload((b)->halo, from, bytes_, &uploaded_);             \
        (to) = uploaded_;                                                                          \
        status_;                                                                                   \
    })

static hr_status make_room(hr_records *list) {
    HR_TRY(hr_host_can_give((uint64_t)list->count * list->bytes));
    list->items = hr_new_array(list->count, list->bytes);
    return list->items ? HR_OK : HR_OUT_OF_MEMORY();
}

static hr_status make_adds(builder *b) {
    const hr_fan *fan = &b->halo->pattern->fan;
    const hr_links *sources = &b->halo->pattern->ends[HR_SOURCES];
    halo_add whole = {0};
    HR_TRY(UPLOAD(b, whole.to.cells, fan->cells, fan->count));
    HR_TRY(UPLOAD(b, whole.starts, fan->starts, (int64_t)fan->count + 1));
    HR_TRY(UPLOAD(b, whole.terms, fan->terms, sources->entries));
    HR_TRY(UPLOAD(b, whole.links, b->returned, (int64_t)sources->count * b->halo->count));
    list_adds(b, &whole);
    HR_TRY(make_room(&b->adds));
    list_adds(b, &whole);
    b->halo->tasks.add_count = b->adds.count;
    return UPLOAD(b, b->halo->tasks.adds, b->adds.items, b->adds.count);
}

static int64_t count_ghost_bytes(const hr_halo *halo) {
    const hr_links *end = &halo->pattern->ends[HR_GHOSTS];
    int64_t bytes = 0;
    for (const hr_link *link = end->links; link < end->links + end->count; link++)
        for (const hr_field *field = halo->fields; field < halo->fields + halo->count; field++)
            bytes += hr_link_reach(end, link, field) * field->levels * field->slabs *
                     hr_type_bytes(field->type);
    return bytes;
}

/* On a GPU, a small exchange is spread over all units before a thread is given a batch. */
static int64_t values_a_task(const hr_halo *halo) {
    const int64_t batch = HALO_BATCH * HALO_THREADS;
    if (!halo->queues)
        return VALUES_A_CPU_TASK;
    return halo->tasks.ghost_bytes / 8 < batch * halo->device->units ? HALO_THREADS : batch;
}

static hr_status build(builder *b) {
    hr_halo *halo = b->halo;
    const hr_links *ends = halo->pattern->ends;
    halo->tasks.ghost_bytes = count_ghost_bytes(halo);
    b->values = values_a_task(halo);
    for (int end = 0; end < HR_ENDS; end++)
        HR_TRY(UPLOAD(b, b->cells[end], ends[end].cells, ends[end].entries));
    HR_TRY(HR_NEW_ARRAY(b->returned, (int64_t)ends[HR_SOURCES].count * halo->count));
    list_copies(b);
    HR_TRY(make_room(&b->copies));
    list_copies(b);
    HR_TRY(UPLOAD(b, halo->tasks.copies, b->copies.items, b->copies.count));
    return halo->pattern->fan.count > 0 ? make_adds(b) : HR_OK;
}

hr_status hr_halo_make_tasks(hr_halo *halo) {
    builder b = {halo, .copies.bytes = sizeof(halo_copy), .adds.bytes = sizeof(halo_add)};
    const hr_status status = build(&b);
    free(b.copies.items), free(b.adds.items), free(b.returned);
    return status;
}
