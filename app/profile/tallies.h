/* Turns the growing totals in a process's tally room into events. */
#ifndef APP_PROFILE_TALLIES_H
#define APP_PROFILE_TALLIES_H

#include "tally_room.h"

/* Takes an event in the process's own numbers. False if a name has yet to come through the ring. */
typedef bool tally_delivery(void *state, const trace_event *event);

typedef struct tally_reader {
    const spool_file *file;
    tally_delivery *deliver;
    void *state;

    /* The rest starts zeroed. */
    struct slot_reading *delivered;
    uint32_t capacity;
    int64_t last_read;
} tally_reader;

typedef struct tally_losses {
    uint64_t spans;   /* of short ranges and calls, which are in the totals all the same */
    uint64_t untimed; /* regions on streams */
    uint64_t slots;   /* that made no sense, or that there was no memory to read */
} tally_losses;

/* Delivers an EVENT_TALLY for each slot that has grown, unless it did so a moment ago. */
void tallies_read(tally_reader *reader, int64_t now);

/* The last reading, which also gives a span to each range that was left open, and frees the reader.
 */
tally_losses tallies_finish(tally_reader *reader, int64_t end);

#endif
