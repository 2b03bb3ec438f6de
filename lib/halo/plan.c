/* Building a plan for one transport, describing it, and taking it down. */
#include "halo/plan.h"

#include "core/sized.h"
#include "halo/mix.h"

#include <stdlib.h>
#include <string.h>

/* The largest tag that every MPI takes. Tag 0 is never sent. */
enum { LAST_TAG = 32767 };

hr_status hr_halo_alloc(hr_halo *halo, hr_memory_kind kind, int64_t bytes, void **memory) {
    HR_TRY(hr_alloc(halo->device, kind, (uint64_t)bytes, memory));
    halo->allocations[halo->allocation_count++] = *memory;
    return HR_OK;
}

hr_status hr_halo_upload(hr_halo *halo, const void *from, int64_t bytes, const void **memory) {
    void *to = NULL;
    HR_TRY(hr_halo_alloc(halo, HR_MEMORY_DEVICE, bytes, &to));
    HR_TRY(hr_copy(halo->side, to, from, (uint64_t)bytes));
    *memory = to;
    return hr_stream_wait(halo->side);
}

/* Plans come and go on all ranks together, so the first free tag is the same on each. */
static hr_status enlist(hr_halo *halo) {
    hr_halo **at = &halo->comm->plans;
    for (halo->tag = 1; *at && (*at)->tag == halo->tag; at = &(*at)->next)
        halo->tag++;
    if (halo->tag > LAST_TAG)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a communicator has at most %d plans", LAST_TAG);
    halo->next = *at;
    *at = halo;
    return HR_OK;
}

hr_status hr_halo_compare_plans(hr_comm *comm) {
    uint64_t print = 0;
    for (const hr_halo *plan = comm->plans; plan; plan = plan->next)
        print = hr_mix_pair(print, (uint64_t)plan->tag);
    return hr_comm_same(comm, (int64_t)print, "which earlier plans they have destroyed");
}

static void delist(const hr_halo *halo) {
    hr_halo **at = &halo->comm->plans;
    while (*at && *at != halo)
        at = &(*at)->next;
    if (*at)
        *at = halo->next;
}

static hr_status prepare_queues(hr_halo *halo) {
    HR_TRY(hr_event_create_untimed(halo->device, &halo->packed));
    HR_TRY(hr_event_create_untimed(halo->device, &halo->arrived));
    HR_TRY(hr_event_create_untimed(halo->device, &halo->finished));
    HR_TRY(hr_kernel_load(halo->device, &hr_copy_cells));
    HR_TRY(hr_kernel_load(halo->device, &hr_add_ghosts));
    return hr_kernel_load(halo->device, &hr_list_arrays);
}

static hr_status prepare_device(hr_halo *halo, hr_device *device) {
    if (!device)
        HR_TRY(hr_host_stream_open(1, &halo->host));
    halo->device = device ? device : &halo->host.device;
    halo->queues = halo->device->kind != HR_DEVICE_CPU;
    HR_TRY(hr_stream_create(halo->device, &halo->side));
    const int64_t slots = (int64_t)halo->pattern->count * halo->count;
    void *table = NULL, *stale = NULL;
    HR_TRY(hr_halo_alloc(halo, HR_MEMORY_DEVICE,
                         slots > HALO_LISTED ? slots * (int64_t)sizeof(char *) : 0, &table));
    HR_TRY(hr_halo_alloc(halo, HR_MEMORY_DEVICE, sizeof(halo_stale), &stale));
    halo->args.arrays.table = table;
    halo->args.stale = stale;
    return halo->queues ? prepare_queues(halo) : HR_OK;
}

static hr_status start(const hr_order *order, const hr_transport *transport, hr_halo **made) {
    HR_TRY(HR_NEW_ARRAY(*made, 1));
    hr_halo *halo = *made;
    halo->pattern = order->pattern;
    halo->comm = order->pattern->comm;
    halo->transport = transport;
    halo->args.streams = transport->streams;
    halo->loops = !order->layout.remote && transport != &hr_transports[HR_DIRECT];
    halo->count = order->count;
    HR_TRY(enlist(halo));
    HR_TRY(HR_NEW_ARRAY(halo->fields, order->count));
    memcpy(halo->fields, order->fields, (size_t)order->count * sizeof *halo->fields);
    HR_TRY(prepare_device(halo, order->device));
    HR_TRY(hr_halo_find_peers(halo, order->dense));
    return hr_messages_open(halo);
}

hr_status hr_halo_build(const hr_order *order, const hr_transport *transport, hr_halo **halo) {
    hr_comm *comm = order->pattern->comm;
    hr_halo *made = NULL;
    hr_status status = hr_comm_agree(comm, start(order, transport, &made));
    if (status == HR_OK)
        status = hr_inboxes_open(made);
    if (status == HR_OK)
        status = hr_comm_agree(comm, hr_halo_make_tasks(made));
    if (status == HR_OK)
        *halo = made;
    else
        hr_halo_destroy(made);
    return status;
}

/* An exchange that was begun is seen through, so that nothing writes to the buffers afterwards. */
void hr_halo_destroy(hr_halo *halo) {
    if (!halo)
        return;
    if (halo->stage != HR_IDLE)
        hr_halo_await(halo);
    hr_stream_destroy(halo->side);
    if (halo->finished)
        hr_event_wait(halo->finished);
    hr_event_destroy(halo->packed), hr_event_destroy(halo->arrived);
    hr_event_destroy(halo->finished);
    hr_inboxes_close(halo);
    hr_messages_close(halo);
    for (int32_t i = 0; i < halo->allocation_count; i++)
        hr_free(halo->device, halo->allocations[i]);
    delist(halo);
    free(halo->peers), free(halo->fields);
    free(halo);
}

hr_status hr_halo_describe(const hr_halo *halo, hr_halo_info *info) {
    HR_REQUIRE(halo);
    HR_REQUIRE(info);
    hr_halo_info whole = {.transport = halo->transport->name,
                          .reason = halo->reason,
                          .bytes = halo->tasks.ghost_bytes,
                          .waited = halo->waited};
    for (int32_t p = 0; p < halo->peer_count; p++)
        whole.messages += halo->peers[p].bytes[HR_SOURCES] > 0;
    return hr_sized_write("hr_halo_info", info, &whole, sizeof whole);
}
