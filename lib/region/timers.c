#include "region/timers.h"

#include <stdlib.h>

enum { MAX_TIMERS = 8192 };

typedef struct timer {
    hr_stream *stream; /* NULL once that is destroyed */
    hr_event *start, *stop;
    const char *failure; /* why `start` was not recorded */
    void *ticket;
    struct timer *next;
} timer;

/* A timer is in one of three lists. Those that are queued end in the order of theirs. */
struct hr_timers {
    timer *spare, *open, *queued, *last_queued;
    int count;
};

static const char *const in_graph = "the stream was recording a graph; put the region around the "
                                    "graph's launch";

static void push(timer **list, timer *item) {
    item->next = *list;
    *list = item;
}

static timer *take_out(timer **list, timer *item) {
    while (*list != item)
        list = &(*list)->next;
    *list = item->next;
    return item;
}

/* Gives why not, or NULL. */
static const char *mark(hr_stream *stream, hr_event **event) {
    const hr_backend *backend = stream->device->backend;
    if (stream->recording || (backend->stream_captured && backend->stream_captured(stream)))
        return in_graph;
    if ((!*event && hr_event_create(stream->device, event) != HR_OK) ||
        hr_event_record(*event, stream) != HR_OK)
        return "an event could not be recorded";
    return NULL;
}

static void report(void *ticket, double seconds, const char *failure) {
    if (ticket)
        hr_region_profiler->timed(ticket, seconds, failure);
}

void hr_timers_collect(hr_stream *stream) {
    hr_timers *timers = stream->timers;
    while (timers && timers->queued) {
        timer *first = timers->queued;
        double seconds = 0;
        bool reached = false;
        const hr_status status =
            stream->device->backend->event_peek(first->start, first->stop, &reached, &seconds);
        if (status == HR_OK && !reached)
            return;
        report(first->ticket, seconds, status == HR_OK ? NULL : hr_error_message());
        push(&timers->spare, take_out(&timers->queued, first));
    }
}

static void enqueue(hr_timers *timers, timer *ended) {
    ended->next = NULL;
    *(timers->queued ? &timers->last_queued->next : &timers->queued) = ended;
    timers->last_queued = ended;
}

static void region_ended(void *given, void *ticket) {
    timer *ended = given;
    if (!ended) {
        report(ticket, 0, "too many regions were waiting for the stream");
    } else if (!ended->stream) {
        report(ticket, 0, "the stream was destroyed before the region's end");
        free(ended);
    } else {
        hr_timers *timers = ended->stream->timers;
        take_out(&timers->open, ended)->ticket = ticket;
        const char *failure =
            ended->failure || !ticket ? ended->failure : mark(ended->stream, &ended->stop);
        if (ticket && !failure) {
            enqueue(timers, ended);
            return;
        }
        report(ticket, 0, failure);
        push(&timers->spare, ended);
    }
}

static timer *spare_timer(hr_stream *stream) {
    if (!stream->timers && !(stream->timers = calloc(1, sizeof *stream->timers)))
        return NULL;
    hr_timers *timers = stream->timers;
    hr_timers_collect(stream);
    if (timers->spare)
        return take_out(&timers->spare, timers->spare);
    timer *made = timers->count < MAX_TIMERS ? calloc(1, sizeof *made) : NULL;
    timers->count += made != NULL;
    return made;
}

void hr_timers_begin(hr_stream *stream, const char *name, size_t length) {
    const hr_device *device = stream->device;
    const int32_t ordinal = device->kind == HR_DEVICE_DEBUG ? -1 : device->ordinal;
    timer *begun = spare_timer(stream);
    const bool wanted = hr_region_profiler->begin_timed(name, length, ordinal, region_ended, begun);
    if (!begun)
        return;
    begun->stream = stream;
    begun->failure = wanted ? mark(stream, &begun->start) : NULL;
    push(wanted ? &stream->timers->open : &stream->timers->spare, begun);
}

static void destroy_events(timer *item) {
    hr_event_destroy(item->start);
    hr_event_destroy(item->stop);
    item->stream = NULL;
}

static void free_list(timer *list) {
    for (timer *next; list; list = next) {
        next = list->next;
        destroy_events(list);
        free(list);
    }
}

/* An open timer is freed at its region's end. */
void hr_timers_destroy(hr_stream *stream) {
    hr_timers *timers = stream->timers;
    if (!timers)
        return;
    for (timer *item = timers->queued; item; item = item->next)
        report(item->ticket, 0, "the stream did not finish its work");
    for (timer *item = timers->open; item; item = item->next)
        destroy_events(item);
    free_list(timers->queued);
    free_list(timers->spare);
    free(timers);
}
