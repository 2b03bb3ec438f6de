/* The peers that MPI's messages reach: one each way, from two buffers that all of them share. */
#include "halo/plan.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 128 };

/* Zeroed, so that the gaps between pieces send nothing stray. */
static hr_status allocate_for_kernels(hr_halo *halo, hr_wire wire, int64_t bytes, void **memory) {
    const hr_memory_kind kind = wire == HR_WIRE_MAPPED ? HR_MEMORY_MAPPED : HR_MEMORY_DEVICE;
    HR_TRY(hr_halo_alloc(halo, kind, bytes, memory));
    if (kind == HR_MEMORY_MAPPED) {
        memset(*memory, 0, (size_t)bytes);
        return HR_OK;
    }
    HR_TRY(hr_fill(halo->side, *memory, 0, (uint64_t)bytes));
    return hr_stream_wait(halo->side);
}

static hr_status allocate(hr_halo *halo, int64_t each) {
    hr_mailroom *mail = &halo->mail;
    const hr_wire wire = halo->queues ? halo->transport->wire : HR_WIRE_MAPPED;
    void *for_kernels = NULL;
    HR_TRY(allocate_for_kernels(halo, wire, 2 * each, &for_kernels));
    void *for_wire = for_kernels;
    if (wire == HR_WIRE_PINNED)
        HR_TRY(hr_halo_alloc(halo, HR_MEMORY_PINNED, 2 * each, &for_wire));
    if (wire == HR_WIRE_PAGEABLE)
        for_wire = mail->pageable = hr_new_array(2, (size_t)each);
    mail->requests = hr_new_array(2 * (int64_t)halo->peer_count, halo->comm->call->request_bytes);
    if (!for_wire || !mail->requests)
        return HR_OUT_OF_MEMORY();
    mail->out = for_kernels, mail->in = mail->out + each;
    mail->wire_out = for_wire, mail->wire_in = mail->wire_out + each;
    return HR_OK;
}

hr_status hr_messages_open(hr_halo *halo) {
    hr_mailroom *mail = &halo->mail;
    for (hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++) {
        for (int end = 0; end < HR_ENDS && !peer->has_inbox; end++) {
            peer->at[end] = mail->bytes[end];
            mail->bytes[end] += hr_round_up(peer->bytes[end], ALIGNMENT);
        }
    }
    const int64_t each = mail->bytes[mail->bytes[HR_GHOSTS] > mail->bytes[HR_SOURCES]];
    if (each == 0)
        return HR_OK;
    HR_TRY(allocate(halo, each));
    for (hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++) {
        for (int direction = 0; direction < HR_ENDS && !peer->has_inbox; direction++) {
            peer->out[direction] = mail->out + peer->at[direction];
            peer->in[direction] = mail->in + peer->at[!direction];
        }
    }
    return HR_OK;
}

void hr_messages_close(hr_halo *halo) {
    free(halo->mail.pageable);
    free(halo->mail.requests);
}

typedef hr_status message_call(hr_comm *comm, const hr_message *message, void *request);

static char *memory_of(const hr_halo *halo, const hr_peer *peer, char *buffer, int end) {
    const halo_side *whole = &peer->whole[end];
    const halo_arrays *arrays = &halo->args.arrays;
    if (!halo->in_place[end] || whole->count == 0)
        return buffer + peer->at[end];
    return (arrays->table ? arrays->table : arrays->listed)[whole->slot] +
           whole->cells[0] * whole->cell_stride;
}

static hr_status post(hr_halo *halo, message_call *call, char *buffer, int end) {
    hr_mailroom *mail = &halo->mail;
    for (const hr_peer *peer = halo->peers; peer < halo->peers + halo->peer_count; peer++) {
        if (peer->has_inbox || peer->bytes[end] == 0)
            continue;
        const hr_message message = {memory_of(halo, peer, buffer, end), peer->bytes[end],
                                    peer->rank, halo->tag};
        HR_TRY(call(halo->comm, &message,
                    mail->requests + (size_t)mail->pending * halo->comm->call->request_bytes));
        mail->pending++;
    }
    return HR_OK;
}

hr_status hr_messages_listen(hr_halo *halo) {
    return post(halo, halo->comm->call->receive, halo->mail.wire_in, !halo->direction);
}

hr_status hr_messages_send(hr_halo *halo) {
    return post(halo, halo->comm->call->send, halo->mail.wire_out, halo->direction);
}

hr_status hr_messages_test(hr_halo *halo, bool *done) {
    hr_mailroom *mail = &halo->mail;
    *done = true;
    if (mail->pending > 0)
        HR_TRY(halo->comm->call->test(halo->comm, mail->requests, mail->pending, done));
    mail->pending = *done ? 0 : mail->pending;
    return HR_OK;
}
