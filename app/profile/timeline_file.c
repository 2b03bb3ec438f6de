/* Writes kept events in the Trace Event format. Perfetto wants the slices of a track to nest, so
 * one that would cross another goes to a further track of the same name. */
#include "profile/timeline_file.h"

#include "profile/timeline.h"
#include "results/record.h"
#include "support/random.h"
#include "support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN = 200, MOST_LANES = 32, DEEPEST = 64, ROOM_FOR_AN_EVENT = 16 << 10 };

/* Perfetto takes a track that has its process's number for the main thread. */
enum { FIRST_TRACK = 1000000 };

/* In the order shown. */
typedef enum track_kind { THREAD, SAMPLES, STREAM, PAGING, COUNTER } track_kind;

typedef struct lane {
    uint32_t id;
    size_t depth;
    int64_t ends[DEEPEST];
} lane;

typedef struct writer {
    timeline_content *content;
    FILE *out;
    uint64_t written, events;
    uint32_t pid, tracks;
    size_t lane_count; /* of the track being written */
    lane lanes[MOST_LANES];
} writer;

static const char *quoted_text(pool *memory, const char *text) {
    size_t length = strnlen(text, LONGEST_SHOWN);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    json_t *string =
        json_from_text(text_format("%.*s%s", (int)length, text, text[length] ? "..." : "").text);
    char buffer[6 * sizeof(phrase)] = "\"?\"";
    const size_t bytes = json_dumpb(string, buffer, sizeof buffer - 1, JSON_ENCODE_ANY);
    json_decref(string);
    return pool_format(memory, "%.*s", bytes ? (int)bytes : 3, buffer);
}

const char *timeline_quoted(timeline_content *content, uint32_t name) {
    const char *text = names_text(content->names, name);
    if (!text)
        return "\"?\"";
    if (!content->quoted[name])
        content->quoted[name] = quoted_text(&content->memory, text);
    return content->quoted[name];
}

static track_kind track_of(const trace_event *event) {
    switch (event->kind) {
    case EVENT_CALL:
    case EVENT_SPAN:
        return THREAD;
    case EVENT_SAMPLE:
        return SAMPLES;
    case EVENT_PAGING:
        return PAGING;
    case EVENT_ALLOCATE:
    case EVENT_ENERGY:
        return COUNTER;
    default:
        return STREAM;
    }
}

static uint64_t track_key(const trace_event *event) {
    const track_kind kind = track_of(event);
    if (kind <= SAMPLES)
        return (uint64_t)event->lane << 1 | kind;
    return (uint64_t)kind << 48 | (uint64_t)event->device << 32 |
           (kind == STREAM ? event->lane : 0);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_track_and_time(const void *a, const void *b) {
    const kept_event *first = a, *second = b;
    const uint64_t one = track_key(&first->event), other = track_key(&second->event);
    if (first->process != second->process)
        return ORDER(first->process, second->process);
    if (one != other)
        return ORDER(one, other);
    if (first->event.start != second->event.start)
        return ORDER(first->event.start, second->event.start);
    return ORDER(second->event.end, first->event.end);
}

PRINTF_LIKE(2) static void put(writer *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int bytes = vfprintf(to->out, format, arguments);
    va_end(arguments);
    to->written += bytes > 0 ? (uint64_t)bytes : 0;
}

#define MICROSECONDS "%" PRId64 ".%03d"
#define IN_MICROSECONDS(nanoseconds) (nanoseconds) / 1000, (int)((nanoseconds) % 1000)

static void open_event(writer *to, char phase, int64_t time, uint32_t track, const char *name) {
    put(to,
        "%s\n" EVENT_OPENING "%" PRIu32 EVENT_TIME MICROSECONDS ",\"tid\":%" PRIu32
        ",\"ph\":\"%c\",\"name\":%s",
        to->events++ ? "," : "", to->pid, IN_MICROSECONDS(time), track, phase, name);
}

static void put_title(writer *to, uint32_t track, const char *kind, const char *title) {
    open_event(to, 'M', 0, track, kind);
    put(to, ",\"args\":{\"name\":%s}}", quoted_text(&to->content->memory, title));
}

static int by_number(const void *a, const void *b) {
    return ORDER(((const timeline_process *)a)->number, ((const timeline_process *)b)->number);
}

static timeline_process *find_process(const timeline_content *content, uint32_t number) {
    return content->processes.count
               ? bsearch(&(timeline_process){.number = number}, content->processes.items,
                         content->processes.count, sizeof(timeline_process), by_number)
               : NULL;
}

void timeline_prune_processes(timeline_content *content) {
    timeline_process *all = content->processes.items;
    const size_t before = content->processes.count;
    if (before == 0)
        return;
    qsort(all, before, sizeof *all, by_number);
    for (size_t i = 0; i < content->kept.count; i++) {
        timeline_process *owner = find_process(content, content->kept.items[i].process);
        if (owner)
            owner->shown = true;
    }
    content->processes.count = 0;
    for (size_t i = 0; i < before; i++) {
        const bool shown = all[i].shown;
        all[i].shown = false;
        if (shown)
            all[content->processes.count++] = all[i];
    }
}

static void open_process(writer *to, uint32_t number) {
    static const timeline_process unknown = {.rank = -1};
    const timeline_process *process = find_process(to->content, number);
    process = process ? process : &unknown;
    const char *program = names_text(to->content->names, process->program);
    const phrase rank = process->rank >= 0 ? text_format("rank %d: ", process->rank) : (phrase){""};
    to->pid++;
    put_title(
        to, 0, "\"process_name\"",
        text_format("%s%.100s (pid %d)", rank.text, program ? program : "?", process->pid).text);
}

static phrase device_title(const trace_event *event) {
    return event->device == ON_HOST ? (phrase){"CPU"} : text_format("cuda:%d", event->device);
}

static phrase track_title(const trace_event *event) {
    switch (track_of(event)) {
    case THREAD:
        return text_format("thread %" PRIu32, event->lane);
    case SAMPLES:
        return text_format("thread %" PRIu32 ", sampled", event->lane);
    case PAGING:
        return text_format("%s managed memory", device_title(event).text);
    default:
        return text_format("%s stream %" PRIu32, device_title(event).text, event->lane);
    }
}

/* Only a thread's slices lie within one another. */
static bool take_place(lane *own, const trace_event *event) {
    while (own->depth > 0 && own->ends[own->depth - 1] <= event->start)
        own->depth--;
    if (own->depth > 0 && (track_of(event) != THREAD || own->depth == DEEPEST ||
                           event->end > own->ends[own->depth - 1]))
        return false;
    own->ends[own->depth++] = event->end;
    return true;
}

/* NULL if all are taken. */
static const lane *find_lane(writer *to, const trace_event *event) {
    for (size_t i = 0; i < to->lane_count; i++)
        if (take_place(&to->lanes[i], event))
            return &to->lanes[i];
    if (to->lane_count == MOST_LANES)
        return NULL;
    lane *added = &to->lanes[to->lane_count++];
    *added = (lane){.id = FIRST_TRACK + to->tracks++, .depth = 1, .ends = {event->end}};
    const phrase number = to->lane_count > 1 ? text_format(" (%zu)", to->lane_count) : (phrase){""};
    put_title(to, added->id, "\"thread_name\"",
              text_format("%s%s", track_title(event).text, number.text).text);
    return added;
}

#define CHOOSE(texts, index) ((index) < COUNT_OF(texts) ? (texts)[index] : "\"?\"")

static const char *slice_name(writer *to, const trace_event *event) {
    static const char *const copies[] = {"\"copy to device\"", "\"copy to host\"",
                                         "\"copy on device\"", "\"copy to peer\"",
                                         "\"copy on host\""};
    static const char *const paging[] = {"\"pages to device\"", "\"pages to host\"",
                                         "\"faults on device\"", "\"faults on host\""};
    switch (event->kind) {
    case EVENT_COPY:
        return CHOOSE(copies, event->type);
    case EVENT_FILL:
        return "\"fill\"";
    case EVENT_PAGING:
        return CHOOSE(paging, event->type);
    default:
        return timeline_quoted(to->content, event->name);
    }
}

static const char *category_of(const trace_event *event) {
    static const char *const kinds[] = {
        [EVENT_CALL] = "\"call\"", [EVENT_SAMPLE] = "\"sample\"", [EVENT_KERNEL] = "\"kernel\"",
        [EVENT_COPY] = "\"copy\"", [EVENT_FILL] = "\"fill\"",     [EVENT_PAGING] = "\"paging\""};
    static const char *const spans[] = {"\"nvtx\"", "\"region\"", "\"stream region\"", "\"mpi\""};
    return event->kind == EVENT_SPAN ? CHOOSE(spans, event->type) : kinds[event->kind];
}

/* The work of a graph shares one launch, whose flow then has several ends. */
static void put_flow(writer *to, const trace_event *event) {
    const bool queues = event->kind == EVENT_CALL && event->type <= CALL_FILL;
    if (event->correlation == 0 || !(queues || track_of(event) == STREAM))
        return;
    const uint64_t id =
        random_bits((uint64_t)to->content->origin, (uint64_t)to->pid << 32 | event->correlation);
    put(to, ",\"bind_id\":\"0x%" PRIx64 "\",\"flow_%s\":true", id >> 1, queues ? "out" : "in");
}

static void put_amount(writer *to, const char **comma, const char *key, double amount) {
    if (!(amount > 0 && amount < 1e19))
        return;
    put(to, "%s\"%s\":%" PRIu64, *comma, key, (uint64_t)amount);
    *comma = ",";
}

static void put_name(writer *to, const char **comma, const char *key, uint32_t name) {
    if (!name)
        return;
    put(to, "%s\"%s\":%s", *comma, key, timeline_quoted(to->content, name));
    *comma = ",";
}

static void put_shape(writer *to, const char **comma, const trace_event *event) {
    const uint32_t *grid = event->kernel.grid;
    const uint16_t *block = event->kernel.block;
    put(to, "\"grid\":\"%" PRIu32 "x%" PRIu32 "x%" PRIu32 "\",\"block\":\"%dx%dx%d\"", grid[0],
        grid[1], grid[2], block[0], block[1], block[2]);
    *comma = ",";
    put_amount(to, comma, "registers", event->kernel.registers);
    put_amount(to, comma, "shared_bytes", event->kernel.shared_bytes);
}

static void put_arguments(writer *to, const trace_event *event) {
    const char *comma = "";
    put(to, ",\"args\":{");
    if (event->kind == EVENT_KERNEL) {
        put_shape(to, &comma, event);
    } else if (event->kind == EVENT_SPAN) {
        put_amount(to, &comma, "bytes", event->tally.bytes);
        put_amount(to, &comma, "operations", event->tally.operations);
        put_amount(to, &comma, "stream_ns",
                   event->type == SPAN_STREAM_REGION ? (double)event->tally.nanoseconds : 0);
    } else if (event->kind == EVENT_PAGING) {
        put_amount(to, &comma, "bytes", (double)event->paging.bytes);
        put_amount(to, &comma, "faults", (double)event->paging.faults);
    } else if (event->kind != EVENT_SAMPLE) {
        put_amount(to, &comma, "bytes", (double)event->memory.bytes);
    }
    put_name(to, &comma, "site", event->site);
    put_name(to, &comma, "range", event->kind == EVENT_SPAN ? 0 : event->range);
    put(to, "%s%s}}", event->flags & FLAG_PAGEABLE ? comma : "",
        event->flags & FLAG_PAGEABLE ? "\"pageable\":true" : "");
}

static bool put_slice(writer *to, const trace_event *event) {
    const lane *place = find_lane(to, event);
    if (!place)
        return false;
    open_event(to, 'X', event->start, place->id, slice_name(to, event));
    put(to, ",\"dur\":" MICROSECONDS ",\"cat\":%s", IN_MICROSECONDS(event->end - event->start),
        category_of(event));
    put_flow(to, event);
    put_arguments(to, event);
    return true;
}

static bool put_counter(writer *to, const trace_event *event) {
    const bool power = event->kind == EVENT_ENERGY;
    const double value = power ? 1e9 * event->amount / (double)(event->end - event->start)
                               : (double)event->memory.bytes;
    const phrase owner = power || event->type == MEMORY_DEVICE ? device_title(event)
                         : event->type == MEMORY_PINNED        ? (phrase){"pinned"}
                                                               : (phrase){"managed"};
    if (!isfinite(value))
        return false;
    open_event(to, 'C', event->start, 0,
               text_format("\"%s %s\"", owner.text, power ? "power" : "memory").text);
    put(to, ",\"args\":{\"%s\":%.12g}}", power ? "W" : "B", value);
    return true;
}

/* A sample stands for the CPU time before it. Those in a row in one function make one slice, which
 * starts no earlier than `floor`. Gives how many it took. */
static size_t join_samples(const kept_event *items, size_t count, int64_t floor,
                           trace_event *slice) {
    size_t taken = 1;
    slice->start = slice->end - slice->sample.nanoseconds;
    slice->start = slice->start < floor ? floor : slice->start;
    slice->start = slice->start > slice->end ? slice->end : slice->start;
    for (; taken < count && items[taken].process == items->process; taken++) {
        const trace_event *next = &items[taken].event;
        if (track_key(next) != track_key(slice) || next->name != slice->name ||
            next->end - slice->end > 2 * next->sample.nanoseconds || next->end < slice->end)
            break;
        slice->end = next->end;
    }
    return taken;
}

/* Outside these, a track that looks idle may only have lost its short events. */
static void put_stretches(writer *to) {
    const excerpt *kept = &to->content->kept;
    const uint32_t track = FIRST_TRACK + to->tracks++;
    to->pid++;
    put_title(to, 0, "\"process_name\"", "Headroom: short events are kept only here");
    put_title(to, track, "\"thread_name\"", "kept whole");
    for (const stretch *each = kept->stretches; each < kept->stretches + kept->stretch_count;
         each++) {
        const int64_t end = each->end < kept->latest ? each->end : kept->latest;
        if (end <= each->start)
            continue;
        open_event(to, 'X', each->start, track, "\"every event\"");
        put(to, ",\"dur\":" MICROSECONDS "}", IN_MICROSECONDS(end - each->start));
    }
}

void timeline_write(timeline_content *content, FILE *out) {
    excerpt *kept = &content->kept;
    writer to = {.content = content, .out = out};
    timeline_prune_processes(content);
    qsort(kept->items, kept->count, sizeof *kept->items, by_track_and_time);
    put(&to, TIMELINE_OPENING "%" PRId64 TIMELINE_AFTER_ORIGIN, content->origin);
    if (kept->dropped > 0)
        put_stretches(&to);
    size_t i = 0;
    while (i < kept->count && to.written < TIMELINE_BYTES - ROOM_FOR_AN_EVENT) {
        const kept_event *own = &kept->items[i];
        trace_event event = own->event;
        const bool new_process = i == 0 || own[-1].process != own->process;
        if (new_process)
            open_process(&to, own->process);
        if (new_process || track_key(&own[-1].event) != track_key(&event))
            to.lane_count = 0;
        i += event.kind == EVENT_SAMPLE
                 ? join_samples(own, kept->count - i, to.lane_count ? own[-1].event.end : 0, &event)
                 : 1;
        kept->dropped +=
            !(track_of(&event) == COUNTER ? put_counter(&to, &event) : put_slice(&to, &event));
    }
    kept->dropped += kept->count - i;
    put(&to, TIMELINE_CLOSING);
}
