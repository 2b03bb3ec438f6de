#include "profile/tallies.h"

#include "counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { READ_EVERY_NANOSECONDS = 20000000 };

static bool is_tick(int64_t ticks) {
    return ticks >= 0 && ticks <= MOST_TICKS;
}

static bool is_stopwatch(int64_t watch) {
    return watch >= -2 * MOST_TICKS && watch <= 2 * MOST_TICKS;
}

static bool is_set(const void *flag) {
    return *(const volatile unsigned char *)flag != 0;
}

typedef struct slot_reading {
    uint64_t count;
    int64_t ticks;
    double bytes, operations;
} slot_reading;

/* One look at a room. */
typedef struct visit {
    const tally_room *room;
    tally_clock clock;
    uint32_t slot_count;
    double tick; /* in nanoseconds */
    instant now;
} visit;

static bool has_room(const spool_file *file) {
    const tally_room *room = (const tally_room *)file->tallies;
    const bool ready = file->tally_bytes >= sizeof *room && is_set(&room->ready);
    atomic_thread_fence(memory_order_acquire);
    return ready;
}

/* False if the room's clock makes no sense. */
static bool begin_visit(const spool_file *file, int64_t now, visit *look) {
    const tally_room *room = (const tally_room *)file->tallies;
    const tally_clock clock = {is_set(&room->clock.by_counter), is_set(&room->clock.by_range),
                               room->clock.from, room->clock.until, room->clock.origin};
    if (!is_tick(clock.from) || clock.until < clock.from || !is_tick(clock.origin.ticks) ||
        !is_tick(clock.origin.nanoseconds))
        return false;
    const uint32_t claimed = room->slot_count, bytes = file->tally_bytes;
    const size_t backed = (bytes - sizeof *room) / sizeof(tally_slot);
    *look = (visit){.room = room, .clock = clock};
    look->slot_count = claimed <= backed && claimed <= MAX_TALLY_SLOTS ? claimed : 0;
    const instant present = read_instant(look->clock.by_counter);
    look->tick = tick_length(look->clock.origin, present);
    if (!(look->tick > 1e-3 && look->tick < 1e3))
        return false;
    const double ago = (double)(present.nanoseconds - now) / look->tick;
    look->now = (instant){present.ticks - llround(ago), now};
    return true;
}

static void make_room(tally_reader *reader, uint32_t count) {
    slot_reading *grown =
        count > reader->capacity ? realloc(reader->delivered, count * sizeof *grown) : NULL;
    if (!grown)
        return;
    memset(grown + reader->capacity, 0, (count - reader->capacity) * sizeof *grown);
    reader->delivered = grown;
    reader->capacity = count;
}

/* The program could have written anything over its slots, so this may give false. */
static bool read_slot(const visit *look, const tally_slot *slot, slot_reading *found) {
    const int64_t since = slot->since, watch = slot->watch, window = look->room->window;
    if (!is_tick(since) || !is_stopwatch(watch) || !is_stopwatch(window))
        return false;
    const int64_t now = look->now.ticks > since ? look->now.ticks : since;
    *found = (slot_reading){slot->count,
                            stopwatch_reading(watch, windowed_ticks(&look->clock, window, now)),
                            slot->bytes, slot->operations};
    return (double)found->ticks * look->tick < (double)MOST_TICKS;
}

static trace_event event_of(const tally_slot *slot, event_kind kind, int64_t start, int64_t end) {
    return (trace_event){.kind = (uint8_t)kind,
                         .type = slot->type,
                         .flags = slot->flags,
                         .device = ON_HOST,
                         .lane = slot->lane,
                         .start = start < end ? start : end,
                         .end = end,
                         .name = slot->name,
                         .range = slot->range,
                         .arithmetic = slot->arithmetic};
}

static bool makes_sense(const trace_event *event) {
    return event->type <= SPAN_MPI && event->name != 0 && event->arithmetic < COUNT_KINDS &&
           isfinite(event->tally.bytes) && event->tally.bytes >= 0 &&
           isfinite(event->tally.operations) && event->tally.operations >= 0;
}

static int64_t nanoseconds_at(const visit *look, int64_t ticks) {
    const double ago = (double)(look->now.ticks - clamp_ticks(&look->clock, ticks));
    return look->now.nanoseconds - llround(fmin(fmax(ago * look->tick, 0), (double)MOST_TICKS));
}

/* Gives whether the slot is up to date. */
static bool deliver_growth(tally_reader *reader, const visit *look, uint32_t index) {
    const tally_slot *slot = &look->room->slots[index];
    slot_reading *before = &reader->delivered[index], now;
    if (!read_slot(look, slot, &now))
        return false;
    now.ticks = now.ticks > before->ticks ? now.ticks : before->ticks;
    if (now.count == before->count && now.ticks == before->ticks && now.bytes == before->bytes &&
        now.operations == before->operations)
        return true;
    const int64_t from = reader->last_read > look->clock.origin.nanoseconds
                             ? reader->last_read
                             : look->clock.origin.nanoseconds;
    trace_event event = event_of(slot, EVENT_TALLY, from, look->now.nanoseconds);
    event.tally.count = now.count - before->count;
    event.tally.nanoseconds = llround((double)(now.ticks - before->ticks) * look->tick);
    event.tally.bytes = now.bytes - before->bytes;
    event.tally.operations = now.operations - before->operations;
    if (now.count < before->count || !makes_sense(&event) ||
        !reader->deliver(reader->state, &event))
        return false;
    *before = now;
    return true;
}

/* Gives how many slots are not up to date. */
static uint32_t deliver_all(tally_reader *reader, const visit *look) {
    uint32_t behind = 0;
    make_room(reader, look->slot_count);
    for (uint32_t i = 0; i < look->slot_count; i++)
        behind += i >= reader->capacity || !deliver_growth(reader, look, i);
    reader->last_read = look->now.nanoseconds;
    return behind;
}

void tallies_read(tally_reader *reader, int64_t now) {
    visit look;
    if (now - reader->last_read >= READ_EVERY_NANOSECONDS && has_room(reader->file) &&
        begin_visit(reader->file, now, &look))
        deliver_all(reader, &look);
}

static void deliver_open_span(const tally_reader *reader, const visit *look,
                              const tally_slot *slot) {
    trace_event span = event_of(slot, EVENT_SPAN, nanoseconds_at(look, slot->since),
                                nanoseconds_at(look, look->now.ticks));
    span.tally.count = 1;
    span.tally.nanoseconds = span.end - span.start;
    if (span.end > span.start && makes_sense(&span))
        reader->deliver(reader->state, &span);
}

tally_losses tallies_finish(tally_reader *reader, int64_t end) {
    tally_losses lost = {0};
    visit look;
    lost.slots = has_room(reader->file);
    if (lost.slots && begin_visit(reader->file, end, &look)) {
        const int64_t untimed = look.room->untimed;
        lost = (tally_losses){.spans = look.room->unspanned,
                              .untimed = untimed > 0 ? (uint64_t)untimed : 0,
                              .slots = deliver_all(reader, &look)};
        for (uint32_t i = 0; i < look.slot_count; i++) {
            const tally_slot *slot = &look.room->slots[i];
            lost.spans += slot->unspanned;
            if (stopwatch_runs(slot->watch) && is_tick(slot->since) && i < reader->capacity &&
                reader->delivered[i].ticks)
                deliver_open_span(reader, &look, slot);
        }
    }
    free(reader->delivered);
    reader->delivered = NULL;
    reader->capacity = 0;
    return lost;
}
