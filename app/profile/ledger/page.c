#include "profile/ledger/page.h"

#include "measure/job.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>

const char *const phase_names[PHASES] = {"startup", "steady", "finish"};

static json_t *line_of(const page *p, uint8_t device, const record *entry, const char *reason) {
    const phrase name = device == ON_HOST ? (phrase){"cpu"} : text_format("cuda:%d", device);
    const bool closes = strcmp(entry->name, "run.duration") == 0;
    const record_origin who = {job_get()->host, p->b->rank < 0 ? job_get()->rank : p->b->rank,
                               closes ? "host" : name.text};
    return record_to_json(entry, &who, reason ? "skipped" : "ok", reason);
}

static void write_line(page *p, json_t *line) {
    if (p->result == OUTCOME_OK)
        p->result = sink_write(p->lines, line);
    else
        json_decref(line);
}

void page_put(page *p, uint8_t device, const record *entry, const field *details) {
    json_t *line = line_of(p, device, entry, NULL), *facts = json_object();
    for (const field *f = details; f && f->name; f++) {
        json_put_text(facts, f->name, f->text);
        json_put_number(facts, f->name, f->number);
    }
    json_put_filled(line, "details", facts);
    write_line(p, line);
}

void page_skip(page *p, uint8_t device, const record *entry, const char *reason) {
    write_line(p, line_of(p, device, entry, reason));
}

const char *page_text(const page *p, uint32_t name) {
    return names_text(p->b->all->names, name);
}

const char *page_name(const page *p, uint32_t name) {
    return page_text(p, name) ? page_text(p, name) : "(rest)";
}

const char *page_range(page *p, uint32_t range) {
    const char *path = page_text(p, range);
    while (path && (range = names_parent(p->b->all->names, range))) {
        if (strlen(path) > LONGEST_NAME)
            return pool_format(&p->memory, "(%u)/%s", range, path);
        path = pool_format(&p->memory, "%s/%s", page_name(p, range), path);
    }
    return path;
}

const trace_device *page_gpu(const page *p, uint8_t device) {
    return device == ON_HOST ? NULL : &p->b->gpus[device].facts;
}

double page_clock(const page *p, phase when, clock_type type, uint8_t device) {
    return account_find(&p->b->moments,
                        (row_key){OF_CLOCK, (uint8_t)type, device, .piece = (uint8_t)when})
        ->time;
}

bool page_has_gpu(const page *p) {
    bool found = p->b->worked;
    for (size_t i = 0; i < MAX_TRACED_DEVICES; i++)
        found |= p->b->gpus[i].present;
    return found;
}

static piece_span steady_span(const book *b) {
    if (b->worked && !book_is_all_steady(b))
        return pieces_steady(&b->pieces);
    return (piece_span){b->in_mpi.first, b->in_mpi.last ? b->in_mpi.last : b->pieces.last};
}

static void settle_phases(page *p) {
    book *b = p->b;
    const piece_span steady = steady_span(b);
    uint8_t phase_of[MAX_PIECES] = {0};
    for (size_t i = 0; i <= b->pieces.last; i++) {
        phase_of[i] = i < steady.first ? STARTUP : i <= steady.last ? STEADY : FINISH;
        p->wall[phase_of[i]] += b->pieces.items[i].wall;
    }
    const int64_t end = book_is_recording(b) ? b->end : b->recorded_until;
    p->starts[STARTUP] = b->pieces.items[0].start;
    p->starts[STEADY] = b->pieces.items[steady.first].start;
    p->starts[FINISH] = steady.last < b->pieces.last ? b->pieces.items[steady.last + 1].start : end;
    p->starts[PHASES] = end;
    accounts_refile(&b->moments, phase_of);
}

/* A wait that an unseen MPI call may have followed cannot be called needless. */
static void settle_waits(book *b) {
    for (size_t i = 0; i < b->moments.rows.count && b->missing.mpi_spans >= b->missing.mpi_calls;
         i++) {
        account row = ((const account *)b->moments.rows.rows)[i];
        if ((row.key.kind & ~IN_RANGE) != OF_LOSS || row.key.type != LOSS_WAITS_NEAR_MPI)
            continue;
        row.key.type = LOSS_WAITS;
        account_add(&b->moments, row.key, &row);
    }
}

/* Tallies cover whole polls, so those at the edge of a GPU's steady state are prorated. */
static double time_in_mpi(const page *p, phase when) {
    const book *b = p->b;
    if (book_is_all_steady(b) || (!b->worked && b->in_mpi.first == 0))
        return when == STEADY ? b->mpi_edges[STARTUP] + b->mpi_edges[STEADY] + b->mpi_edges[FINISH]
                              : 0;
    if (!b->worked)
        return b->mpi_edges[when];
    const int64_t start = when == STARTUP ? 0 : p->starts[when] - b->all->start;
    const int64_t end = when == FINISH ? INT64_MAX : p->starts[when + 1] - b->all->start;
    return series_sum(&b->mpi, start, end) + (when == STEADY ? 0 : b->mpi_edges[when]);
}

static void write_busy(page *p, phase when, uint8_t device) {
    const double kernels = seconds_of(page_clock(p, when, CLOCK_KERNELS, device)),
                 communication = seconds_of(page_clock(p, when, CLOCK_COMMUNICATION, device)),
                 copies = seconds_of(page_clock(p, when, CLOCK_COPIES, device));
    page_put(p, device,
             &(record){"profile.busy",
                       "s",
                       {TEXT("phase", phase_names[when])},
                       .value = kernels + communication + copies},
             DETAILS(NUMBER("kernels", kernels), NUMBER("communication", communication),
                     NUMBER("copies", copies)));
}

static void write_phase(page *p, phase when) {
    const double mpi = time_in_mpi(p, when);
    page_put(p, ON_HOST,
             &(record){"profile.time",
                       "s",
                       {TEXT("phase", phase_names[when])},
                       .value = seconds_of(p->wall[when])},
             DETAILS(NUMBER("start", seconds_of((double)(p->starts[when] - p->b->all->start))),
                     NUMBER("gpu_busy", seconds_of(page_clock(p, when, CLOCK_ANY_GPU, 0))),
                     NUMBER("mpi", seconds_of(mpi)),
                     NUMBER("idle_in_mpi",
                            seconds_of(p->b->worked ? fmin(idle_in_mpi(p, when), mpi) : mpi)),
                     NUMBER("late_peers", seconds_of(time_for_late_peers(p, when))),
                     NUMBER("held_back", seconds_of(page_clock(p, when, CLOCK_HELD_BACK, 0))),
                     NUMBER("waiting", seconds_of(page_clock(p, when, CLOCK_WAITING, 0))),
                     NUMBER("cpu", seconds_of(page_clock(p, when, CLOCK_CPU, 0))),
                     NUMBER("profiler", seconds_of(page_clock(p, when, CLOCK_PROFILER, 0)))));
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        if (p->b->gpus[device].present)
            write_busy(p, when, device);
}

static void write_copies(page *p) {
    static const char *const memories[] = {"pinned", "pageable"};
    EACH_ACCOUNT(row, &p->b->totals, OF_COPY) {
        const uint8_t type = row->key.type;
        const bool has_host_side = type <= COPY_TO_HOST || type == COPY_ON_HOST || row->key.name;
        page_put(p, row->key.device,
                 &(record){"profile.copy",
                           "s",
                           {TEXT("direction", direction_name(type)),
                            TEXT("memory", has_host_side ? memories[row->key.name] : "device")},
                           .value = seconds_of(row->time)},
                 DETAILS(NUMBER("count", row->count), NUMBER("bytes", row->bytes),
                         NUMBER("in_graphs", row->marked),
                         TEXT("site", page_text(p, row->site.name)),
                         TEXT("range", page_range(p, row->range.name))));
    }
}

const char *direction_name(unsigned type) {
    static const char *const names[] = {"to_device", "to_host", "on_device",
                                        "peer",      "on_host", "fill"};
    return type < COUNT_OF(names) ? names[type] : "(rest)";
}

static void write_memory(page *p) {
    static const char *const pagings[] = {"to_device", "to_host", "device_faults", "host_faults"};
    static const char *const memories[] = {"device", "pinned", "managed", "host"};
    EACH_ACCOUNT(row, &p->b->totals, OF_PAGING) {
        page_put(p, row->key.device,
                 &(record){"profile.paging",
                           "s",
                           {TEXT("kind", pagings[row->key.type % 4])},
                           .value = seconds_of(row->time)},
                 DETAILS(NUMBER("count", row->count), NUMBER("bytes", row->bytes),
                         NUMBER("faults", row->operations)));
    }
    EACH_ACCOUNT(row, &p->b->totals, OF_MEMORY) {
        if (row->operations > 0)
            page_put(p, row->key.device,
                     &(record){"profile.memory",
                               "B",
                               {TEXT("kind", memories[row->key.type % 4])},
                               .value = row->operations},
                     DETAILS(NUMBER("allocations", row->key.type == MEMORY_HOST ? 0 : row->count)));
    }
}

static void put_dropped(page *p, const char *what, double count) {
    if (count > 0)
        page_put(p, ON_HOST,
                 &(record){"profile.dropped", "1", {TEXT("what", what)}, .value = count}, NULL);
}

static void write_dropped(page *p) {
    const book *b = p->b;
    const bool is_first = b == p->shelf->books[0];
    put_dropped(p, "launches with no record from the GPU",
                fmax((double)b->missing.launches, 0) + (double)b->missing.graph_launches);
    put_dropped(p, "events that count in the totals alone", (double)b->missing.late_events);
    put_dropped(p, "entries summed under (rest)", (double)(b->totals.unnamed + b->moments.unnamed));
    put_dropped(p, "launch shapes", (double)b->missing.shapes);
    put_dropped(p, "names summed under (others)", is_first ? (double)b->all->names->refused : 0);
    put_dropped(p, "events with no room", is_first ? (double)p->shelf->lost_events : 0);
    EACH_ACCOUNT(row, &b->totals, OF_NOTICE) {
        const double launcher =
            is_first && p->shelf->launcher
                ? account_find(&p->shelf->launcher->totals, row->key)->operations
                : 0;
        if (row->key.type == NOTICE_DROPPED)
            put_dropped(p, page_name(p, row->key.name), row->operations + launcher);
    }
}

static void write_closing(page *p) {
    const int status = p->shelf->result->wait_status;
    const record closing = {"run.duration", "s",
                            .value = seconds_of((double)(p->b->end - p->b->start))};
    if (WIFSIGNALED(status))
        page_skip(p, ON_HOST, &closing,
                  text_format("the program was ended by signal %d (%s)", WTERMSIG(status),
                              strsignal(WTERMSIG(status)))
                      .text);
    else
        page_put(p, ON_HOST, &closing, NULL);
}

static void write_page(page *p, const machine *node) {
    settle_phases(p);
    settle_waits(p->b);
    accounts_close(&p->b->totals);
    accounts_close(&p->b->moments);
    gather_kernels(p);
    gather_ranges(p);
    gather_idle(p);
    write_line(p, page_context(p, node));
    for (phase when = STARTUP; when < PHASES; when++)
        if (when == STEADY || p->wall[when] > 0)
            write_phase(p, when);
    write_kernels(p);
    write_copies(p);
    write_memory(p);
    write_host(p);
    write_energy(p);
    write_roofs(p);
    write_losses(p);
    write_dropped(p);
    write_closing(p);
}

outcome shelf_write(const shelf *all, sink *lines) {
    machine node = {0};
    outcome result = machine_load(&node);
    for (size_t i = 0; i < all->count && result == OUTCOME_OK; i++) {
        page p = {all, all->books[i], lines, .kernels = TABLE_OF(kernel_facts, SIZE_MAX, NULL),
                  .tree.rows = TABLE_OF(account, SIZE_MAX, NULL)};
        write_page(&p, &node);
        result = p.result;
        table_destroy(&p.kernels);
        table_destroy(&p.tree.rows);
        pool_destroy(&p.memory);
    }
    machine_release(&node);
    return result;
}
