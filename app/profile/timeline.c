/* Takes a timeline's events in. While the job runs this only copies them, and formats nothing. */
#include "profile/timeline.h"

#include "profile/timeline_file.h"
#include "support/output_file.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SHARE = 2 << 20, CORRELATION_BITS = 20, MEMORY_TYPES = MEMORY_MANAGED + 1 };
enum { SPARE_PROCESSES = 4096 };

typedef struct memory_level {
    uint64_t bytes;
    int64_t since; /* 0 before the first allocation */
} memory_level;

/* What is needed of a process that uses a GPU, until it ends. */
typedef struct running {
    uint32_t number;
    struct running *next;
    memory_level levels[MEMORY_TYPES][MAX_TRACED_DEVICES];
    uint8_t queued[]; /* with --range, by a correlation's low bits: its high bits, plus one */
} running;

struct timeline {
    timeline_content content;
    output_file file;
    const watch_request *request;
    int64_t start, first, last;
    int32_t job_ranks, ranks_here;
    running *running;
    size_t process_room;
};

outcome timeline_create(const char *path, const watch_request *request, const name_table *names,
                        timeline **made) {
    timeline *line = calloc(1, sizeof *line);
    if (!line)
        return OUT_OF_MEMORY();
    line->request = request;
    line->content.names = names;
    line->content.quoted = pool_alloc(&line->content.memory, (MAX_NAMES + 2) * sizeof(char *));
    const outcome result = excerpt_create(&line->content.kept, TIMELINE_BYTES / 16 * 15)
                               ? output_open(path, &line->file)
                               : OUT_OF_MEMORY();
    if (result == OUTCOME_OK)
        *made = line;
    else
        timeline_destroy(line);
    return result;
}

static void forget(running **place) {
    running *own = *place;
    *place = own->next;
    free(own);
}

void timeline_destroy(timeline *line) {
    if (!line)
        return;
    while (line->running)
        forget(&line->running);
    free(line->content.processes.items);
    output_discard(&line->file);
    excerpt_destroy(&line->content.kept);
    pool_destroy(&line->content.memory);
    free(line);
}

static int64_t after(int64_t start, double seconds) {
    return seconds < 1e9 ? start + (int64_t)(1e9 * seconds) : INT64_MAX;
}

void timeline_begin(void *state, int64_t start) {
    timeline *line = state;
    const watch_request *request = line->request;
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    line->content.origin = wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec - (trace_now() - start);
    line->start = start;
    line->first = after(start, request->delay);
    line->last =
        request->duration > 0 ? after(start, request->delay + request->duration) : INT64_MAX;
}

/* Where it is in the list, or would be. */
static running **place_of(timeline *line, const watched_process *process) {
    running **place = &line->running;
    while (*place && (*place)->number != process->number)
        place = &(*place)->next;
    return place;
}

/* NULL when out of memory. */
static running *running_of(timeline *line, const watched_process *process) {
    running **own = place_of(line, process);
    const size_t marks = line->request->range ? 1U << CORRELATION_BITS : 0;
    if (!*own && (*own = calloc(1, sizeof **own + marks)))
        (*own)->number = process->number;
    return *own;
}

static uint32_t length_of(timeline *line, uint32_t name) {
    return name ? (uint32_t)strlen(timeline_quoted(&line->content, name)) : 0;
}

static void offer(timeline *line, const watched_process *process, const trace_event *event) {
    if (event->end < line->first || event->start > line->last || event->end < event->start)
        return;
    kept_event kept = {*event, process->number,
                       LEAST_EVENT_COST + length_of(line, event->name) +
                           length_of(line, event->site) + length_of(line, event->range)};
    kept.event.start = event->start > line->start ? event->start - line->start : 0;
    kept.event.end -= line->start;
    excerpt_offer(&line->content.kept, &kept);
}

/* A level is offered once it is known how long it lasted, so that lasting ones are kept. */
static void close_level(timeline *line, const watched_process *process, size_t type, size_t device,
                        int64_t now) {
    memory_level *level = &(*place_of(line, process))->levels[type][device];
    now = now > level->since ? now : level->since;
    if (level->since)
        offer(line, process,
              &(trace_event){.kind = EVENT_ALLOCATE,
                             .type = (uint8_t)type,
                             .device = (uint8_t)device,
                             .start = level->since,
                             .end = now,
                             .memory.bytes = level->bytes});
    level->since = now;
}

static void change_level(timeline *line, const watched_process *process, const trace_event *event) {
    running *own = running_of(line, process);
    const size_t device = event->type == MEMORY_DEVICE ? event->device : 0;
    if (!own || event->type >= MEMORY_TYPES || device >= MAX_TRACED_DEVICES)
        return;
    close_level(line, process, event->type, device, event->start);
    uint64_t *bytes = &own->levels[event->type][device].bytes;
    if (event->kind == EVENT_ALLOCATE)
        *bytes += event->memory.bytes;
    else
        *bytes -= event->memory.bytes < *bytes ? event->memory.bytes : *bytes;
}

/* Calls come only from within --range. A GPU's work is within it if its call was. */
static bool is_in_range(timeline *line, const watched_process *process, const trace_event *event) {
    running *own = line->request->range ? running_of(line, process) : NULL;
    if (!own)
        return true;
    uint8_t *queued = &own->queued[event->correlation % (1U << CORRELATION_BITS)];
    const uint8_t mark = (uint8_t)((event->correlation >> CORRELATION_BITS) % UINT8_MAX + 1);
    if (event->kind == EVENT_CALL)
        *queued = mark;
    return *queued == mark;
}

void timeline_event(void *state, const watched_process *process, const trace_event *event) {
    timeline *line = state;
    switch (event->kind) {
    case EVENT_CALL:
    case EVENT_KERNEL:
    case EVENT_COPY:
    case EVENT_FILL:
        if (is_in_range(line, process, event))
            offer(line, process, event);
        break;
    case EVENT_SPAN:
    case EVENT_SAMPLE:
    case EVENT_PAGING:
    case EVENT_ENERGY:
        offer(line, process, event);
        break;
    case EVENT_ALLOCATE:
    case EVENT_FREE:
        change_level(line, process, event);
        break;
    default:
        break;
    }
}

/* There is never room for more than about twice as many processes as kept events. */
static void note_process(timeline *line, const watched_process *process) {
    timeline_content *content = &line->content;
    if (content->processes.count == line->process_room) {
        timeline_prune_processes(content);
        const size_t room = 2 * content->processes.count + SPARE_PROCESSES;
        timeline_process *moved = realloc(content->processes.items, room * sizeof *moved);
        if (!moved)
            return;
        content->processes.items = moved;
        line->process_room = room;
    }
    content->processes.items[content->processes.count++] =
        (timeline_process){process->number, process->pid, process->rank, process->program, false};
}

static void note_rank(timeline *line, const watched_process *process) {
    static const char ranks = 0;
    pool *memory = &line->content.memory;
    void **seen = POOL_SLOT(memory, &ranks, pool_intern(memory, &process->rank, sizeof(int32_t)));
    line->ranks_here += !*seen && process->rank >= 0;
    *seen = line;
    line->job_ranks = process->ranks > line->job_ranks ? process->ranks : line->job_ranks;
}

void timeline_process_ended(void *state, const watched_process *process) {
    timeline *line = state;
    running **own = place_of(line, process);
    for (size_t i = 0; *own && i < (size_t)MEMORY_TYPES * MAX_TRACED_DEVICES; i++)
        close_level(line, process, i % MEMORY_TYPES, i / MEMORY_TYPES, process->end);
    if (*own)
        forget(own);
    note_rank(line, process);
    note_process(line, process);
}

/* Other launchers have the job's other ranks, and the joined file has the same size. */
static uint64_t share_of_file(const timeline *line) {
    const uint64_t here = (uint64_t)line->ranks_here;
    const uint64_t whole = line->content.kept.budget;
    const uint64_t share = line->job_ranks > 0 ? whole * here / (uint64_t)line->job_ranks : whole;
    return share > LEAST_SHARE ? share : LEAST_SHARE;
}

outcome timeline_finish(timeline *line, uint64_t *dropped) {
    excerpt_thin(&line->content.kept, share_of_file(line));
    timeline_write(&line->content, line->file.stream);
    *dropped = line->content.kept.dropped;
    return output_commit(&line->file);
}
