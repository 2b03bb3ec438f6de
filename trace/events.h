/* What a profiled process tells the profiler. Both ends come from one build, so the layout is
 * private. Times are nanoseconds of CLOCK_MONOTONIC, those of the GPU too. */
#ifndef TRACE_EVENTS_H
#define TRACE_EVENTS_H

#include <stdint.h>
#include <time.h>

/* Each kind's comment names the members that it sets, beyond `start` and `end`. */
typedef enum event_kind {
    /* On a host thread, whose id is `lane`. All of these carry `range`. */
    EVENT_CALL,   /* to the driver: call_type, name, correlation, memory; `site` on a few */
    EVENT_SPAN,   /* one range or MPI call, as detail for its tally: span_type, name, tally */
    EVENT_TALLY,  /* what they added between `start` and `end`: span_type, name, tally */
    EVENT_SAMPLE, /* of a running thread: thread_state, name (the function), site, sample */

    /* On a GPU's stream, whose id is `lane`. `correlation` is that of the call that queued it, and
     * all the work of one graph launch shares it. They come late, and in no order. */
    EVENT_KERNEL, /* name, kernel */
    EVENT_COPY,   /* copy_type, memory.bytes */
    EVENT_FILL,   /* memory.bytes */

    EVENT_PAGING,   /* of managed memory: paging_type, device, paging */
    EVENT_ALLOCATE, /* memory_type, device, correlation, memory.bytes and .device_address */
    EVENT_FREE,     /* likewise */
    EVENT_COUNT,    /* of one launch: count_kind, device, name (the kernel), correlation, amount */
    EVENT_ENERGY,   /* `amount` joules, used by `device` or by the node's CPUs (ON_HOST) */

    EVENT_WINDOW, /* the process entered (type 1) or left (0) the range that --range names */
    EVENT_NOTICE, /* for the user: notice_type, name (the sentence), amount for NOTICE_DROPPED */
    EVENT_KIND_COUNT
} event_kind;

typedef enum call_type {
    CALL_LAUNCH,
    CALL_GRAPH_LAUNCH,
    CALL_COPY, /* with memory.bytes and the addresses, where it is one run of bytes */
    CALL_FILL,
    CALL_WAIT,
    CALL_ALLOCATE,
    CALL_FREE,
    CALL_SET_UP /* of a context, a module or a graph */
} call_type;

typedef enum span_type {
    SPAN_NVTX,
    SPAN_REGION,
    SPAN_STREAM_REGION, /* `tally.nanoseconds` is the stream's time, on `device` */
    SPAN_MPI            /* tallies are apart by function and by size class; see `tally.bytes` */
} span_type;

typedef enum thread_state { IN_PROGRAM, IN_DRIVER, IN_MPI, IN_PROFILER } thread_state;

typedef enum copy_type {
    COPY_TO_DEVICE,
    COPY_TO_HOST,
    COPY_ON_DEVICE,
    COPY_PEER,
    COPY_ON_HOST
} copy_type;

typedef enum paging_type {
    PAGING_TO_DEVICE,
    PAGING_TO_HOST,
    FAULTS_ON_DEVICE,
    FAULTS_ON_HOST
} paging_type;

typedef enum memory_type { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_MANAGED } memory_type;

typedef enum notice_type {
    NOTICE_WARNING,
    NOTICE_NO_GPU_TRACE, /* why a process that uses a GPU has no GPU events */
    NOTICE_NO_COUNTERS,  /* why --counters gave nothing, or nothing for some kernels */
    NOTICE_DROPPED       /* `name` is a plural noun, and `amount` more of them were lost */
} notice_type;

enum event_flags {
    FLAG_BLOCKING = 1, /* a copy call that is not asynchronous */
    FLAG_PAGEABLE = 2, /* a copy whose host side is not pinned */
    FLAG_IN_GRAPH = 4, /* GPU work that a graph launched */
    FLAG_REPLAYED = 8, /* a launch call that read counters: its time, and its kernel's, are ours */
    FLAG_COLLECTIVE = 16, /* an MPI function that all ranks call */
    FLAG_IN_PLACE = 32    /* a count with the caches as the program left them; others are cold */
};

enum { ON_HOST = 255, MAX_TRACED_DEVICES = 32 };

typedef struct trace_event {
    uint8_t kind, type, flags;
    uint8_t device; /* the ordinal that the process sees, or ON_HOST */
    uint32_t lane;
    int64_t start, end;
    /* Numbered texts; 0 is none. `range` is the thread's innermost NVTX range or region: a name
     * whose parent is the range around it. The `name` of a range's span or tally is such a name. */
    uint32_t name, range, site;
    union {
        uint32_t correlation;
        uint32_t arithmetic; /* of a region's `tally.operations`: a count_kind */
    };
    union {
        struct {
            uint32_t grid[3];
            uint16_t block[3], registers;
            uint32_t shared_bytes; /* of a block, static and dynamic */
        } kernel;
        struct {
            uint64_t bytes, host_address, device_address;
            uint64_t fingerprint; /* of a few spots of a large host buffer; 0 if not taken */
        } memory;
        /* Sums, already cut to --delay, --duration and --range. Any may be 0 while others are not:
         * an open range adds time alone, and each kind of arithmetic comes by itself. */
        struct {
            uint64_t count; /* of those begun */
            int64_t nanoseconds;
            double bytes;
            double operations; /* for MPI, messages, whose sizes are within one power of two */
        } tally;
        struct {
            int64_t nanoseconds; /* of CPU time that it stands for */
            uint32_t owner;      /* the innermost function of the user's own code; may be `name` */
            uint32_t module;     /* the file that holds `name` */
        } sample;
        struct {
            uint64_t bytes, faults;
        } paging;
        double amount;
    };
} trace_event;

/* A GPU that a process made a context on. */
typedef struct trace_device {
    char model[96], pci_address[16];
    unsigned char uuid[16];
    uint64_t memory_bytes;
    int32_t ordinal, major, minor, units, driver_version;
    int32_t clock_khz, memory_clock_khz, memory_bus_bits, coherent_link;
    int32_t unit_threads, unit_blocks, unit_registers, unit_shared_bytes; /* the most on one SM */
} trace_device;

static inline int64_t trace_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
