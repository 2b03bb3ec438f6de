#include "profile/ledger.h"

#include "profile/ledger/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BOOKS = 1024,
    LIVE_SLOTS = 4096,
    /* Events held back for ordering: for all ranks, and the most and least for one. */
    ALL_HELD = 1 << 20,
    MOST_HELD = 1 << 18,
    LEAST_HELD = 1 << 10,
    /* Rows, for all ranks together. */
    TOTAL_ROWS = 1 << 18,
    MOMENT_ROWS = 1 << 18,
    SHAPE_ROWS = 1 << 17,
    /* Rows, for each rank. */
    SUBMISSION_ROWS = 1 << 14,
    SCRATCH_ROWS = 1 << 12
};

/* A process's ordinals may differ from those of its rank's other processes. */
typedef struct live_process {
    book *of_rank;
    uint32_t number, device_count;
    uint8_t slots[MAX_TRACED_DEVICES];
} live_process;

struct ledger {
    common all;
    book *outside; /* processes with no rank */
    book *books[MAX_BOOKS];
    size_t book_count, most_held;
    uint64_t lost; /* events of further ranks, or that found no memory */
    live_process live[LIVE_SLOTS];
};

static void book_destroy(book *b) {
    if (!b)
        return;
    table *const tables[] = {&b->totals.rows, &b->moments.rows,   &b->gap.samples.rows,
                             &b->shapes,      &b->readings,       &b->replays,
                             &b->threads,     &b->submissions[0], &b->submissions[1],
                             &b->transfers,   &b->seen,           &b->burst.claims.rows};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_destroy(tables[i]);
    for (size_t i = 0; i < METERS; i++)
        free(b->meters[i]);
    reorder_destroy(&b->queue);
    free(b);
}

static book *book_create(common *all, int32_t rank) {
    book *b = calloc(1, sizeof *b);
    if (!b)
        return NULL;
    b->all = all;
    b->rank = rank;
    b->start = INT64_MAX;
    b->totals.rows = TABLE_OF(account, SIZE_MAX, &all->total_room);
    b->moments.rows = TABLE_OF(account, SIZE_MAX, &all->moment_room);
    b->gap.samples.rows = b->burst.claims.rows = TABLE_OF(account, SCRATCH_ROWS, NULL);
    b->shapes = TABLE_OF(shape_row, SIZE_MAX, &all->shape_room);
    b->readings = TABLE_OF(reading, SIZE_MAX, &all->shape_room);
    b->replays = TABLE_OF(replay_row, SCRATCH_ROWS, NULL);
    b->seen = TABLE_OF(row_key, MAX_NAMES, NULL);
    b->threads = TABLE_OF(thread, SCRATCH_ROWS, NULL);
    b->transfers = TABLE_OF(transfer_row, SCRATCH_ROWS, NULL);
    b->submissions[0] = b->submissions[1] = TABLE_OF(submission, SUBMISSION_ROWS, NULL);
    return b;
}

outcome ledger_create(const watch_request *request, name_table *names, profile_limits *limits,
                      ledger **made) {
    ledger *books = calloc(1, sizeof *books);
    if (!books)
        return OUT_OF_MEMORY();
    books->all = (common){request, names, limits, 0, TOTAL_ROWS, MOMENT_ROWS, SHAPE_ROWS};
    books->most_held = MOST_HELD;
    books->outside = book_create(&books->all, -1);
    if (!books->outside) {
        free(books);
        return OUT_OF_MEMORY();
    }
    *made = books;
    return OUTCOME_OK;
}

void ledger_destroy(ledger *books) {
    if (!books)
        return;
    for (size_t i = 0; i < books->book_count; i++)
        book_destroy(books->books[i]);
    book_destroy(books->outside);
    free(books);
}

static void make_room(const ledger *books, book *b) {
    while (b->queue.count >= books->most_held) {
        const held_event earliest = reorder_pop(&b->queue);
        sweep_event(b, &earliest);
    }
}

static void hold(ledger *books, book *b, const held_event *held) {
    make_room(books, b);
    books->lost += !reorder_push(&b->queue, held);
}

static void hold_mark(ledger *books, book *b, uint8_t kind, uint8_t type, int64_t time) {
    hold(books, b, &(held_event){.event = {kind, type, .start = time, .end = time}});
}

static void set_window(ledger *books, book *b) {
    const watch_request *asked = books->all.request;
    const int64_t opens = books->all.start + (int64_t)(1e9 * fmin(asked->delay, 1e9));
    b->in_time = asked->delay == 0;
    if (asked->delay > 0)
        hold_mark(books, b, EVENT_CLOCK_WINDOW, 1, opens);
    if (asked->duration > 0)
        hold_mark(books, b, EVENT_CLOCK_WINDOW, 0,
                  opens + (int64_t)ceil(1e9 * fmin(asked->duration, 1e9)));
}

void ledger_begin(void *state, int64_t start) {
    ledger *books = state;
    books->all.start = books->outside->start = start;
    set_window(books, books->outside);
}

static void share_queues(ledger *books) {
    if (books->most_held * books->book_count <= ALL_HELD || books->most_held == LEAST_HELD)
        return;
    books->most_held /= 2;
    for (size_t i = 0; i < books->book_count; i++) {
        make_room(books, books->books[i]);
        books->lost += reorder_shrink(&books->books[i]->queue, books->most_held);
    }
}

/* The books are kept in the order of their ranks. */
static book *book_of_rank(ledger *books, int32_t rank) {
    size_t at = 0;
    for (size_t step = MAX_BOOKS; step > 0; step /= 2)
        if (at + step <= books->book_count && books->books[at + step - 1]->rank < rank)
            at += step;
    if (at < books->book_count && books->books[at]->rank == rank)
        return books->books[at];
    book *b = books->book_count < MAX_BOOKS ? book_create(&books->all, rank) : NULL;
    if (!b)
        return NULL;
    for (size_t i = books->book_count++; i > at; i--)
        books->books[i] = books->books[i - 1];
    books->books[at] = b;
    set_window(books, b);
    share_queues(books);
    return b;
}

static uint8_t slot_for(book *b, const trace_device *device) {
    for (uint8_t slot = 0; slot < (uint8_t)MAX_TRACED_DEVICES; slot++)
        if (b->gpus[slot].present &&
            memcmp(b->gpus[slot].facts.uuid, device->uuid, sizeof device->uuid) == 0)
            return slot;
    uint8_t slot = (uint8_t)device->ordinal % MAX_TRACED_DEVICES;
    for (int tried = 0; tried < MAX_TRACED_DEVICES && b->gpus[slot].present; tried++)
        slot = (uint8_t)((slot + 1) % MAX_TRACED_DEVICES);
    profile_limits *limits = b->all->limits;
    b->gpus[slot] = (gpu){*device,
                          true,
                          {1e-9 * limits_find(limits, device, "transfer.to_device", "pinned").value,
                           1e-9 * limits_find(limits, device, "transfer.to_host", "pinned").value}};
    return slot;
}

/* A process that starts MPI by itself stays where its earlier events went. */
static bool has_moved(const ledger *books, const live_process *known,
                      const watched_process *process) {
    if (!known->of_rank || known->number != process->number)
        return true;
    return known->of_rank->rank != process->rank &&
           (known->of_rank != books->outside || process->ranks > 1);
}

/* NULL if there is no room for its rank. */
static live_process *find_process(ledger *books, const watched_process *process) {
    live_process *known = &books->live[process->number % LIVE_SLOTS];
    if (has_moved(books, known, process)) {
        book *b = process->rank < 0 ? books->outside : book_of_rank(books, process->rank);
        *known = (live_process){b, process->number, 0, {0}};
        if (!b)
            return NULL;
        for (uint8_t i = 0; i < (uint8_t)MAX_TRACED_DEVICES; i++)
            known->slots[i] = i;
        b->ranks = process->ranks > b->ranks ? process->ranks : b->ranks;
        b->start = process->start < b->start && !b->begun ? process->start : b->start;
    }
    for (; known->device_count < process->device_count; known->device_count++) {
        const trace_device *device = &process->devices[known->device_count];
        known->slots[(uint8_t)device->ordinal % MAX_TRACED_DEVICES] =
            slot_for(known->of_rank, device);
    }
    return known;
}

/* Ranges are summed by their tallies, and only MPI's spans say what a thread was doing. */
static void hold_span(ledger *books, book *b, const held_event *held) {
    const trace_event *span = &held->event;
    const char *name = span->type == SPAN_MPI ? names_text(books->all.names, span->name) : NULL;
    if (!name)
        return;
    b->missing.mpi_spans++;
    if (strncmp(name, "MPI_Init", 8) == 0)
        hold_mark(books, b, EVENT_MPI_EDGE, STARTUP, span->end);
    else if (strcmp(name, "MPI_Finalize") == 0)
        hold_mark(books, b, EVENT_MPI_EDGE, FINISH, span->start);
    else
        hold(books, b, held);
}

void ledger_event(void *state, const watched_process *process, const trace_event *event) {
    ledger *books = state;
    const live_process *known = find_process(books, process);
    const bool is_work = event->kind >= EVENT_KERNEL && event->kind <= EVENT_FILL;
    if (!known || event->kind >= EVENT_KIND_COUNT) {
        books->lost++;
        return;
    }
    held_event held = {*event, process->number, 0};
    held.event.end = event->end < event->start ? event->start : event->end;
    if (event->device != ON_HOST || is_work)
        held.event.device = known->slots[event->device % MAX_TRACED_DEVICES];
    if (event->kind == EVENT_CALL && event->flags & FLAG_REPLAYED)
        total_replay(known->of_rank, &held.event);
    if (event->kind == EVENT_NOTICE)
        total_host_event(known->of_rank, &held);
    else if (event->kind == EVENT_SPAN)
        hold_span(books, known->of_rank, &held);
    else
        hold(books, known->of_rank, &held);
}

/* Its peak of host memory stands for its whole life. */
void ledger_process_ended(void *state, const watched_process *process) {
    ledger *books = state;
    live_process *known = find_process(books, process);
    if (!known)
        return;
    book *b = known->of_rank;
    held_event held = {.process = process->number,
                       .event = {EVENT_ALLOCATE, MEMORY_HOST, .start = process->start + 1,
                                 .memory.bytes = process->peak_host_bytes}};
    hold(books, b, &held);
    held.event.kind = EVENT_FREE;
    held.event.start = process->end > process->start ? process->end : process->start + 1;
    hold(books, b, &held);
    held.event.kind = EVENT_PROCESS_END;
    hold(books, b, &held);
    b->end = process->end > b->end ? process->end : b->end;
    b->ended_badly |= !process->ended_cleanly;
    known->of_rank = NULL;
}

outcome ledger_write(ledger *books, const watch_result *result, sink *lines) {
    const bool has_ranks = books->book_count > 0;
    const shelf written = {has_ranks ? books->books : &books->outside,
                           has_ranks ? books->book_count : 1, has_ranks ? books->outside : NULL,
                           books->lost, result};
    books->outside->end = result->end;
    sweep_finish(books->outside);
    for (size_t i = 0; i < books->book_count; i++)
        sweep_finish(books->books[i]);
    return shelf_write(&written, lines);
}
