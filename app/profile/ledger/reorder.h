/* Holds events back and gives them out in the order of their times, whatever order they came in. */
#ifndef APP_PROFILE_LEDGER_REORDER_H
#define APP_PROFILE_LEDGER_REORDER_H

#include "events.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct held_event {
    trace_event event;
    uint32_t process;
    uint32_t retries;
} held_event;

enum { OPEN_CHAINS = 8 };

/* Zeroed, it is empty. */
typedef struct reorder {
    struct link *links;
    struct turn *heap; /* of each chain's first event */
    size_t count, capacity, chains;
    uint32_t first_free, tails[OPEN_CHAINS]; /* indices of links, from 1; 0 is none */
} reorder;

void reorder_destroy(reorder *queue);

/* False if memory ran out. */
bool reorder_push(reorder *queue, const held_event *held);

/* The earliest. There must be one. */
held_event reorder_pop(reorder *queue);

/* Frees what lies beyond `capacity`, which is at least the count. Gives how many events were lost
 * for want of memory. */
size_t reorder_shrink(reorder *queue, size_t capacity);

#endif
