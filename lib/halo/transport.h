/* The transports, and where each can work. */
#ifndef LIB_HALO_TRANSPORT_H
#define LIB_HALO_TRANSPORT_H

#include "halo/pattern.h"

/* How ranks of one node reach each other. */
typedef enum hr_nearby { HR_BY_MESSAGE, HR_BY_WINDOW, HR_BY_IPC } hr_nearby;

/* Where a GPU's messages lie. A CPU's are in its own memory. */
typedef enum hr_wire { HR_WIRE_MAPPED, HR_WIRE_PINNED, HR_WIRE_PAGEABLE, HR_WIRE_DEVICE } hr_wire;

typedef struct hr_transport {
    const char *name;
    hr_nearby nearby;
    hr_wire wire;
    bool streams; /* a CPU packs with stores that pass its cache by */
} hr_transport;

enum {
    HR_DIRECT,
    HR_MPI,
    HR_SHARED_WINDOW,
    HR_PINNED,
    HR_MAPPED,
    HR_IPC,
    HR_GPU_AWARE,
    HR_PAGEABLE,
    HR_NAMED_TRANSPORTS,
    HR_STREAMED_WINDOW = HR_NAMED_TRANSPORTS, /* "shared" too */
    HR_TRANSPORTS
};

extern const hr_transport hr_transports[HR_TRANSPORTS];

/* What holds on any rank of the job. */
typedef struct hr_layout {
    bool remote;      /* a link joins two ranks */
    bool nearby;      /* of one node */
    bool accelerated; /* a device is not the CPU */
} hr_layout;

/* Both are collective. `device` may be NULL. */
hr_status hr_layout_find(const hr_pattern *pattern, const hr_device *device, hr_layout *layout);

/* HR_ERROR_UNAVAILABLE, with the reason alone, if the transport cannot work on every rank. */
hr_status hr_transport_check(int transport, const hr_pattern *pattern, const hr_device *device,
                             const hr_layout *layout);

#endif
