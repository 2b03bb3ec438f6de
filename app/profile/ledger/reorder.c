/* Each thread's calls and each stream's work come in order, or nearly. So an event is chained to a
 * recent one that it follows, and only the chains' first events are in a heap, which stays small.
 */
#include "profile/ledger/reorder.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

typedef struct link {
    held_event held;
    uint32_t next; /* in its chain, or among the free */
} event_link;

typedef struct turn {
    int64_t time;
    uint32_t index;
} turn;

void reorder_destroy(reorder *queue) {
    free(queue->links);
    free(queue->heap);
    *queue = (reorder){0};
}

static event_link *link_at(const reorder *queue, uint32_t index) {
    return &queue->links[index - 1];
}

static turn turn_of(const reorder *queue, uint32_t index) {
    return (turn){link_at(queue, index)->held.event.start, index};
}

/* Ties go by content, so that the order of arrival leaves no mark. Calls come before their work. */
static bool wins_tie(const held_event *a, const held_event *b) {
    if (a->event.kind != b->event.kind)
        return a->event.kind < b->event.kind;
    if (a->process != b->process)
        return a->process < b->process;
    return memcmp(&a->event, &b->event, offsetof(trace_event, amount) + sizeof(double)) < 0;
}

static bool is_before(const reorder *queue, turn a, turn b) {
    if (a.time == b.time)
        return wins_tie(&link_at(queue, a.index)->held, &link_at(queue, b.index)->held);
    return a.time < b.time;
}

static bool grow(reorder *queue) {
    const size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    event_link *links = realloc(queue->links, capacity * sizeof *links);
    queue->links = links ? links : queue->links;
    turn *heap = links ? realloc(queue->heap, capacity * sizeof *heap) : NULL;
    if (!heap)
        return false;
    queue->heap = heap;
    queue->capacity = capacity;
    return true;
}

static void start_chain(reorder *queue, turn own) {
    size_t at = queue->chains++;
    for (; at > 0 && is_before(queue, own, queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = own;
}

/* To the latest tail that it follows. A new chain takes the place of the one that ends first. */
static void chain(reorder *queue, turn own) {
    uint32_t *followed = NULL, *oldest = queue->tails;
    int64_t latest = INT64_MIN, earliest = INT64_MAX;
    for (uint32_t *tail = queue->tails; tail < queue->tails + OPEN_CHAINS; tail++) {
        const int64_t time = *tail ? turn_of(queue, *tail).time : INT64_MIN;
        followed = time < own.time && time > latest ? tail : followed;
        latest = followed == tail ? time : latest;
        oldest = time < earliest ? tail : oldest;
        earliest = oldest == tail ? time : earliest;
    }
    if (followed)
        link_at(queue, *followed)->next = own.index;
    else
        start_chain(queue, own);
    *(followed ? followed : oldest) = own.index;
}

bool reorder_push(reorder *queue, const held_event *held) {
    if (queue->count == queue->capacity && !grow(queue))
        return false;
    queue->count++;
    const uint32_t index = queue->first_free ? queue->first_free : (uint32_t)queue->count;
    queue->first_free = queue->first_free ? link_at(queue, index)->next : 0;
    *link_at(queue, index) = (event_link){*held, 0};
    chain(queue, (turn){held->event.start, index});
    return true;
}

static void replace_first(reorder *queue, turn own) {
    turn *heap = queue->heap;
    size_t at = 0;
    for (size_t child = 1; child < queue->chains; child = 2 * at + 1) {
        child += child + 1 < queue->chains && is_before(queue, heap[child + 1], heap[child]);
        if (!is_before(queue, heap[child], own))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = own;
}

held_event reorder_pop(reorder *queue) {
    const uint32_t index = queue->heap[0].index;
    event_link *first = link_at(queue, index);
    if (first->next && link_at(queue, first->next)->next)
        __builtin_prefetch(link_at(queue, link_at(queue, first->next)->next));
    for (size_t i = 0; i < OPEN_CHAINS && !first->next; i++)
        queue->tails[i] = queue->tails[i] == index ? 0 : queue->tails[i];
    replace_first(queue, first->next ? turn_of(queue, first->next) : queue->heap[--queue->chains]);
    first->next = queue->first_free;
    queue->first_free = index;
    queue->count--;
    return first->held;
}

size_t reorder_shrink(reorder *queue, size_t capacity) {
    reorder smaller = {0};
    size_t lost = 0;
    if (queue->capacity <= capacity)
        return 0;
    while (queue->count > 0) {
        const held_event earliest = reorder_pop(queue);
        lost += !reorder_push(&smaller, &earliest);
    }
    reorder_destroy(queue);
    *queue = smaller;
    return lost;
}
