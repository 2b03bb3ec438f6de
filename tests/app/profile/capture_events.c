/* Saves what a command's processes record, for replay_events:
 *     capture_events FILE [--counters] [--range NAME] COMMAND... */
#include "capture.h"

#include <stdio.h>
#include <string.h>

static FILE *file;
static name_table names;
static uint32_t names_saved;
static struct {
    bool saved;
    int32_t rank;
    uint32_t device_count;
} known[MAX_CAPTURED_PROCESSES];

static void put(note_kind kind, uint32_t about, const void *data, size_t bytes) {
    const note_header header = {(uint16_t)kind, (uint16_t)bytes, about};
    fwrite(&header, sizeof header, 1, file);
    fwrite(data, bytes, 1, file);
}

static void put_new_names(void) {
    while (names_saved < names.entries.count) {
        const char *text = names_text(&names, ++names_saved);
        put(NOTE_NAME, names_parent(&names, names_saved), text, strlen(text) + 1);
    }
}

static void on_begin(void *state, int64_t start) {
    (void)state;
    put(NOTE_BEGIN, 0, &start, sizeof start);
}

static void on_event(void *state, const watched_process *process, const trace_event *event) {
    (void)state;
    const uint32_t i = process->number % MAX_CAPTURED_PROCESSES;
    put_new_names();
    if (!known[i].saved || known[i].rank != process->rank ||
        known[i].device_count != process->device_count)
        put(NOTE_PROCESS, process->number, process, sizeof *process);
    known[i].saved = true;
    known[i].rank = process->rank;
    known[i].device_count = process->device_count;
    put(NOTE_EVENT, process->number, event, sizeof *event);
}

static void on_end(void *state, const watched_process *process) {
    (void)state;
    put_new_names();
    known[process->number % MAX_CAPTURED_PROCESSES].saved = false;
    put(NOTE_ENDED, process->number, process, sizeof *process);
}

int main(int argc, char **argv) {
    watch_request request = {0};
    int at = 2;
    for (; at + 1 < argc && argv[at][0] == '-'; at++) {
        if (strcmp(argv[at], "--counters") == 0)
            request.counters = true;
        else if (strcmp(argv[at], "--range") == 0)
            request.range = argv[++at];
    }
    if (at >= argc || !(file = fopen(argv[1], "we"))) {
        print_notice("usage: capture_events FILE [--counters] [--range NAME] COMMAND...");
        return OUTCOME_BAD_INPUT;
    }
    request.command = argv + at;
    watch_result result;
    const outcome watched =
        watch_command(&request, &(observer){&names, NULL, on_begin, on_event, on_end}, &result);
    if (watched)
        print_notice("%s", failure_message());
    else
        put(NOTE_RESULT, 0, &result, sizeof result);
    names_destroy(&names);
    return fclose(file) != 0 || watched || result.wait_status != 0;
}
