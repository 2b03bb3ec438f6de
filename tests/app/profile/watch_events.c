/* watch_events FILE [--delay S] [--duration S] [--range NAME] [--counters] -- COMMAND...
 * Writes all that an observer is told of the command to FILE, as JSON Lines. */
#include "cli/options.h"
#include "measure/job.h"
#include "profile/watch.h"
#include "results/record.h"

#include <stdlib.h>

static name_table names;
static FILE *out;

static void print(json_t *line) {
    json_dumpf(line, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(line);
}

/* A range's is its path. */
static json_t *name_of(uint32_t number) {
    if (!number)
        return json_null();
    const char *path = names_text(&names, number);
    while ((number = names_parent(&names, number)))
        path = pool_format(&names.memory, "%s/%s", names_text(&names, number), path);
    return json_from_text(path);
}

static void put_members(json_t *line, const trace_event *event) {
    if (event->kind == EVENT_SPAN || event->kind == EVENT_TALLY) {
        json_put_number(line, "count", (double)event->tally.count);
        json_put_number(line, "nanoseconds", (double)event->tally.nanoseconds);
        json_put_number(line, "bytes", event->tally.bytes);
        json_put_number(line, "operations", event->tally.operations);
    } else if (event->kind == EVENT_SAMPLE) {
        json_put_number(line, "nanoseconds", (double)event->sample.nanoseconds);
        json_object_set_new(line, "owner", name_of(event->sample.owner));
        json_object_set_new(line, "module", name_of(event->sample.module));
    } else if (event->kind >= EVENT_COUNT) {
        json_put_number(line, "amount", event->amount);
    } else if (event->kind != EVENT_KERNEL) {
        json_put_number(line, "bytes", (double)event->memory.bytes);
    }
}

static void on_begin(void *state, int64_t start) {
    (void)state;
    print(json_pack("{s:s, s:I}", "kind", "begin", "start", (json_int_t)start));
}

static void on_event(void *state, const watched_process *process, const trace_event *event) {
    static const char *const kinds[EVENT_KIND_COUNT] = {
        "call",   "span",     "tally", "sample", "kernel", "copy",   "fill",
        "paging", "allocate", "free",  "count",  "energy", "window", "notice"};
    (void)state;
    json_t *line =
        json_pack("{s:s, s:i, s:i, s:i, s:i, s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "kind",
                  kinds[event->kind], "process", process->number, "type", event->type, "flags",
                  event->flags, "device", event->device, "lane", (json_int_t)event->lane,
                  "correlation", (json_int_t)event->correlation, "start", (json_int_t)event->start,
                  "end", (json_int_t)event->end, "name", name_of(event->name), "range",
                  name_of(event->range), "site", name_of(event->site));
    put_members(line, event);
    print(line);
}

static void on_ended(void *state, const watched_process *process) {
    (void)state;
    print(json_pack("{s:s, s:i, s:i, s:i, s:i, s:i, s:o, s:I, s:I, s:b, s:I, s:i}", "kind", "ended",
                    "process", process->number, "pid", process->pid, "parent", process->parent_pid,
                    "rank", process->rank, "ranks", process->ranks, "program",
                    name_of(process->program), "start", (json_int_t)process->start, "end",
                    (json_int_t)process->end, "cleanly", process->ended_cleanly, "peak",
                    (json_int_t)process->peak_host_bytes, "devices", process->device_count));
}

static outcome run(int argc, char **argv) {
    static const option_spec accepted[] = {{"delay", "S", ""},
                                           {"duration", "S", ""},
                                           {"range", "NAME", ""},
                                           {"counters", NULL, ""},
                                           {0}};
    options given = {0};
    TRY(job_remember_command(argc, argv));
    job_keep_off_mpi(0);
    options_accept(&given, accepted);
    TRY(options_parse(&given, argc, argv));
    if (given.operand_count < 2 || !(out = fopen(given.operands[0], "we")))
        return FAIL(OUTCOME_BAD_INPUT, "give a file to write, and a command");
    watch_request request = {.command = job_get()->command + argc - (given.operand_count - 1),
                             .range = options_text(&given, "range"),
                             .counters = options_text(&given, "counters") != NULL};
    TRY(options_positive(&given, "delay", &request.delay));
    TRY(options_positive(&given, "duration", &request.duration));
    watch_result result;
    TRY(watch_command(&request, &(observer){&names, NULL, on_begin, on_event, on_ended}, &result));
    print(json_pack("{s:s, s:I, s:i}", "kind", "result", "end", (json_int_t)result.end, "status",
                    result.wait_status));
    return fclose(out) == 0 ? OUTCOME_OK : FAIL(OUTCOME_FAILED, "cannot write the events");
}

int main(int argc, char **argv) {
    const outcome result = run(argc, argv);
    if (result)
        print_notice("%s", failure_message());
    return (int)result;
}
