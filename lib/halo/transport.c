#include "halo/transport.h"

#include "device/backend.h"
#include "private/headroom_private.h"

const hr_transport hr_transports[HR_TRANSPORTS] = {
    [HR_DIRECT] = {"direct", HR_BY_MESSAGE, .wire = HR_WIRE_MAPPED},
    [HR_MPI] = {"mpi", HR_BY_MESSAGE, .wire = HR_WIRE_MAPPED},
    [HR_SHARED_WINDOW] = {"shared", HR_BY_WINDOW, .wire = HR_WIRE_MAPPED},
    [HR_PINNED] = {"pinned", HR_BY_MESSAGE, .wire = HR_WIRE_PINNED},
    [HR_MAPPED] = {"mapped", HR_BY_MESSAGE, .wire = HR_WIRE_MAPPED},
    [HR_IPC] = {"ipc", HR_BY_IPC, .wire = HR_WIRE_MAPPED},
    [HR_GPU_AWARE] = {"gpu-aware", HR_BY_MESSAGE, .wire = HR_WIRE_DEVICE},
    [HR_PAGEABLE] = {"pageable", HR_BY_MESSAGE, .wire = HR_WIRE_PAGEABLE},
    [HR_STREAMED_WINDOW] = {"shared", HR_BY_WINDOW, HR_WIRE_MAPPED, .streams = true},
};

const char *hr_halo_transport_name(int32_t index) {
    return index >= 0 && index < HR_NAMED_TRANSPORTS ? hr_transports[index].name : NULL;
}

/* Each link is among some rank's ghosts. */
hr_status hr_layout_find(const hr_pattern *pattern, const hr_device *device, hr_layout *layout) {
    hr_comm *comm = pattern->comm;
    const hr_links *ghosts = &pattern->ends[HR_GHOSTS];
    int64_t any[3] = {[2] = device && device->kind != HR_DEVICE_CPU};
    HR_TRY(hr_comm_agree(comm, comm->call->find_node(comm)));
    for (const hr_link *link = ghosts->links; link < ghosts->links + ghosts->count; link++) {
        any[0] |= link->rank != comm->rank;
        any[1] |= link->rank != comm->rank && comm->call->on_node(comm, link->rank);
    }
    HR_TRY(comm->call->max_words(comm, any, 3));
    *layout = (hr_layout){any[0], any[1], any[2]};
    return HR_OK;
}

static const char *job_obstacle(int transport, const hr_layout *layout) {
    const char *apart = layout->remote ? "no two neighbouring ranks share a node"
                                       : "no neighbour is in another process";
    switch (transport) {
    case HR_DIRECT:
        return layout->remote ? "some neighbours are in other processes" : NULL;
    case HR_MPI:
        return layout->accelerated ? "it is for the CPU's memory" : NULL;
    case HR_SHARED_WINDOW:
        return layout->remote && !layout->nearby ? apart : NULL;
    default:
        return !layout->accelerated                     ? "it is for GPUs"
               : transport == HR_IPC && !layout->nearby ? apart
                                                        : NULL;
    }
}

/* A rank on the CPU can talk to GPUs by messages, and one with no links has no say. */
static const char *own_obstacle(int transport, const hr_pattern *pattern, const hr_device *device) {
    const bool idle = pattern->ends[HR_SOURCES].count + pattern->ends[HR_GHOSTS].count == 0;
    const bool on_cpu = !device || device->kind == HR_DEVICE_CPU;
    const bool on_gpu = !on_cpu && device->backend == &hr_gpu_backend;
    if (transport == HR_IPC && !idle && !on_gpu)
        return "it needs a real GPU on every rank";
    if (transport == HR_GPU_AWARE && !idle && !on_cpu)
        return on_gpu ? pattern->comm->call->doubt_of_gpu_memory() : "it needs a real GPU";
    return NULL;
}

hr_status hr_transport_check(int transport, const hr_pattern *pattern, const hr_device *device,
                             const hr_layout *layout) {
    const char *obstacle = job_obstacle(transport, layout);
    if (obstacle)
        return HR_FAIL(HR_ERROR_UNAVAILABLE, "%s", obstacle);
    obstacle = own_obstacle(transport, pattern, device);
    return hr_comm_agree(pattern->comm,
                         obstacle ? HR_FAIL(HR_ERROR_UNAVAILABLE, "%s", obstacle) : HR_OK);
}
