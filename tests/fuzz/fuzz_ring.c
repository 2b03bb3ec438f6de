/* Whatever a process leaves between its whole records, the reader gives exactly those, in order.
 * The input is pairs of a fault and a length, written from near the end of a lap. */
#include "fuzz.h"
#include "profile/ring_reader.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDS = 16, START = 3 * FIRST_RING_BYTES - 4096 };
enum { WHOLE, NO_STAMP, OLD_STAMP, TOO_LONG, FAULTS };

typedef struct expectation {
    const uint8_t *pair, *end;
} expectation;

static spool_file file;

static size_t length_of(const uint8_t *pair) {
    return (size_t)pair[1] * 29;
}

static void write_record(const uint8_t *pair) {
    const uint64_t position = atomic_fetch_add(&file.ring.head, record_span(length_of(pair)));
    spool_record *record = (spool_record *)(file.records + position % FIRST_RING_BYTES);
    const int fault = pair[0] % FAULTS;
    memset(record + 1, pair[0], length_of(pair));
    record->bytes =
        fault == TOO_LONG ? (uint32_t)MAX_RECORD_BYTES << pair[0] % 16 : (uint32_t)length_of(pair);
    if (fault != NO_STAMP)
        record->stamp = record_stamp(position - (fault == OLD_STAMP ? FIRST_RING_BYTES : 0));
}

static const uint8_t *next_whole(expectation *rest) {
    while (rest->pair < rest->end && rest->pair[0] % FAULTS != WHOLE)
        rest->pair += 2;
    return rest->pair < rest->end ? (rest->pair += 2) - 2 : NULL;
}

static void take(void *rest, record_type type, const void *body, size_t bytes) {
    const uint8_t *pair = next_whole(rest);
    if (!pair || type != RECORD_EVENT || bytes != length_of(pair))
        abort();
    for (size_t i = 0; i < bytes; i++)
        if (((const uint8_t *)body)[i] != pair[0])
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    expectation rest = {data, data + 2 * (size / 2 < MOST_RECORDS ? size / 2 : MOST_RECORDS)};
    ring_reader reader = {.position = START};
    memset(file.records, 0, FIRST_RING_BYTES + MAX_RECORD_BYTES);
    file.ring.head = START;
    for (const uint8_t *pair = data; pair < rest.end; pair += 2) {
        write_record(pair);
        ring_read(&reader, &file, false, take, &rest);
    }
    ring_read(&reader, &file, true, take, &rest);
    if (next_whole(&rest) || file.ring.tail != file.ring.head)
        abort();
    return 0;
}
