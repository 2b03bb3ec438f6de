/* Streams, and the events that order them. */
#include "device/backend.h"
#include "region/timers.h"

#include <stdlib.h>

static void stream_free(hr_stream *stream) {
    hr_timers_destroy(stream);
    if (stream->device->backend->stream_close)
        stream->device->backend->stream_close(stream);
    hr_free(stream->device, stream->partials);
    free(stream);
}

static hr_status stream_open(hr_stream model, hr_stream **stream) {
    hr_stream *opened = malloc(sizeof *opened);
    if (!opened)
        return HR_OUT_OF_MEMORY();
    *opened = model;
    const hr_backend *backend = model.device->backend;
    const hr_status status = backend->stream_open ? backend->stream_open(opened) : HR_OK;
    if (status == HR_OK)
        *stream = opened;
    else
        stream_free(opened);
    return status;
}

hr_status hr_stream_create(hr_device *device, hr_stream **stream) {
    HR_REQUIRE(device);
    HR_REQUIRE(stream);
    return stream_open((hr_stream){.device = device}, stream);
}

hr_status hr_stream_wrap(hr_device *device, void *native, hr_stream **stream) {
    HR_REQUIRE(device);
    HR_REQUIRE(stream);
    if (native && device->backend != &hr_gpu_backend)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%s has no native streams to wrap", device->name);
    return stream_open((hr_stream){.device = device, .native = native, .wrapped = true}, stream);
}

void hr_stream_destroy(hr_stream *stream) {
    if (!stream)
        return;
    hr_graph *unfinished = NULL;
    if (stream->recording && hr_graph_end(stream, &unfinished) == HR_OK)
        hr_graph_destroy(unfinished);
    hr_stream_wait(stream);
    stream_free(stream);
}

void *hr_stream_native(const hr_stream *stream) {
    return stream ? stream->native : NULL;
}

hr_status hr_stream_submit(hr_stream *stream, const hr_command *command) {
    const hr_backend *backend = stream->device->backend;
    if (stream->recording && !backend->graphs)
        return hr_command_list_append(&stream->recorded, command);
    return backend->submit(stream, command);
}

hr_status hr_stream_not_recording(const hr_stream *stream, const char *call) {
    if (stream->recording)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%s: the stream is recording a graph", call);
    return HR_OK;
}

hr_status hr_stream_wait(hr_stream *stream) {
    HR_REQUIRE(stream);
    HR_TRY(hr_stream_not_recording(stream, __func__));
    const hr_backend *backend = stream->device->backend;
    const hr_status status = backend->stream_wait ? backend->stream_wait(stream) : HR_OK;
    if (status == HR_OK)
        hr_timers_collect(stream);
    return status;
}

hr_status hr_stream_after(hr_stream *stream, hr_event *event) {
    HR_REQUIRE(stream);
    HR_REQUIRE(event);
    HR_TRY(hr_stream_not_recording(stream, __func__));
    if (event->device->kind != stream->device->kind)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a stream of %s cannot wait for an event of %s",
                       stream->device->name, event->device->name);
    const hr_command after = {HR_COMMAND_AFTER, .event = event->state};
    return event->recorded ? hr_stream_submit(stream, &after) : HR_OK;
}

static hr_status event_open(hr_event model, hr_event **event) {
    hr_event *opened = malloc(sizeof *opened);
    if (!opened)
        return HR_OUT_OF_MEMORY();
    *opened = model;
    const hr_status status = model.device->backend->event_open(opened);
    if (status == HR_OK)
        *event = opened;
    else
        hr_event_destroy(opened);
    return status;
}

hr_status hr_event_create(hr_device *device, hr_event **event) {
    HR_REQUIRE(device);
    HR_REQUIRE(event);
    return event_open((hr_event){.device = device}, event);
}

hr_status hr_event_create_untimed(hr_device *device, hr_event **event) {
    return event_open((hr_event){.device = device, .untimed = true}, event);
}

hr_status hr_event_create_sleeping(hr_device *device, hr_event **event) {
    return event_open((hr_event){.device = device, .untimed = true, .sleeping = true}, event);
}

void hr_event_destroy(hr_event *event) {
    if (event && event->state)
        event->device->backend->event_close(event);
    free(event);
}

hr_status hr_event_record(hr_event *event, hr_stream *stream) {
    HR_REQUIRE(event);
    HR_REQUIRE(stream);
    HR_TRY(hr_stream_not_recording(stream, __func__));
    if (event->device != stream->device)
        return HR_FAIL(HR_ERROR_ARGUMENT, "hr_event_record: the event is another device's");
    const hr_command mark = {HR_COMMAND_RECORD, .event = event->state};
    HR_TRY(hr_stream_submit(stream, &mark));
    event->recorded = true;
    return HR_OK;
}

hr_status hr_event_wait(hr_event *event) {
    HR_REQUIRE(event);
    const hr_backend *backend = event->device->backend;
    return event->recorded && backend->event_wait ? backend->event_wait(event) : HR_OK;
}

hr_status hr_event_seconds(hr_event *start, hr_event *stop, double *seconds) {
    HR_REQUIRE(start);
    HR_REQUIRE(stop);
    HR_REQUIRE(seconds);
    if (!start->recorded || !stop->recorded || start->device != stop->device)
        return HR_FAIL(HR_ERROR_ARGUMENT,
                       "hr_event_seconds: record both events first, on one device");
    HR_TRY(hr_event_wait(stop));
    HR_TRY(hr_event_wait(start));
    return start->device->backend->event_seconds(start, stop, seconds);
}
