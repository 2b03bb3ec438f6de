/* Whatever a program writes over its tallies, the reader gives only events that make sense. Each
 * half of the input is laid over a sound room, which is then read. */
#include "counts.h"
#include "fuzz.h"
#include "profile/tallies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 8, ROOM_BYTES = sizeof(tally_room) + SLOTS * sizeof(tally_slot), STEP = 50000000 };

static spool_file file;

static bool take(void *latest, const trace_event *event) {
    if (event->start > event->end || event->end > *(int64_t *)latest || event->name == 0 ||
        event->type > SPAN_MPI || event->arithmetic >= COUNT_KINDS)
        abort();
    if (event->tally.nanoseconds < 0 || !isfinite(event->tally.bytes) ||
        !isfinite(event->tally.operations) || event->tally.bytes < 0 || event->tally.operations < 0)
        abort();
    return true;
}

static void fill_room(int64_t origin) {
    tally_room *room = memset(file.tallies, 0, ROOM_BYTES);
    file.tally_bytes = ROOM_BYTES;
    room->ready = true;
    room->clock = (tally_clock){.until = INT64_MAX, .origin = {origin, origin}};
    room->slot_count = SLOTS;
    for (uint32_t i = 0; i < SLOTS; i++) {
        room->slots[i].count = room->slots[i].name = i + 1;
        room->slots[i].since = origin;
        room->slots[i].watch = i % 2 ? stopwatch_started(0, origin) : 2000;
    }
}

static void scribble(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size && i < ROOM_BYTES; i++)
        file.tallies[i] ^= data[i];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int64_t now = trace_now();
    tally_reader reader = {.file = &file, .deliver = take, .state = &now};
    fill_room(now - 2 * (int64_t)STEP);
    scribble(data, size / 2);
    tallies_read(&reader, now - STEP);
    scribble(data + size / 2, size / 2);
    tallies_finish(&reader, now);
    return 0;
}
