/* The part of a run's events that fits in a timeline, chosen as they come and without knowing how
 * many will: the longest, which give the run's outline, and all of those that start in a few
 * stretches spread over it, which give the detail. */
#ifndef APP_PROFILE_EXCERPT_H
#define APP_PROFILE_EXCERPT_H

#include "events.h"

#include <stdbool.h>
#include <stddef.h>

enum { LEAST_EVENT_COST = 256, MOST_STRETCHES = 64 };

typedef struct kept_event {
    trace_event event;
    uint32_t process;
    uint32_t cost; /* in bytes of the file; at least LEAST_EVENT_COST */
} kept_event;

typedef struct stretch {
    int64_t start, end; /* the end is INT64_MAX while it is open */
} stretch;

typedef struct excerpt {
    kept_event *items;
    size_t count;
    uint64_t budget, used, dropped;
    int64_t long_enough; /* nanoseconds that keep an event, wherever it is */
    int64_t latest;      /* start of any event so far */
    uint64_t passed;     /* cost of the events since the last stretch opened or closed */
    uint64_t stride;     /* one stretch's worth of events is kept, of every so many */
    stretch stretches[MOST_STRETCHES];
    size_t stretch_count;
} excerpt;

/* False when out of memory. excerpt_destroy is due either way. */
bool excerpt_create(excerpt *kept, uint64_t budget);
void excerpt_destroy(excerpt *kept);

void excerpt_offer(excerpt *kept, const kept_event *offered);

/* Drops events until they cost no more than `budget`. */
void excerpt_thin(excerpt *kept, uint64_t budget);

#endif
