/* The files through which processes reach the profiler. They lie in a folder that SPOOL_VARIABLE
 * names, and both ends map them shared: one for the session, and one for each process.
 *
 * Each file's maker holds a lock on it. A mapping keeps that lock with no descriptor open, and the
 * kernel drops it at an exit, a kill or an exec. That is how each end learns of the other's end. */
#ifndef TRACE_SPOOL_H
#define TRACE_SPOOL_H

#include "events.h"
#include "modules.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SPOOL_VARIABLE "HEADROOM_TRACE_SPOOL"
#define SPOOL_SESSION_FILE "session"

enum {
    SPOOL_VERSION = 1,
    MAX_TRACED_NAMES = 1 << 16, /* a process numbers its texts from 1 to this */
    LONGEST_TRACED_NAME = 4096,
    MAX_PAYLOAD_BYTES = 192 << 10, /* a launch by cuBLAS has frames of 49 and 32 KiB above it */
    /* Most processes are short and say little, so a ring is small until it first fills. */
    FIRST_RING_BYTES = 256 << 10,
    FULL_RING_BYTES = 4 << 20,
    TALLY_ROOM_BYTES = 4 << 20,
    MAX_ARRIVALS = 256
};

typedef struct spool_session {
    uint32_t version;
    int32_t launcher_pid;
    int64_t from, until; /* --delay and --duration */
    bool counters;
    char range[LONGEST_TRACED_NAME + 1]; /* "" without --range */

    _Atomic bool closed;
    _Atomic uint32_t bell;    /* a futex: not 0 when the profiler is wanted */
    _Atomic uint32_t tickets; /* the last one; a ticket is its file's name, as eight hex digits */
    _Atomic uint32_t refused; /* processes that could not make their file */
    _Atomic uint32_t arrivals[MAX_ARRIVALS]; /* tickets of files that are ready, or 0 */
} spool_session;

static inline void session_ring_bell(spool_session *session) {
    if (!atomic_exchange(&session->bell, 1))
        syscall(SYS_futex, &session->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

typedef enum record_type {
    RECORD_EVENT,  /* a trace_event, then its payload if it has one: a stack */
    RECORD_NAME,   /* a name_record, then its text with the final zero */
    RECORD_DEVICE, /* a trace_device */
} record_type;

/* A record starts at a multiple of 8 bytes, and is whole once its stamp is stored. It is never
 * split: one that starts near the ring's end runs on into the overhang. */
typedef struct spool_record {
    _Atomic uint64_t stamp;
    uint32_t type, bytes; /* of what follows */
} spool_record;

typedef struct name_record {
    uint32_t number, parent;
} name_record;

enum { MAX_RECORD_BYTES = sizeof(spool_record) + sizeof(trace_event) + MAX_PAYLOAD_BYTES };

/* Unlike anything that an earlier lap, or a payload, leaves in its place. */
static inline uint64_t record_stamp(uint64_t position) {
    return position ^ UINT64_C(0xb5ad4eceda1ce2a9);
}

static inline uint64_t record_span(uint64_t bytes) {
    return (sizeof(spool_record) + bytes + 7) & ~(uint64_t)7;
}

/* Positions count bytes and never wrap. Any thread writes, and the profiler reads. */
typedef struct spool_ring {
    _Alignas(128) _Atomic uint64_t head; /* up to here, room has been taken */
    _Atomic uint64_t limit;              /* up to here, it may be with no look at the tail */
    _Atomic uint32_t capacity;           /* 0 until the first ring fills; then fixed */
    _Alignas(128) _Atomic uint64_t tail; /* up to here, all has been read */
    _Atomic uint32_t waits;              /* naps of writers that found no room */
} spool_ring;

static inline uint64_t ring_bytes(const spool_ring *ring) {
    const uint32_t capacity = atomic_load_explicit(&ring->capacity, memory_order_acquire);
    return capacity == FULL_RING_BYTES ? FULL_RING_BYTES : FIRST_RING_BYTES;
}

typedef enum process_fate { FATE_RUNNING, FATE_EXITED, FATE_REPLACED /* by exec */ } process_fate;

/* The file is only as long as the parts in use, and has space set aside for all of those. */
typedef struct spool_file {
    int32_t pid, parent_pid;
    uint32_t forked_from; /* the parent's ticket, if this image is a copy of it; else 0 */
    int64_t start;
    char program[256];
    _Atomic int32_t rank, ranks; /* `ranks` is 0 outside a parallel job */
    _Atomic uint32_t fate;
    _Atomic int64_t end;
    _Atomic uint64_t peak_host_bytes;
    _Atomic uint64_t unsent;      /* events of callers that could not wait for room */
    _Atomic uint32_t tally_bytes; /* how much of `tallies` may be touched */
    module_log modules;
    _Alignas(128) _Atomic int32_t inside; /* open ranges with the name that --range gives */

    spool_ring ring;
    _Alignas(128) unsigned char records[FULL_RING_BYTES + MAX_RECORD_BYTES];
    _Alignas(4096) unsigned char tallies[TALLY_ROOM_BYTES];
} spool_file;

#endif
