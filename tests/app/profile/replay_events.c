/* Gives the ledger what capture_events saved, and prints the results:
 *     replay_events [--roofs RESULTS] [--counters] [--range NAME] [--delay S] [--duration S] <FILE
 */
#include "capture.h"
#include "cli/options.h"
#include "measure/job.h"
#include "profile/ledger.h"

typedef struct replay {
    watch_request request;
    watch_result result;
    name_table names;
    profile_limits *limits;
    ledger *books;
    sink *lines;
    watched_process processes[MAX_CAPTURED_PROCESSES];
} replay;

typedef union note {
    int64_t start;
    char text[LONGEST_NAME + 1];
    watched_process process;
    trace_event event;
    watch_result result;
} note;

static bool fits(note_header header) {
    static const size_t sizes[] = {sizeof(int64_t),         0,
                                   sizeof(watched_process), sizeof(trace_event),
                                   sizeof(watched_process), sizeof(watch_result)};
    if (header.kind == NOTE_NAME)
        return header.bytes <= LONGEST_NAME + 1;
    return header.kind <= NOTE_RESULT && header.bytes == sizes[header.kind];
}

static void pass_on(replay *r, note_header header, const note *body) {
    watched_process *process = &r->processes[header.about % MAX_CAPTURED_PROCESSES];
    if (header.kind == NOTE_BEGIN)
        ledger_begin(r->books, body->start);
    else if (header.kind == NOTE_NAME)
        names_number(&r->names, body->text, header.about);
    else if (header.kind == NOTE_PROCESS)
        *process = body->process;
    else if (header.kind == NOTE_EVENT)
        ledger_event(r->books, process, &body->event);
    else if (header.kind == NOTE_ENDED)
        ledger_process_ended(r->books, &body->process);
    else
        r->result = body->result;
}

static outcome run(replay *r, int argc, char **argv) {
    static const option_spec accepted[] = {{"roofs", "RESULTS", ""}, {"counters", NULL, ""},
                                           {"range", "NAME", ""},    {"delay", "S", ""},
                                           {"duration", "S", ""},    {0}};
    options given = {0};
    job_keep_off_mpi(0);
    options_accept(&given, accepted);
    TRY(options_parse(&given, argc, argv));
    r->request.range = options_text(&given, "range");
    r->request.counters = options_text(&given, "counters") != NULL;
    TRY(options_positive(&given, "delay", &r->request.delay));
    TRY(options_positive(&given, "duration", &r->request.duration));
    TRY(limits_load(options_text(&given, "roofs"), &r->limits));
    TRY(ledger_create(&r->request, &r->names, r->limits, &r->books));
    note_header header;
    for (note body; fread(&header, sizeof header, 1, stdin) == 1; pass_on(r, header, &body))
        if (!fits(header) || fread(&body, header.bytes, 1, stdin) != 1)
            return FAIL(OUTCOME_BAD_INPUT, "the capture is cut short, or has another layout");
    TRY(sink_create(&r->lines));
    TRY(ledger_write(r->books, &r->result, r->lines));
    size_t bytes = 0;
    const char *text = sink_text(r->lines, &bytes);
    fwrite(text, 1, bytes, stdout);
    return OUTCOME_OK;
}

int main(int argc, char **argv) {
    static replay r;
    const outcome result = run(&r, argc, argv);
    if (result)
        print_notice("%s", failure_message());
    sink_destroy(r.lines);
    ledger_destroy(r.books);
    limits_destroy(r.limits);
    names_destroy(&r.names);
    return (int)result;
}
