/* The debug device. It does nothing until it must: a stream's work runs when the stream, or an
 * event behind that work, is waited on. */
#include "device/backend.h"
#include "device/debug/checker.h"
#include "device/debug/region.h"
#include "private/headroom_private.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct queue {
    hr_command_list commands;
    size_t done;
} queue;

/* One recording of an event. It outlives the event while a queue refers to it. */
typedef struct mark {
    queue *pending_in; /* NULL once reached */
    double seconds;
    int references;
    bool asked; /* whether it has been reached */
} mark;

typedef struct debug_event {
    mark *latest;
} debug_event;

static void mark_release(mark *point) {
    if (point && --point->references == 0)
        free(point);
}

static hr_status check_range(const char *what, const void *address, uint64_t bytes,
                             bool on_device) {
    const hr_region *region = hr_region_find(address);
    const char *problem = region ? hr_region_fault(region, address, bytes) : NULL;
    if (on_device && (!region || region->kind == HR_MEMORY_PINNED))
        problem = "memory that is not the device's";
    return problem ? HR_FAIL(HR_ERROR_DEVICE, "debug: %s %s", what, problem) : HR_OK;
}

static hr_status run_move(const hr_command *command) {
    const uint64_t bytes = command->move.bytes;
    if (command->kind == HR_COMMAND_COPY) {
        HR_TRY(check_range("hr_copy reads", command->move.from, bytes, false));
        HR_TRY(check_range("hr_copy writes", command->move.to, bytes, false));
        memcpy(command->move.to, command->move.from, bytes);
    } else {
        HR_TRY(check_range("hr_fill writes", command->move.to, bytes, true));
        memset(command->move.to, command->move.value, bytes);
    }
    hr_region_note_move(command->move.to, command->move.from, bytes);
    return HR_OK;
}

/* Runs a queue up to `until`, or with NULL to its end. After a fault the rest is dropped. A queue
 * waits only for marks recorded earlier, so the recursion ends. */
static hr_status drain(queue *work, const mark *until) { /* NOLINT(misc-no-recursion) */
    hr_status status = HR_OK;
    while (work->done < work->commands.count) {
        const hr_command *command = &work->commands.items[work->done++];
        if (command->kind == HR_COMMAND_RECORD || command->kind == HR_COMMAND_AFTER) {
            mark *point = command->event;
            const bool last = point == until;
            if (command->kind == HR_COMMAND_RECORD)
                *point = (mark){.seconds = hr_clock_seconds(), .references = point->references};
            else if (status == HR_OK && point->pending_in)
                status = drain(point->pending_in, point);
            mark_release(point);
            if (last)
                break;
        } else if (status == HR_OK) {
            status =
                command->kind == HR_COMMAND_LAUNCH ? hr_checker_run(command) : run_move(command);
        }
    }
    if (work->done == work->commands.count) {
        hr_command_list_clear(&work->commands);
        work->done = 0;
    }
    return status;
}

static hr_status drain_exposed(queue *work, const mark *until) {
    /* The caller's rounding mode and flush-to-zero do not reach a GPU. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    hr_regions_expose(true);
    const hr_status status = drain(work, until);
    hr_regions_expose(false);
    fesetenv(&callers);
    return status;
}

static hr_status debug_stream_wait(hr_stream *stream) {
    pthread_mutex_lock(&lock);
    const hr_status status = drain_exposed(stream->state, NULL);
    pthread_mutex_unlock(&lock);
    return status;
}

static hr_status debug_event_wait(hr_event *event) {
    pthread_mutex_lock(&lock);
    const mark *point = ((debug_event *)event->state)->latest;
    const hr_status status = point->pending_in ? drain_exposed(point->pending_in, point) : HR_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

/* The first answer is no. Whoever asks again is waiting. */
static hr_status debug_event_reached(hr_event *event, bool *reached) {
    pthread_mutex_lock(&lock);
    mark *point = ((debug_event *)event->state)->latest;
    *reached = point->asked || !point->pending_in;
    point->asked = true;
    pthread_mutex_unlock(&lock);
    return *reached ? debug_event_wait(event) : HR_OK;
}

/* The queue keeps the event's present mark, not the event, which may be recorded again. */
static hr_status enqueue_mark(queue *work, const hr_command *command) {
    debug_event *event = command->event;
    const bool fresh = command->kind == HR_COMMAND_RECORD;
    mark *point = fresh ? calloc(1, sizeof *point) : event->latest;
    const hr_command kept = {command->kind, .event = point};
    if (!point || hr_command_list_append(&work->commands, &kept) != HR_OK) {
        free(fresh ? point : NULL);
        return HR_OUT_OF_MEMORY();
    }
    point->references++;
    if (fresh) {
        *point = (mark){.pending_in = work, .references = 2};
        mark_release(event->latest);
        event->latest = point;
    }
    return HR_OK;
}

static hr_status debug_submit(hr_stream *stream, const hr_command *command) {
    queue *work = stream->state;
    pthread_mutex_lock(&lock);
    const hr_status status = command->kind == HR_COMMAND_RECORD || command->kind == HR_COMMAND_AFTER
                                 ? enqueue_mark(work, command)
                                 : hr_command_list_append(&work->commands, command);
    pthread_mutex_unlock(&lock);
    return status;
}

static hr_status debug_open(hr_device *device, const hr_device_options *options) {
    (void)options;
    device->units = 1;
    snprintf(device->model, sizeof device->model, "checking device on the host");
    snprintf(device->architecture, sizeof device->architecture, "debug");
    return HR_OK;
}

static void debug_close(hr_device *device) {
    (void)device;
    pthread_mutex_lock(&lock);
    hr_regions_forget_freed();
    pthread_mutex_unlock(&lock);
}

static hr_status debug_memory(hr_device *device, uint64_t *total, uint64_t *available) {
    HR_TRY(hr_cpu_backend.memory(device, total, available));
    *total /= HR_DEBUG_OVERHEAD;
    *available /= HR_DEBUG_OVERHEAD;
    return HR_OK;
}

static hr_status debug_alloc(hr_device *device, hr_memory_kind kind, uint64_t bytes,
                             void **memory) {
    (void)device;
    pthread_mutex_lock(&lock);
    const hr_status status = hr_region_alloc(kind, bytes, memory);
    pthread_mutex_unlock(&lock);
    return status;
}

static void debug_free(hr_device *device, void *memory) {
    (void)device;
    pthread_mutex_lock(&lock);
    hr_region_free(memory);
    pthread_mutex_unlock(&lock);
}

static hr_status debug_map(hr_device *device, void *memory, uint64_t bytes, void **mapped) {
    (void)device;
    pthread_mutex_lock(&lock);
    const hr_status status = hr_region_adopt(memory, bytes);
    pthread_mutex_unlock(&lock);
    *mapped = memory;
    return status;
}

static void debug_unmap(hr_device *device, void *memory) {
    (void)device;
    pthread_mutex_lock(&lock);
    hr_region_disown(memory);
    pthread_mutex_unlock(&lock);
}

static hr_status debug_stream_open(hr_stream *stream) {
    stream->state = calloc(1, sizeof(queue));
    return stream->state ? HR_OK : HR_OUT_OF_MEMORY();
}

static void debug_stream_close(hr_stream *stream) {
    free(stream->state);
}

static hr_status debug_event_open(hr_event *event) {
    event->state = calloc(1, sizeof(debug_event));
    return event->state ? HR_OK : HR_OUT_OF_MEMORY();
}

static void debug_event_close(hr_event *event) {
    pthread_mutex_lock(&lock);
    mark_release(((debug_event *)event->state)->latest);
    pthread_mutex_unlock(&lock);
    free(event->state);
}

static hr_status debug_event_seconds(hr_event *start, hr_event *stop, double *seconds) {
    const debug_event *from = start->state, *to = stop->state;
    *seconds = to->latest->seconds - from->latest->seconds;
    return HR_OK;
}

static hr_status debug_event_peek(hr_event *start, hr_event *stop, bool *reached, double *seconds) {
    pthread_mutex_lock(&lock);
    *reached = !((debug_event *)stop->state)->latest->pending_in;
    pthread_mutex_unlock(&lock);
    return *reached ? debug_event_seconds(start, stop, seconds) : HR_OK;
}

const hr_backend hr_debug_backend = {
    .open = debug_open,
    .close = debug_close,
    .memory = debug_memory,
    .alloc = debug_alloc,
    .free = debug_free,
    .map = debug_map,
    .unmap = debug_unmap,
    .kernel_load = hr_host_kernel_load,
    .submit = debug_submit,
    .stream_open = debug_stream_open,
    .stream_close = debug_stream_close,
    .stream_wait = debug_stream_wait,
    .event_open = debug_event_open,
    .event_close = debug_event_close,
    .event_wait = debug_event_wait,
    .event_reached = debug_event_reached,
    .event_seconds = debug_event_seconds,
    .event_peek = debug_event_peek,
};
