/* Who a plan's peers are, and how their messages are laid out. Both ends work it out alike. */
#include "halo/plan.h"

/* Large pieces start on a whole PCIe transaction; small ones keep a message short. */
enum { LARGE_PIECE = 2048, LARGE_ALIGNMENT = 128, ALIGNMENT = 8 };

int32_t hr_link_reach(const hr_links *end, const hr_link *link, const hr_field *field) {
    int32_t low = 0, high = link->count;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (end->rings[link->first + middle] <= field->depth)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

halo_side hr_next_piece(const hr_field *field, int32_t cells, const hr_peer *peer, char *buffer,
                        int64_t *used) {
    const int64_t column = field->levels * hr_type_bytes(field->type), slab = column * cells;
    const int64_t bytes = slab * field->slabs;
    const int64_t start = hr_round_up(*used, bytes >= LARGE_PIECE ? LARGE_ALIGNMENT : ALIGNMENT);
    *used = hr_round_up(start + bytes, ALIGNMENT);
    return (halo_side){.buffer = buffer ? buffer + start : NULL,
                       .odd = peer->odd,
                       .cell_stride = column,
                       .slab_stride = slab,
                       .slot = HALO_BUFFER,
                       .count = cells};
}

halo_side hr_array_side(const hr_halo *halo, int32_t domain, int32_t f, const int32_t *cells,
                        int32_t count) {
    const hr_field *field = &halo->fields[f];
    const hr_part *part = hr_pattern_part(halo->pattern, domain);
    const int64_t width = hr_type_bytes(field->type);
    const int64_t slab = field->slab_stride ? field->slab_stride : field->cell_stride * part->cells;
    return (halo_side){.cells = cells,
                       .cell_stride = field->cell_stride * width,
                       .slab_stride = slab * width,
                       .slot = (int32_t)(part - halo->pattern->parts) * halo->count + f,
                       .count = count};
}

/* Takes the peer's links at one end, from `first` on, and sizes their message. */
static hr_status take_links(const hr_halo *halo, hr_peer *peer, int which, int32_t first) {
    const hr_links *end = &halo->pattern->ends[which];
    int32_t i = peer->first[which] = first;
    for (; i < end->count && end->links[i].rank == peer->rank; i++) {
        for (const hr_field *field = halo->fields; field < halo->fields + halo->count; field++) {
            hr_next_piece(field, hr_link_reach(end, &end->links[i], field), peer, NULL,
                          &peer->bytes[which]);
            if (peer->bytes[which] > HR_MOST_MESSAGE_BYTES)
                return HR_FAIL(HR_ERROR_ARGUMENT, "ranks %d and %d would exchange over 16 GiB",
                               halo->comm->rank, peer->rank);
        }
    }
    peer->end[which] = i;
    return HR_OK;
}

/* On the CPU, a message that is one run of one array needs no packing, or no unpacking. */
static void find_whole(const hr_halo *halo, hr_peer *peer, int which) {
    const hr_links *end = &halo->pattern->ends[which];
    if (halo->queues || peer->has_inbox || peer->end[which] - peer->first[which] != 1)
        return;
    const hr_link *link = &end->links[peer->first[which]];
    const halo_side side =
        hr_array_side(halo, which == HR_SOURCES ? link->from : link->to, 0,
                      end->cells + link->first, hr_link_reach(end, link, halo->fields));
    if (side.count <= link->run && side.count * side.cell_stride == peer->bytes[which])
        peer->whole[which] = side;
}

static int32_t rank_at(const hr_links *end, int32_t link) {
    return link < end->count ? end->links[link].rank : INT32_MAX;
}

hr_status hr_halo_find_peers(hr_halo *halo, bool dense) {
    const hr_links *ends = halo->pattern->ends;
    hr_comm *comm = halo->comm;
    const int64_t links = (int64_t)ends[HR_SOURCES].count + ends[HR_GHOSTS].count;
    HR_TRY(HR_NEW_ARRAY(halo->peers, links < comm->ranks ? links : comm->ranks));
    for (int32_t source = 0, ghost = 0; (int64_t)source + ghost < links;) {
        const int32_t a = rank_at(&ends[HR_SOURCES], source), b = rank_at(&ends[HR_GHOSTS], ghost);
        hr_peer peer = {.rank = a < b ? a : b};
        HR_TRY(take_links(halo, &peer, HR_SOURCES, source));
        HR_TRY(take_links(halo, &peer, HR_GHOSTS, ghost));
        source = peer.end[HR_SOURCES], ghost = peer.end[HR_GHOSTS];
        peer.has_inbox =
            halo->transport->nearby != HR_BY_MESSAGE && comm->call->on_node(comm, peer.rank);
        for (int which = 0; which < HR_ENDS && dense; which++)
            find_whole(halo, &peer, which);
        if (peer.bytes[HR_SOURCES] + peer.bytes[HR_GHOSTS] > 0 &&
            (peer.rank != comm->rank || halo->loops))
            halo->peers[halo->peer_count++] = peer;
    }
    return HR_OK;
}
