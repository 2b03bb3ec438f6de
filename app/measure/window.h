/* Mean power from an energy counter that moves in steps. A window begins and ends on a step, so it
 * holds whole steps, and the counter's period is measured first. */
#ifndef APP_MEASURE_WINDOW_H
#define APP_MEASURE_WINDOW_H

#include "support/outcome.h"

enum { WINDOW_LEAST_STEPS = 10 };

typedef struct window_source {
    void *state;
    outcome (*read)(void *state, double *joules);
    double (*now)(void *state);
    void (*pause)(void *state, double seconds);
    /* Called as the window opens, and about ten times a second while it is open. */
    void (*glance)(void *state);
} window_source;

typedef struct window_wish {
    double settle;      /* seconds to let pass before it opens */
    double least, most; /* its length, which is also at least WINDOW_LEAST_STEPS steps */
} window_wish;

typedef struct power_window {
    double watts, seconds;
    double period; /* of the counter */
} power_window;

/* OUTCOME_UNAVAILABLE if the counter stands still or runs back, if `most` is too short for it, or
 * if the window's ends cannot be timed to within 2% of its length. */
outcome window_take(const window_source *source, window_wish wish, power_window *taken);

#endif
