/* The exact counts and sums. Events that come too late for the sweep still reach these. */
#include "profile/ledger/book.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_communication(const name_table *names, uint32_t kernel) {
    const char *text = names_text(names, kernel);
    return text && (strncmp(text, "nccl", 4) == 0 || strncmp(text, "void nccl", 9) == 0);
}

static double length_of(const trace_event *event) {
    return (double)(event->end - event->start);
}

static reading *reading_of(book *b, const held_event *held) {
    return table_row(&b->readings,
                     (row_key){.name = held->event.correlation, .detail = held->process});
}

static void total_shape(book *b, const held_event *held, bool replayed) {
    const trace_event *kernel = &held->event;
    const shape launch = shape_of(kernel);
    const uint64_t hash =
        ((launch.blocks * 0x9e3779b97f4a7c15U + launch.threads) * 0xbf58476d1ce4e5b9U) ^
        launch.shared_bytes;
    const row_key key = {.device = kernel->device, .name = kernel->name, .detail = hash};
    reading *read = replayed ? reading_of(b, held) : NULL;
    if (read)
        read->of_shape = key;
    shape_row *row = table_row(&b->shapes, key);
    b->missing.shapes += !row;
    if (!row)
        return;
    row->launch = launch;
    row->count++;
    row->replayed += replayed;
    const double time = replayed ? 0 : length_of(kernel);
    row->time += time;
    row->squares += time * time;
}

static void total_kernel(book *b, const held_event *held, const submission *call, bool replayed) {
    const trace_event *kernel = &held->event;
    const row_key key = {OF_KERNEL, .device = kernel->device, .name = kernel->name};
    account *sums = account_of(&b->totals, key);
    const bool in_graph = kernel->flags & FLAG_IN_GRAPH;
    sums->count++;
    sums->marked += in_graph;
    sums->time += replayed ? 0 : length_of(kernel);
    if (call && !replayed && !in_graph) {
        sums->part_count++;
        sums->part_time += (double)(kernel->start - call->start);
    }
    b->missing.launches -= !in_graph;
    if (call)
        account_place(&b->totals, key, call->from.site, call->from.range, length_of(kernel));
    total_shape(b, held, replayed);
}

static void total_copy(book *b, const trace_event *copy, const submission *call) {
    const row_key key = {OF_COPY, copy->kind == EVENT_FILL ? FILL : copy->type, copy->device,
                         .name = (copy->flags & FLAG_PAGEABLE) != 0};
    account *sums = account_of(&b->totals, key);
    sums->count++;
    sums->marked += (copy->flags & FLAG_IN_GRAPH) != 0;
    sums->time += length_of(copy);
    sums->bytes += (double)copy->memory.bytes;
    if (call)
        account_place(&b->totals, key, call->from.site, call->from.range, length_of(copy));
}

void total_work(book *b, const held_event *held, const submission *call) {
    const bool replayed = call && call->flags & FLAG_REPLAYED;
    if (held->event.kind == EVENT_KERNEL)
        total_kernel(b, held, call, replayed);
    else
        total_copy(b, &held->event, call);
    if (!call || !call->from.range)
        return;
    account *within = account_of(&b->totals, (row_key){OF_LAUNCHED, .name = call->from.range});
    within->count += held->event.kind == EVENT_KERNEL;
    within->time += replayed ? 0 : length_of(&held->event);
}

static void total_call(book *b, const trace_event *call) {
    const row_key key = {OF_CALL, call->type, .name = call->name};
    const double time = call->flags & FLAG_REPLAYED ? 0 : length_of(call);
    account *sums = account_of(&b->totals, key);
    sums->count++;
    sums->time += time;
    account_place(&b->totals, key, call->site, call->range, time);
    b->missing.launches += call->type == CALL_LAUNCH;
    b->missing.graph_launches += call->type == CALL_GRAPH_LAUNCH;
}

static account *add_tally(book *b, row_key key, const trace_event *tally) {
    account *sums = account_of(&b->totals, key);
    sums->count += (int64_t)tally->tally.count;
    sums->time += (double)tally->tally.nanoseconds;
    sums->bytes += tally->tally.bytes;
    sums->operations += tally->tally.operations;
    return sums;
}

static void total_mpi(book *b, const trace_event *tally) {
    const double time = (double)tally->tally.nanoseconds, messages = tally->tally.operations;
    const char *name = names_text(b->all->names, tally->name);
    add_tally(b, (row_key){OF_MPI, .name = tally->name}, tally)->marked |=
        (tally->flags & FLAG_COLLECTIVE) != 0;
    if (messages > 0) {
        const double size = tally->tally.bytes / messages;
        const int size_class = size >= 1 ? 1 + ilogb(fmin(size, 0x1p62)) : 0;
        add_tally(b, (row_key){OF_MESSAGE, .type = (uint8_t)size_class}, tally);
    }
    b->missing.mpi_calls += (int64_t)tally->tally.count;
    if (name && strncmp(name, "MPI_Init", 8) == 0)
        b->mpi_edges[STARTUP] += time;
    else if (name && strcmp(name, "MPI_Finalize") == 0)
        b->mpi_edges[FINISH] += time;
    else {
        b->mpi_edges[STEADY] += time;
        series_add(&b->mpi, tally->start - b->all->start, tally->end - b->all->start, time);
    }
}

void total_replay(book *b, const trace_event *call) {
    replay_row *row =
        table_row(&b->replays, (row_key){.name = call->lane, .detail = (uint64_t)call->start});
    if (row)
        row->end = call->end;
    b->replays_until = call->end > b->replays_until ? call->end : b->replays_until;
    account_of(&b->totals, (row_key){OF_REPLAYS, .name = call->range})->time += length_of(call);
}

/* One thread's reading of counters holds up the others, such as one that waits for its work. */
static int64_t time_held_up(const book *b, const trace_event *tally) {
    int64_t time = 0;
    if (tally->start >= b->replays_until || tally->type == SPAN_STREAM_REGION)
        return 0;
    EACH_ROW(const replay_row, row, &b->replays) {
        const int64_t start =
            (int64_t)row->key.detail > tally->start ? (int64_t)row->key.detail : tally->start;
        const int64_t end = row->end < tally->end ? row->end : tally->end;
        time += row->key.name != tally->lane && end > start ? end - start : 0;
    }
    return time < tally->tally.nanoseconds ? time : tally->tally.nanoseconds;
}

static void total_range(book *b, const trace_event *told) {
    trace_event own = *told;
    const trace_event *tally = &own;
    own.tally.nanoseconds -= time_held_up(b, told);
    const uint8_t device = tally->type == SPAN_STREAM_REGION ? tally->device : ON_HOST;
    add_tally(b, (row_key){OF_RANGE, tally->type, device, .name = tally->name}, tally);
    if (tally->tally.operations > 0 && tally->arithmetic < COUNT_KINDS)
        add_tally(b, (row_key){OF_DECLARED, (uint8_t)tally->arithmetic, .name = tally->name},
                  tally);
    if (tally->type == SPAN_REGION)
        add_tally(b, (row_key){OF_PASSES, .name = tally->name, .detail = tally->lane}, tally);
}

static void total_sample(book *b, const trace_event *sample) {
    const row_key key = {OF_FUNCTION, .name = sample->name};
    const double time = (double)sample->sample.nanoseconds;
    const uint32_t owner = sample->sample.owner;
    account *sums = account_of(&b->totals, key);
    sums->count++;
    sums->time += time;
    sums->marked = sample->sample.module;
    account_place(&b->totals, key, sample->site, sample->range, time);
    if (owner)
        account_of(&b->totals, (row_key){OF_FUNCTION, .name = owner})->part_time += time;
    if (owner && owner != sample->name)
        account_place(&b->totals, (row_key){OF_FUNCTION, .name = owner}, sample->site,
                      sample->range, time);
    if (sample->type != IN_PROGRAM)
        account_of(&b->totals, (row_key){OF_STATE, sample->type, .name = key.name})->time += time;
}

static void change_memory(book *b, row_key key, double bytes) {
    account_of(&b->totals, key)->bytes += bytes;
    account *level = account_of(&b->totals, (row_key){OF_MEMORY, key.type, .device = key.device});
    level->count += bytes > 0;
    level->bytes += bytes;
    level->operations = fmax(level->operations, level->bytes);
}

static void total_memory(book *b, const held_event *held) {
    const trace_event *event = &held->event;
    const row_key key = {OF_HOLDING, event->type,
                         event->type == MEMORY_DEVICE ? event->device : ON_HOST,
                         .detail = event->type == MEMORY_HOST ? 0 : held->process + 1};
    const double bytes = (double)event->memory.bytes;
    change_memory(
        b, key,
        event->kind == EVENT_ALLOCATE ? bytes : -fmin(bytes, account_find(&b->totals, key)->bytes));
}

static void release(book *b, uint32_t process, memory_type type, uint8_t device) {
    const row_key key = {OF_HOLDING, (uint8_t)type, device, .detail = process + 1};
    const double bytes = account_find(&b->totals, key)->bytes;
    if (bytes > 0)
        change_memory(b, key, -bytes);
}

static void release_all(book *b, uint32_t process) {
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        release(b, process, MEMORY_DEVICE, device);
    release(b, process, MEMORY_PINNED, ON_HOST);
    release(b, process, MEMORY_MANAGED, ON_HOST);
}

static void total_paging(book *b, const trace_event *paging) {
    account *sums =
        account_of(&b->totals, (row_key){OF_PAGING, paging->type, .device = paging->device});
    sums->count++;
    sums->time += length_of(paging);
    sums->bytes += (double)paging->paging.bytes;
    sums->operations += (double)paging->paging.faults;
}

static void total_count(book *b, const held_event *held) {
    reading *read = held->event.type < COUNT_KINDS ? reading_of(b, held) : NULL;
    if (!read)
        return;
    for (int kind = 0; kind < COUNT_KINDS && !read->has_counts; kind++)
        read->counts.of[kind] = NAN;
    read->has_counts = true;
    read->in_place = held->event.flags & FLAG_IN_PLACE;
    read->counts.of[held->event.type] = held->event.amount;
}

static void total_energy(book *b, const trace_event *used) {
    meter_series **meter = &b->meters[used->device == ON_HOST ? METERS - 1 : used->device];
    if (!*meter && !(*meter = calloc(1, sizeof **meter)))
        return;
    const int64_t start = used->start - b->all->start, end = used->end - b->all->start;
    series_add(&(*meter)->joules, start, end, used->amount);
    series_add(&(*meter)->covered, start, end, length_of(used));
}

void total_host_event(book *b, const held_event *held) {
    const trace_event *event = &held->event;
    switch (event->kind) {
    case EVENT_CALL:
        total_call(b, event);
        break;
    case EVENT_TALLY:
        (event->type == SPAN_MPI ? total_mpi : total_range)(b, event);
        break;
    case EVENT_SAMPLE:
        total_sample(b, event);
        break;
    case EVENT_ALLOCATE:
    case EVENT_FREE:
        total_memory(b, held);
        break;
    case EVENT_PROCESS_END:
        release_all(b, held->process);
        break;
    case EVENT_PAGING:
        total_paging(b, event);
        break;
    case EVENT_COUNT:
        total_count(b, held);
        break;
    case EVENT_ENERGY:
        total_energy(b, event);
        break;
    case EVENT_NOTICE:
        account_of(&b->totals, (row_key){OF_NOTICE, event->type, .name = event->name})
            ->operations += event->amount;
        break;
    default:
        break;
    }
}
