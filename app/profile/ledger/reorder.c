#include "profile/ledger/reorder.h"

#include <stdlib.h>
#include <string.h>

/* Four turns fill a cache line. */
enum { CHILDREN = 4, FIRST_CAPACITY = 256 };

typedef struct turn {
    int64_t time;
    uint32_t index;
} turn;

void reorder_destroy(reorder *queue) {
    free(queue->events);
    free(queue->heap);
    *queue = (reorder){0};
}

/* Ties go by content, so that the order of arrival leaves no mark. Calls come before their work. */
static bool wins_tie(const held_event *a, const held_event *b) {
    if (a->event.kind != b->event.kind)
        return a->event.kind < b->event.kind;
    if (a->process != b->process)
        return a->process < b->process;
    return memcmp(&a->event, &b->event, offsetof(trace_event, amount) + sizeof(double)) < 0;
}

static inline bool is_before(const reorder *queue, turn a, turn b) {
    if (__builtin_expect(a.time == b.time, 0))
        return wins_tie(&queue->events[a.index], &queue->events[b.index]);
    return a.time < b.time;
}

static bool grow(reorder *queue) {
    const size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    held_event *events = realloc(queue->events, capacity * sizeof *events);
    queue->events = events ? events : queue->events;
    turn *heap = events ? realloc(queue->heap, capacity * sizeof *heap) : NULL;
    if (!heap)
        return false;
    for (size_t i = queue->capacity; i < capacity; i++)
        heap[i].index = (uint32_t)i;
    queue->heap = heap;
    queue->capacity = capacity;
    return true;
}

static void raise_from(reorder *queue, size_t at, turn own) {
    for (; at > 0 && is_before(queue, own, queue->heap[(at - 1) / CHILDREN]);
         at = (at - 1) / CHILDREN)
        queue->heap[at] = queue->heap[(at - 1) / CHILDREN];
    queue->heap[at] = own;
}

bool reorder_push(reorder *queue, const held_event *held) {
    if (queue->count == queue->capacity && !grow(queue))
        return false;
    const turn own = {held->event.start, queue->heap[queue->count].index};
    queue->events[own.index] = *held;
    raise_from(queue, queue->count++, own);
    return true;
}

/* The last turn is nearly always among the latest, so the hole sinks to the bottom first. */
held_event reorder_pop(reorder *queue) {
    turn *heap = queue->heap;
    const turn first = heap[0], last = heap[--queue->count];
    size_t hole = 0;
    for (size_t child = 1; child < queue->count; child = CHILDREN * hole + 1) {
        size_t least = child;
        for (size_t i = child + 1; i < child + CHILDREN && i < queue->count; i++)
            least = is_before(queue, heap[i], heap[least]) ? i : least;
        heap[hole] = heap[least];
        hole = least;
    }
    raise_from(queue, hole, last);
    heap[queue->count].index = first.index;
    __builtin_prefetch(&queue->events[heap[0].index]);
    return queue->events[first.index];
}

void reorder_shrink(reorder *queue, size_t capacity) {
    if (queue->capacity <= capacity)
        return;
    reorder smaller = {0};
    for (size_t i = 0; i < queue->count; i++) {
        if (!reorder_push(&smaller, &queue->events[queue->heap[i].index])) {
            reorder_destroy(&smaller);
            return;
        }
    }
    reorder_destroy(queue);
    *queue = smaller;
}
