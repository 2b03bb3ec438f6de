/* A plan as the library sees it. docs/halo-transports.md explains the protocols. */
#ifndef LIB_HALO_PLAN_H
#define LIB_HALO_PLAN_H

#include "device/backend.h"
#include "halo/launches.h"
#include "halo/pattern.h"
#include "halo/transport.h"

#include <stdatomic.h>

/* An exchange is named by the end of the links that it sends. */
enum { HR_FORWARD = HR_SOURCES, HR_REVERSE = HR_GHOSTS };

/* What a plan is made from. The fields' defaults are filled in, but for `slab_stride`. */
typedef struct hr_order {
    const hr_pattern *pattern;
    hr_device *device; /* may be NULL */
    const hr_field *fields;
    int32_t count;
    hr_layout layout;
    bool dense; /* there is one field, with no gaps between cells */
} hr_order;

/* A rank that this one exchanges with. */
typedef struct hr_peer {
    int32_t rank;
    int32_t first[HR_ENDS], end[HR_ENDS]; /* its links */
    int64_t bytes[HR_ENDS];
    char *out[HR_ENDS], *in[HR_ENDS]; /* by direction, as kernels see them */
    int64_t at[HR_ENDS];              /* messages: in the buffers */
    halo_side whole[HR_ENDS];      /* messages: the array, if a forward one is just a run of it */
    bool has_inbox;                /* and so needs no messages */
    int64_t odd;                   /* inboxes: the size of each half */
    _Atomic int64_t *told, *heard; /* inboxes: how many exchanges each has packed */
    void *mapped, *imported;       /* inboxes: what must be given back */
} hr_peer;

typedef struct hr_mailroom {
    char *out, *in;           /* as kernels see them */
    char *wire_out, *wire_in; /* as MPI does: the same, unless they are staged */
    void *pageable;
    int64_t bytes[HR_ENDS];
    char *requests;
    int32_t pending;
} hr_mailroom;

typedef struct hr_inboxes {
    hr_window *window;
    void *mapped;
    bool exported; /* on some rank */
} hr_inboxes;

/* The copies are in this order, so that a launch may take several kinds. The spared ones unpack
 * messages that only hr_halo_verify keeps from arriving in place. */
enum { HR_PACKS, HR_LOCALS, HR_UNPACKS, HR_SPARED, HR_RETURNS, HR_COPY_KINDS };

typedef struct hr_tasks {
    const halo_copy *copies;
    int64_t starts[HR_COPY_KINDS + 1];
    const halo_add *adds;
    int64_t add_count;
    int64_t ghost_bytes;
} hr_tasks;

typedef enum hr_stage { HR_IDLE, HR_PACKING, HR_SENT, HR_ARRIVED } hr_stage;

enum { HR_MOST_ALLOCATIONS = 24, HR_REASON_BYTES = 1536 };

struct hr_halo {
    const hr_pattern *pattern;
    hr_comm *comm;
    hr_halo *next;
    int32_t tag;
    hr_device *device;
    hr_host_stream host; /* the device, if the caller gave none */
    bool queues;         /* work on the device outlasts the call */
    hr_field *fields;
    int32_t count;

    const hr_transport *transport;
    bool loops; /* the links within this rank take the transport too */
    char reason[HR_REASON_BYTES];
    hr_peer *peers;
    int32_t peer_count;
    hr_mailroom mail;
    hr_inboxes inboxes;
    hr_tasks tasks;
    void *allocations[HR_MOST_ALLOCATIONS];
    int32_t allocation_count;

    hr_stream *side; /* for set-up and staging */
    hr_event *packed, *arrived, *finished;
    hr_stream *begun_on;
    const void *ended_on; /* a stream that may be gone */
    hr_stage stage;
    int direction;
    bool in_place[HR_ENDS]; /* this exchange may use the peers' `whole` */
    int64_t exchanges;
    double waited;
    halo_args args;
};

static inline int32_t hr_type_bytes(hr_type type) {
    return type == HR_FLOAT64 || type == HR_INT64 ? 8 : 4;
}

static inline int64_t hr_round_up(int64_t bytes, int64_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static inline bool hr_halo_is_staged(const hr_halo *halo) {
    return halo->mail.out != halo->mail.wire_out;
}

/* ---- plan.c ---- */

/* Collective. */
hr_status hr_halo_build(const hr_order *order, const hr_transport *transport, hr_halo **halo);

/* Collective. Fails unless the ranks hold the same plans, and so would give the next one tag. */
hr_status hr_halo_compare_plans(hr_comm *comm);

/* The plan frees these. Each is NULL for no bytes. */
hr_status hr_halo_alloc(hr_halo *halo, hr_memory_kind kind, int64_t bytes, void **memory);
hr_status hr_halo_upload(hr_halo *halo, const void *from, int64_t bytes, const void **memory);

/* ---- pieces.c: a message holds, for each link and each field, one piece ---- */

hr_status hr_halo_find_peers(hr_halo *halo, bool dense);

/* How many of a link's cells a field exchanges. */
int32_t hr_link_reach(const hr_links *end, const hr_link *link, const hr_field *field);

/* The piece of `cells` cells that comes next at *used, in a buffer of the peer's. */
halo_side hr_next_piece(const hr_field *field, int32_t cells, const hr_peer *peer, char *buffer,
                        int64_t *used);

/* Field `f` of one of this rank's domains. */
halo_side hr_array_side(const hr_halo *halo, int32_t domain, int32_t f, const int32_t *cells,
                        int32_t count);

/* ---- messages.c ---- */

hr_status hr_messages_open(hr_halo *halo);
void hr_messages_close(hr_halo *halo);
hr_status hr_messages_listen(hr_halo *halo);
hr_status hr_messages_send(hr_halo *halo);
hr_status hr_messages_test(hr_halo *halo, bool *done);

/* ---- inboxes.c: opening and closing are collective ---- */

hr_status hr_inboxes_open(hr_halo *halo);
void hr_inboxes_close(hr_halo *halo);
void hr_inboxes_tell(const hr_halo *halo);
bool hr_inboxes_are_full(const hr_halo *halo);

/* ---- tasks.c ---- */

hr_status hr_halo_make_tasks(hr_halo *halo);

/* ---- exchange.c ---- */

/* Checks a call's stream, and gives one if it is NULL. */
hr_status hr_halo_check_stream(const hr_halo *halo, hr_stream **stream);
hr_status hr_halo_check_data(const hr_halo *halo, void *const data[]);
hr_status hr_halo_check_start(const hr_halo *halo, hr_stream **stream, void *const data[]);

/* The steps of an exchange. Packing runs the kinds of copy from `first` to `last`. */
hr_status hr_halo_pack(hr_halo *halo, hr_stream *stream, void *const data[], int first, int last);
hr_status hr_halo_dispatch(hr_halo *halo);
hr_status hr_halo_await(hr_halo *halo);
hr_status hr_halo_admit(hr_halo *halo, hr_stream *stream);

/* ---- tune.c ---- */

typedef struct hr_trial {
    bool entered;
    double seconds;
    char failure[192];
} hr_trial;

/* Collective. Times the transports that are entered. One that fails is so no longer. */
hr_status hr_halo_time_transports(const hr_order *order, hr_trial trials[HR_TRANSPORTS]);

#endif
