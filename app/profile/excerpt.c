#include "profile/excerpt.h"

#include <stdlib.h>

enum { STRETCHES_IN_BUDGET = 16, FEWEST_STRETCHES = 8, FIRST_LONG_ENOUGH = 1 << 14 };

bool excerpt_create(excerpt *kept, uint64_t budget) {
    *kept = (excerpt){.items = malloc((budget / LEAST_EVENT_COST + 1) * sizeof(kept_event)),
                      .budget = budget,
                      .long_enough = FIRST_LONG_ENOUGH,
                      .stride = 1,
                      .stretches = {{0, INT64_MAX}},
                      .stretch_count = 1};
    return kept->items;
}

void excerpt_destroy(excerpt *kept) {
    free(kept->items);
    *kept = (excerpt){0};
}

static bool is_long(const excerpt *kept, const trace_event *event) {
    return event->end - event->start >= kept->long_enough;
}

/* By the event's own time, so that a GPU's late events join the calls that queued them. */
static bool belongs(const excerpt *kept, const trace_event *event) {
    size_t after = kept->stretch_count;
    while (after > 0 && event->start < kept->stretches[after - 1].start)
        after--;
    return (after > 0 && event->start < kept->stretches[after - 1].end) || is_long(kept, event);
}

static uint64_t cost_of_long(const excerpt *kept) {
    uint64_t cost = 0;
    for (size_t i = 0; i < kept->count; i++)
        cost += is_long(kept, &kept->items[i].event) ? kept->items[i].cost : 0;
    return cost;
}

static void drop_alternate_stretches(excerpt *kept) {
    kept->stretch_count = (kept->stretch_count + 1) / 2;
    for (size_t i = 0; i < kept->stretch_count; i++)
        kept->stretches[i] = kept->stretches[2 * i];
    kept->stride *= 2;
}

/* Each keeps its later half, since the first may open with a long and empty start-up. */
static void halve_stretches(excerpt *kept) {
    for (stretch *each = kept->stretches; each < kept->stretches + kept->stretch_count; each++) {
        each->end = each->end > kept->latest ? kept->latest + 1 : each->end;
        each->start = each->end - (each->end - each->start) / 2;
    }
}

static void sweep(excerpt *kept) {
    const size_t before = kept->count;
    kept->count = kept->used = 0;
    for (size_t i = 0; i < before; i++) {
        if (!belongs(kept, &kept->items[i].event))
            continue;
        kept->used += kept->items[i].cost;
        kept->items[kept->count++] = kept->items[i];
    }
    kept->dropped += before - kept->count;
}

void excerpt_thin(excerpt *kept, uint64_t budget) {
    while (kept->used > budget) {
        while (cost_of_long(kept) > budget / 3)
            kept->long_enough =
                kept->long_enough < INT64_MAX / 2 ? 2 * kept->long_enough : INT64_MAX;
        if (kept->stretch_count >= FEWEST_STRETCHES)
            drop_alternate_stretches(kept);
        else
            halve_stretches(kept);
        sweep(kept);
    }
}

/* Stretches open and close at the latest time seen, before which events may be gone already. */
static void turn_stretch(excerpt *kept) {
    stretch *last = &kept->stretches[kept->stretch_count - 1];
    const bool was_open = last->end == INT64_MAX;
    const uint64_t quota = kept->budget / STRETCHES_IN_BUDGET;
    if (kept->passed < (was_open ? quota : (kept->stride - 1) * quota))
        return;
    kept->passed = 0;
    if (was_open)
        last->end = kept->latest + 1;
    if (was_open && kept->stride > 1)
        return;
    if (kept->stretch_count == MOST_STRETCHES) {
        drop_alternate_stretches(kept);
        sweep(kept);
    }
    kept->stretches[kept->stretch_count++] = (stretch){kept->latest + 1, INT64_MAX};
}

void excerpt_offer(excerpt *kept, const kept_event *offered) {
    const trace_event *event = &offered->event;
    kept->latest = event->start > kept->latest ? event->start : kept->latest;
    if (belongs(kept, event)) {
        kept->items[kept->count++] = *offered;
        kept->used += offered->cost;
    } else {
        kept->dropped++;
    }
    if (kept->used > kept->budget)
        excerpt_thin(kept, kept->budget / 4 * 3);
    kept->passed += offered->cost;
    turn_stretch(kept);
}
