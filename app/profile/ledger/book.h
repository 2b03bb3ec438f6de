/* All that the ledger knows of one rank. Events pass through a queue that puts them in order, and
 * then through a sweep along the time axis:
 *
 *     totals.c    sums that need no order
 *     calls.c     what each host thread is doing, and the call that each piece of work came from
 *     sweep.c     shares each moment out among the work that runs in it
 *     gaps.c      blames each moment with no work on what the host was doing
 *     claims.c    turns the share of a kernel or a copy into a loss */
#ifndef APP_PROFILE_LEDGER_BOOK_H
#define APP_PROFILE_LEDGER_BOOK_H

#include "counts.h"
#include "profile/ledger/accounts.h"
#include "profile/ledger/pieces.h"
#include "profile/ledger/reorder.h"
#include "profile/ledger/series.h"
#include "profile/ledger/shapes.h"
#include "profile/limits.h"
#include "profile/watch.h"

/* The ledger's own additions to the kinds and types of events. */
enum { EVENT_PROCESS_END = EVENT_KIND_COUNT, EVENT_CLOCK_WINDOW, EVENT_MPI_EDGE };
enum { FILL = COPY_ON_HOST + 1, MEMORY_HOST = MEMORY_MANAGED + 1 };

/* A copy of this size takes about as long to start as to cross a link. */
enum { TINY_BYTES = 64 << 10 };

/* A kernel this short takes about as long to launch as to run. It lacks work, not blocks. */
enum { SMALL_KERNEL = 10000 };

typedef enum clock_type {
    CLOCK_KERNELS, /* these three are of one GPU */
    CLOCK_COMMUNICATION,
    CLOCK_COPIES,
    CLOCK_ANY_GPU,
    CLOCK_WAITING,
    CLOCK_CPU,
    CLOCK_PROFILER,
    CLOCK_HELD_BACK,   /* no GPU works, though work was queued well before */
    CLOCK_IDLE_IN_MPI, /* known from spans */
    CLOCK_IDLE_IN_HOST /* to be shared out by the samples */
} clock_type;

typedef enum loss_cause {
    LOSS_PARALLELISM,
    LOSS_LAUNCHES,
    LOSS_PAGEABLE,
    LOSS_TINY_COPIES,
    LOSS_REPEATED_COPIES,
    LOSS_OVERLAP,
    LOSS_PAGING,
    LOSS_WAITS,
    LOSS_ALLOCATIONS,
    LOSS_HOST,
    LOSS_ROOF,
    LOSS_UNPORTED,
    LOSS_CAUSES,
    LOSS_WAITS_NEAR_MPI /* stands only if every MPI call had a span */
} loss_cause;

typedef enum repetition { NOT_REPEATED, UNCHANGED, ROUND_TRIP } repetition;

typedef enum sample_source { OWN_THREAD, OTHER_THREAD, UNDER_MPI, UNDER_PROFILER } sample_source;

typedef enum activity {
    LAUNCHING,
    WAITING,
    COPYING,
    ALLOCATING,
    SETTING_UP,
    COMMUNICATING,
    PROFILING,
    ACTIVITIES
} activity;

/* Who to blame. */
typedef struct origin {
    uint32_t name, site, range;
} origin;

/* What a thread has done since the GPUs fell idle. */
typedef struct idle_account {
    uint64_t gap;
    float spent[ACTIVITIES];
    origin allocation; /* the last */
} idle_account;

/* A run of waits with no launch between. Had it not waited, the thread would be `credit` ahead. */
typedef struct pause_of_thread {
    int64_t end;
    double credit;
    uint64_t launches_before;
    origin first;
    bool needed; /* data or messages came before the next launch */
} pause_of_thread;

typedef struct thread {
    row_key key;
    int64_t start, end; /* of its latest call */
    activity doing;
    idle_account idle;
    pause_of_thread pauses[2]; /* the latest, and the one before */
    uint64_t launches;
    bool uses_mpi;
} thread;

/* A call that queued work. */
typedef struct submission {
    row_key key;
    int64_t start, end;
    origin from;
    uint32_t lane;
    uint8_t type, flags;
    bool answered;
    uint64_t device_address, fingerprint;
    idle_account idle; /* up to its start */
} submission;

typedef enum work_class {
    WORK_KERNEL,
    WORK_COMMUNICATION,
    WORK_COPY,
    WORK_READ_BACK, /* a few values, straight after a kernel */
    WORK_REPLAYED,
    WORK_FOREIGN /* queued outside the window */
} work_class;

/* A kernel, copy or fill on its way through the sweep. */
typedef struct work {
    int64_t start, end;
    work_class class;
    repetition repeated;
    uint8_t device, type, flags;
    uint32_t stream;
    origin from;        /* a kernel's own name, or a copy's call */
    bool host_was_late; /* its call had not returned when the GPU fell idle */
    double bytes, fill;
    double critical; /* its share of the time that it ran in */
    double unfilled; /* of that, the part in which the GPU had room */
    double stalled;  /* time lost to page faults, which is not in `critical` */
    double idle;     /* time with no work that it is to blame for */
    double hidden;   /* of a copy: how much would have run beside kernels, but for `wait` */
    origin wait;
} work;

typedef struct transfer_row {
    row_key key; /* name (the process), detail (the address on the device) */
    uint64_t bytes, fingerprint;
    uint8_t direction;
} transfer_row;

typedef struct shape_row {
    row_key key; /* device, name, detail (a hash of the shape) */
    shape launch;
    int64_t count, replayed;
    double time, squares; /* of those not replayed */
} shape_row;

typedef struct reading {
    row_key key; /* name (the correlation), detail (the process) */
    row_key of_shape;
    bool has_counts, in_place;
    kernel_counts counts;
} reading;

typedef struct replay_row {
    row_key key; /* name (the thread), detail (the start) */
    int64_t end;
} replay_row;

typedef struct gpu {
    trace_device facts;
    bool present;
    double pinned_rate[2]; /* bytes a nanosecond, by copy_type; 0 if unknown */
} gpu;

typedef struct meter_series {
    series joules, covered;
} meter_series;

/* What the ranks share. */
typedef struct common {
    const watch_request *request;
    name_table *names;
    profile_limits *limits;
    int64_t start;
    size_t total_room, moment_room, shape_room;
} common;

enum { MAX_RUNNING = 256, METERS = MAX_TRACED_DEVICES + 1 };

typedef struct book {
    common *all;
    int32_t rank, ranks;
    int64_t start, end;
    bool ended_badly;
    gpu gpus[MAX_TRACED_DEVICES];

    reorder queue;
    accounts totals;
    accounts moments; /* by piece */
    table shapes, readings;
    table replays; /* noted as they come, so ahead of the sweep */
    int64_t replays_until;
    series mpi;
    meter_series *meters[METERS]; /* the CPUs' is the last */
    double mpi_edges[PHASES];     /* time in MPI_Init and MPI_Finalize */

    table threads, submissions[2], transfers, seen;
    uint32_t last_lane;     /* the thread that last queued work */
    uint32_t kernel_stream; /* of the last kernel */

    bool begun, worked, after_kernel;
    int64_t now, faults_until, sampled_until;
    work running[MAX_RUNNING], last_copy;
    size_t running_count;
    piece_list pieces;
    uint64_t events_swept, rows_refiled;
    piece_span in_mpi; /* from MPI_Init to MPI_Finalize; each is 0 until that call */
    bool in_time, ever_in_range;
    int64_t range_depth, recorded_until;

    struct {
        uint64_t number;
        int64_t start, longest; /* the longest since anything new */
        int64_t paging_until;
        double paging;
        bool host_faulted;
        accounts samples;
    } gap;
    struct {
        int64_t start;
        accounts claims; /* which are void if the host turns out to have been slower still */
    } burst;

    struct {
        int64_t launches, graph_launches; /* calls, less those whose work has been seen */
        int64_t mpi_calls, mpi_spans;
        uint64_t late_events, shapes;
        double late_time; /* of work that the sweep did not see */
    } missing;
} book;

static inline bool book_is_recording(const book *b) {
    return b->in_time && (!b->all->request->range || b->range_depth > 0);
}

static inline bool book_has_window(const book *b) {
    const watch_request *asked = b->all->request;
    return asked->range || asked->delay > 0 || asked->duration > 0;
}

/* The user has then said where the steady state starts. */
static inline bool book_is_all_steady(const book *b) {
    return b->all->request->range || b->all->request->delay > 0;
}

static inline account *book_moment(book *b, row_key key) {
    key.piece = b->pieces.last;
    return account_of(&b->moments, key);
}

/* Its site is the call that most often ends such time, and its range is where the samples fell. */
static inline row_key idle_in_host(uint8_t in_piece) {
    return (row_key){OF_CLOCK, CLOCK_IDLE_IN_HOST, .piece = in_piece};
}

static inline void book_clock(book *b, clock_type type, uint8_t device, double time) {
    if (time > 0)
        book_moment(b, (row_key){OF_CLOCK, (uint8_t)type, .device = device})->time += time;
}

bool is_communication(const name_table *names, uint32_t kernel);

/* totals.c. `call` may be NULL. */
void total_work(book *b, const held_event *held, const submission *call);
void total_replay(book *b, const trace_event *call);
void total_host_event(book *b, const held_event *held);

/* calls.c */
void calls_note(book *b, const held_event *held);
void calls_note_mpi(book *b, const trace_event *span);
submission *calls_find(book *b, uint32_t process, uint32_t correlation);
thread *calls_thread(book *b, uint32_t lane);
idle_account calls_idle_until(const book *b, const thread *caller, int64_t time);
pause_of_thread *calls_pause_before(const book *b, thread *caller, int64_t time);
repetition calls_repetition(book *b, const held_event *held, const submission *call);

/* sweep.c */
void sweep_event(book *b, const held_event *held);
void sweep_finish(book *b);

/* gaps.c. A gap ends with `next`, which `call` queued; either may be NULL. */
void gap_note_sample(book *b, const trace_event *sample);
void gap_note_paging(book *b, const trace_event *paging);
void gap_close(book *b, work *next, const submission *call);

/* claims.c */
void claim_work(book *b, const work *done);
void claim_last_copy(book *b);
void claim_time(book *b, loss_cause cause, origin from, double saved);
void claim_burst(book *b, bool stands);

#endif
