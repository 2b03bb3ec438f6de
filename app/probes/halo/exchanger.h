/* One way to exchange the fields, and its verified timing. All is collective. */
#ifndef APP_PROBES_HALO_EXCHANGER_H
#define APP_PROBES_HALO_EXCHANGER_H

#include "probes/halo/domains.h"

#include <headroom_private.h>

/* The baseline that copies every array to the host, exchanges there, and copies it back. */
#define WHOLE_FIELD "whole-field"

typedef struct exchanger {
    halo_domains *domains;
    hr_halo *plan;
    hr_halo_info info;
    void **on_host; /* the whole-field baseline's arrays */
    bool rewrites;  /* the cells that are sent, before each exchange */
    double elapsed;
} exchanger;

/* OUTCOME_UNAVAILABLE if the transport cannot work here. Destroy it even after a failure. */
outcome exchanger_create(halo_domains *d, const char *transport, exchanger *e);
void exchanger_destroy(exchanger *e);

/* Times exchanges that are each waited for. */
timing_plan exchanger_waiting_plan(exchanger *e);

/* Makes exchanges, and does not wait for the stream. */
outcome exchanger_queue(const exchanger *e, int64_t repeats);

/* Times a plan from poisoned ghosts, and checks them. Then again, once, with new values: a repeated
 * exchange would hide ghosts that come one exchange late. */
outcome exchanger_time(exchanger *e, timing_plan plan, timing *measured);

/* The medians of a few exchanges with a wait after each phase, checked likewise. */
outcome exchanger_time_phases(exchanger *e, hr_halo_phases *phases);

#endif
