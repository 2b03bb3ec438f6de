/* Writes the records of finished books. docs/profile-results.md describes them. */
#ifndef APP_PROFILE_LEDGER_PAGE_H
#define APP_PROFILE_LEDGER_PAGE_H

#include "machine/machine.h"
#include "profile/ledger/book.h"
#include "results/sink.h"

/* A cause is told from this share of the steady state, and one of its subjects from the next. */
#define LEAST_CAUSE_SHARE 0.03
#define LEAST_SUBJECT_SHARE 0.01

typedef struct shelf {
    book *const *books; /* in the order of their ranks */
    size_t count;
    const book *launcher; /* of the processes that are left out, or NULL */
    uint64_t lost_events;
    const watch_result *result;
} shelf;

outcome shelf_write(const shelf *all, sink *lines);

/* Where some work stands under its roofs. */
typedef struct roof_fit {
    double least; /* seconds that it needs at the nearest roof; 0 if none is known */
    const char *bound_by, *operations_roof;
    double operations;
    limit nearest;
    double unknown_least; /* a cautious guess at the same for roofs that are not known */
} roof_fit;

/* What a kernel's shapes and readings add up to. Times are nanoseconds. */
typedef struct kernel_facts {
    row_key key; /* device, name */
    shape main_shape;
    double main_time;
    double replayed_time;         /* that its replayed launches would have taken */
    double readings;              /* launches that were counted */
    double covered, covered_time; /* launches in the shapes that were counted */
    kernel_counts counts;         /* their mean */
    bool scaled;                  /* some counts were scaled by time */
    bool in_place; /* of one shape: its readings found the caches as the program left them */
} kernel_facts;

/* How the time in which host code left the GPU idle divides, as factors on the samples. */
typedef struct idle_split {
    double own, others;
    double not_running, unknown; /* nanoseconds */
} idle_split;

/* One rank's records in the making. The pieces of its accounts are now phases. */
typedef struct page {
    const shelf *shelf;
    book *b;
    sink *lines;
    outcome result; /* the first failure, after which nothing is written */
    pool memory;
    int64_t starts[PHASES + 1];
    double wall[PHASES];
    table kernels;
    accounts tree; /* sums over ranges and those within them */
    idle_split idle[PHASES];
} page;

/* Details that are zero or have no text are left out. */
#define DETAILS(...) ((const field[]){__VA_ARGS__, {0}})
void page_put(page *p, uint8_t device, const record *entry, const field *details);
void page_skip(page *p, uint8_t device, const record *entry, const char *reason);

/* A name's text. Names that found no room, and those too small to list, are "(rest)". */
const char *page_name(const page *p, uint32_t name);

/* These give NULL for 0. */
const char *page_text(const page *p, uint32_t name);
const char *page_range(page *p, uint32_t range);

const trace_device *page_gpu(const page *p, uint8_t device); /* NULL for ON_HOST */
double page_clock(const page *p, phase when, clock_type type, uint8_t device);
bool page_has_gpu(const page *p);

extern const char *const phase_names[PHASES];
const char *direction_name(unsigned type); /* a copy_type, or FILL */

static inline double seconds_of(double nanoseconds) {
    return nanoseconds / 1e9;
}

/* context.c */
json_t *page_context(page *p, const machine *node);

/* kernels.c */
void gather_kernels(page *p);
const kernel_facts *facts_of_kernel(const page *p, row_key key);
void write_kernels(page *p);

/* host.c */
void gather_ranges(page *p);
void write_host(page *p);
const account *range_within(const page *p, account_kind kind, uint32_t range);
double range_wall_time(const page *p, const account *range);

/* roofs.c */
roof_fit fit_kernel(const page *p, const kernel_facts *kernel); /* of the mean launch */
roof_fit fit_range(const page *p, const account *range);        /* of all its passes */
void put_fit(record *entry, const roof_fit *fit, double share);
double dram_bytes(const kernel_counts *counts);
double ranks_on_node(const page *p);
void write_roofs(page *p);

/* energy.c */
void write_energy(page *p);

/* imbalance.c */
double time_for_late_peers(const page *p, phase when);

/* losses.c */
void gather_idle(page *p);
double idle_in_mpi(const page *p, phase when);
bool page_lacks_order(const page *p);
double reachable_share(const roof_fit *fit);
void write_losses(page *p);

/* evidence.c. A loss's `detail` is one of these, or for a region's roof its span_type. */
enum { KERNEL_ROOF = 0, NOT_RUNNING = 1, IN_PYTHON = 2 };
void write_loss(page *p, const account *loss, double of_cause);

#endif
