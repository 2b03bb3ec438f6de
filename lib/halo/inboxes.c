/* The peers on this node, who pack straight into this rank's memory: a shared window or, by IPC,
 * the GPU's own. Each then raises a counter in the window.
 *
 * An inbox has two halves, used in turn, and counters go both ways even where no cells do. So no
 * acknowledgement is needed: to end exchange n, a rank has heard that its peers packed n, which
 * each did after unpacking n - 1. The halves for n + 1 are therefore free. */
#include "halo/plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Wide enough that prefetching a counter takes no other with it. */
enum { LINE = 128 };

/* Where a rank wants a peer's counter and cells. */
typedef struct address {
    int32_t to;
    int64_t counter, inbox; /* in its part of the window; by IPC, `inbox` is in the allocation */
    int64_t part_bytes;
    hr_gpu_handle handle;
} address;

static int32_t addressee(const void *record, const void *context) {
    (void)context;
    return ((const address *)record)->to;
}

static bool by_ipc(const hr_halo *halo) {
    return halo->transport->nearby == HR_BY_IPC;
}

/* The counters come first, in the order of the peers. Gives the inboxes' end. */
static int64_t lay_out(hr_halo *halo, address *addresses, int64_t *count) {
    int64_t used = by_ipc(halo) ? 0 : (int64_t)halo->peer_count * LINE;
    for (int32_t p = 0; p < halo->peer_count; p++) {
        hr_peer *peer = &halo->peers[p];
        if (!peer->has_inbox)
            continue;
        peer->odd =
            hr_round_up(peer->bytes[peer->bytes[HR_GHOSTS] > peer->bytes[HR_SOURCES]], LINE);
        addresses[(*count)++] = (address){peer->rank, (int64_t)p * LINE, .inbox = used};
        used += 2 * peer->odd;
    }
    return *count > 0 ? used : 0;
}

/* Gives a part of the window as kernels see it. */
static hr_status map_part(const hr_halo *halo, char *part, int64_t bytes, void **to_undo,
                          void **seen) {
    const hr_backend *backend = halo->device->backend;
    *seen = part;
    if (!backend->map)
        return HR_OK;
    HR_TRY(backend->map(halo->device, part, (uint64_t)bytes, seen));
    *to_undo = part;
    return HR_OK;
}

static hr_status make_own(hr_halo *halo, address *addresses, int64_t count, int64_t inbox_bytes,
                          int64_t part_bytes) {
    char *part = halo->comm->call->window_part(halo->comm, halo->inboxes.window, halo->comm->rank);
    void *inboxes = NULL;
    hr_gpu_handle handle = {{0}};
    memset(part, 0, (size_t)part_bytes);
    if (by_ipc(halo)) {
        HR_TRY(hr_halo_alloc(halo, HR_MEMORY_DEVICE, inbox_bytes, &inboxes));
        HR_TRY(hr_gpu_export(halo->device, inboxes, &handle));
    } else {
        HR_TRY(map_part(halo, part, part_bytes, &halo->inboxes.mapped, &inboxes));
    }
    for (address *a = addresses; a < addresses + count; a++) {
        hr_peer *peer = &halo->peers[a->counter / LINE];
        a->part_bytes = part_bytes;
        a->handle = handle;
        peer->heard = (_Atomic int64_t *)(void *)(part + a->counter);
        peer->in[HR_FORWARD] = peer->in[HR_REVERSE] = (char *)inboxes + a->inbox;
    }
    atomic_thread_fence(memory_order_seq_cst);
    return HR_OK;
}

static hr_status reach(hr_halo *halo, hr_peer *peer, const address *a) {
    char *part = halo->comm->call->window_part(halo->comm, halo->inboxes.window, peer->rank);
    void *inboxes = NULL;
    if (peer->rank == halo->comm->rank) {
        inboxes = peer->in[HR_FORWARD] - a->inbox;
    } else if (by_ipc(halo)) {
        HR_TRY(hr_gpu_import(halo->device, &a->handle, &inboxes));
        peer->imported = inboxes;
    } else {
        HR_TRY(map_part(halo, part, a->part_bytes, &peer->mapped, &inboxes));
    }
    peer->told = (_Atomic int64_t *)(void *)(part + a->counter);
    peer->out[HR_FORWARD] = peer->out[HR_REVERSE] = (char *)inboxes + a->inbox;
    return HR_OK;
}

/* The addresses come in order of rank, as the peers are. */
static hr_status reach_all(hr_halo *halo, const address *addresses) {
    for (hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++)
        HR_TRY(peer->has_inbox ? reach(halo, peer, addresses++) : HR_OK);
    return HR_OK;
}

static hr_status open_with(hr_halo *halo, hr_records *list) {
    hr_comm *comm = halo->comm;
    const int64_t inbox_bytes = lay_out(halo, list->items, &list->count);
    const int64_t part_bytes = hr_round_up(
        by_ipc(halo) ? (int64_t)halo->peer_count * LINE : inbox_bytes, sysconf(_SC_PAGESIZE));
    hr_status status = comm->call->window_open(comm, part_bytes, &halo->inboxes.window);
    if (status == HR_OK && list->count > 0)
        status = make_own(halo, list->items, list->count, inbox_bytes, part_bytes);
    HR_TRY(hr_records_trade(comm, status, list, addressee, NULL));
    halo->inboxes.exported = by_ipc(halo);
    return hr_comm_agree(comm, reach_all(halo, list->items));
}

hr_status hr_inboxes_open(hr_halo *halo) {
    if (halo->transport->nearby == HR_BY_MESSAGE)
        return HR_OK;
    hr_records list = {hr_new_array(halo->peer_count, sizeof(address)), 0, sizeof(address)};
    hr_status status = hr_comm_agree(halo->comm, list.items ? HR_OK : HR_OUT_OF_MEMORY());
    if (status == HR_OK)
        status = open_with(halo, &list);
    free(list.items);
    /* A driver may refuse to share memory: between containers, say, or GPUs with no path. */
    return status == HR_ERROR_DEVICE ? HR_ERROR_UNAVAILABLE : status;
}

void hr_inboxes_close(hr_halo *halo) {
    for (hr_peer *peer = halo->peers; peer && peer < halo->peers + halo->peer_count; peer++) {
        if (peer->imported)
            hr_gpu_release(halo->device, peer->imported);
        if (peer->mapped)
            halo->device->backend->unmap(halo->device, peer->mapped);
    }
    if (halo->inboxes.mapped)
        halo->device->backend->unmap(halo->device, halo->inboxes.mapped);
    if (halo->inboxes.exported) /* no rank frees what another still has open */
        halo->comm->call->max_words(halo->comm, &(int64_t){0}, 1);
    if (halo->inboxes.window)
        halo->comm->call->window_close(halo->inboxes.window);
}

void hr_inboxes_tell(const hr_halo *halo) {
    for (const hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++)
        if (peer->has_inbox)
            atomic_store_explicit(peer->told, halo->exchanges, memory_order_release);
}

bool hr_inboxes_are_full(const hr_halo *halo) {
    for (const hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++)
        if (peer->has_inbox &&
            atomic_load_explicit(peer->heard, memory_order_acquire) < halo->exchanges)
            return false;
    return true;
}
