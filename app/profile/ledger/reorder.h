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

/* Zeroed, it is empty. */
typedef struct reorder {
    held_event *events;
    struct turn *heap; /* past `count` lie the indices of the free events */
    size_t count, capacity;
} reorder;

void reorder_destroy(reorder *queue);

/* False if memory ran out. */
bool reorder_push(reorder *queue, const held_event *held);

/* The earliest. There must be one. */
held_event reorder_pop(reorder *queue);

/* Frees what lies beyond `capacity`, which is at least the count. */
void reorder_shrink(reorder *queue, size_t capacity);

#endif
