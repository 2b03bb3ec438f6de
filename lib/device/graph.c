/* Graphs: the back end's own where it has them, and otherwise a saved list of commands. */
#include "device/backend.h"

#include <stdlib.h>

static const hr_graph_calls *native_graphs(const hr_stream *stream) {
    return stream->device->backend->graphs;
}

hr_status hr_graph_begin(hr_stream *stream) {
    HR_REQUIRE(stream);
    HR_TRY(hr_stream_not_recording(stream, __func__));
    if (stream->wrapped && !stream->native)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a graph cannot be recorded on the default stream");
    if (native_graphs(stream))
        HR_TRY(native_graphs(stream)->begin(stream));
    stream->recording = true;
    return HR_OK;
}

static void graph_release(hr_graph *graph) {
    if (graph->state)
        native_graphs(graph->stream)->close(graph);
    hr_command_list_clear(&graph->commands);
}

hr_status hr_graph_end(hr_stream *stream, hr_graph **graph) {
    HR_REQUIRE(stream);
    HR_REQUIRE(graph);
    if (!stream->recording)
        return HR_FAIL(HR_ERROR_ARGUMENT, "hr_graph_end without hr_graph_begin");
    hr_graph ended = {.stream = stream, .commands = stream->recorded};
    stream->recording = false;
    stream->recorded = (hr_command_list){0};
    if (native_graphs(stream))
        HR_TRY(native_graphs(stream)->end(stream, &ended.state));
    hr_graph *kept = malloc(sizeof *kept);
    if (!kept) {
        graph_release(&ended);
        return HR_OUT_OF_MEMORY();
    }
    *kept = ended;
    *graph = kept;
    return HR_OK;
}

hr_status hr_graph_launch(hr_graph *graph) {
    HR_REQUIRE(graph);
    HR_TRY(hr_stream_not_recording(graph->stream, __func__));
    if (native_graphs(graph->stream))
        return native_graphs(graph->stream)->launch(graph);
    for (size_t i = 0; i < graph->commands.count; i++)
        HR_TRY(hr_stream_submit(graph->stream, &graph->commands.items[i]));
    return HR_OK;
}

void hr_graph_destroy(hr_graph *graph) {
    if (graph)
        graph_release(graph);
    free(graph);
}
