#include "cli/measuring.h"

#include "cli/terminal.h"
#include "measure/job.h"
#include "measure/metering.h"
#include "measure/run.h"
#include "measure/stop.h"
#include "report/report.h"
#include "results/reader.h"
#include "support/output_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const option_spec measuring_options[] = {
    {"device", "LIST", "cpu, debug, cuda:N, gpu (this rank's) or all, parted by commas"},
    {"json", "FILE", "write the records as JSON Lines; - is standard output"},
    {"quick", NULL, "smaller cases, fewer points and fewer samples"},
    {"time-limit", "S", "stop after S seconds, and keep what has finished"},
    {"all", NULL, "print every record, curves too"},
    {0},
};

void measuring_accept_named(options *given, int argc, char **argv, entry_kind kind) {
    size_t index = 0;
    for (int i = 1; i < argc; i++)
        if (entry_find(argv[i], kind, &index) == OUTCOME_OK)
            options_accept(given, entries[index]->options);
}

void measuring_print_help(const options *given, entry_kind kind, FILE *out) {
    size_t index = 0, named = 0;
    for (size_t i = 0; i < given->operand_count; i++) {
        if (entry_find(given->operands[i], kind, &index) != OUTCOME_OK)
            continue;
        const entry *about = entries[index];
        fprintf(out, "\n%s%s%s: %s\n", about->name, about->operands ? " " : "",
                about->operands ? about->operands : "", about->summary);
        if (about->help)
            fprintf(out, "\n%s\n%s", about->help, about->options ? "\n" : "");
        options_print_help(about->options, out);
        named++;
    }
    if (named == 0) {
        fprintf(out, "\n%s:\n", kind == ENTRY_PROBE ? "probes" : "workloads");
        entries_print_help(kind, out);
    }
}

/* Everything that the command owns. */
typedef struct session {
    const measuring *request;
    run run;
    char *folder, *results_pattern, *report_path;
    results *collected;
    bool answered; /* the options asked a question, and for no measurement */
} session;

static void session_destroy(session *s) {
    for (size_t i = 0; i < s->run.step_count; i++)
        if (s->run.steps[i].entry->release)
            s->run.steps[i].entry->release(s->run.steps[i].state);
    targets_close(&s->run.targets);
    machine_release(&s->run.machine);
    sink_destroy(s->run.sink);
    results_destroy(s->collected);
    free(s->folder);
    free(s->results_pattern);
    free(s->report_path);
    free(s);
}

static void show_progress(const char *name, const char *device, size_t done, size_t total,
                          double seconds) {
    if (seconds < 0)
        fprintf(stderr, "[%2zu/%zu] %-10s %-8s", done + 1, total, name, device);
    else
        fprintf(stderr, "%6.1f s\n%s", seconds, done + 1 == total ? "\n" : "");
}

static outcome prepare_entries(session *s) {
    for (size_t i = 0; i < entry_count; i++) {
        if (!s->request->chosen[i])
            continue;
        step *next = &s->run.steps[s->run.step_count++];
        next->entry = entries[i];
        if (entries[i]->prepare)
            TRY(entries[i]->prepare(s->request->for_entries, &next->state));
    }
    return OUTCOME_OK;
}

static bool print_answer(const session *s) {
    const step *only = s->run.steps;
    return s->run.step_count == 1 && only->entry->answer &&
           only->entry->answer(only->state, job_speaks() ? stdout : NULL);
}

static outcome join_path(const char *folder, const char *name, char **path) {
    if (asprintf(path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) >= 0)
        return OUTCOME_OK;
    *path = NULL;
    return OUT_OF_MEMORY();
}

static outcome open_folder(session *s) {
    TRY(job_expand_path(s->request->folder, &s->folder));
    TRY(join_path(s->request->folder, "results.jsonl", &s->results_pattern));
    TRY(join_path(s->folder, "report.html", &s->report_path));
    TRY(make_folders(s->folder));
    TRY(sink_add_file(s->run.sink, s->results_pattern));
    return job_get()->rank == 0 ? move_aside(s->report_path, ".html") : OUTCOME_OK;
}

static outcome check_meters(const target_list *targets) {
    for (const target *each = targets->items; each < targets->items + targets->count; each++) {
        energy_meter *meter = NULL;
        const outcome opened = metering_open_meter(each->info.kind, &each->hardware, &meter);
        meter_close(meter);
        if (opened)
            return FAIL(opened, "--energy on %s: %s", each->info.name, failure_message());
    }
    return OUTCOME_OK;
}

/* Whatever can be refused is refused before any file is touched. */
static outcome check_request(session *s) {
    const options *given = s->request->given;
    s->run.quick = options_text(given, "quick") != NULL;
    s->run.energy = options_text(given, "energy") != NULL;
    s->run.in_survey = s->request->folder != NULL;
    s->run.progress = job_get()->rank == 0 && isatty(STDERR_FILENO) ? show_progress : NULL;
    TRY(options_positive(given, "time-limit", &s->run.time_limit));
    TRY(prepare_entries(s));
    s->answered = print_answer(s);
    if (s->answered)
        return fflush(stdout) == 0 && !ferror(stdout)
                   ? OUTCOME_OK
                   : FAIL(OUTCOME_FAILED, "cannot write to standard output");
    TRY(machine_load(&s->run.machine));
    TRY(targets_open(&s->run.targets, &s->run.machine, options_text(given, "device"),
                     s->request->fallback));
    return s->run.energy ? check_meters(&s->run.targets) : OUTCOME_OK;
}

static outcome open_outputs(session *s) {
    const char *json = options_text(s->request->given, "json");
    TRY(sink_create(&s->run.sink));
    if (s->request->folder)
        TRY(open_folder(s));
    return json ? sink_add_file(s->run.sink, json) : OUTCOME_OK;
}

static outcome read_back(session *s) {
    size_t bytes = 0;
    const char *text = sink_text(s->run.sink, &bytes);
    s->collected = results_create();
    FILE *lines = s->collected ? fmemopen((void *)text, bytes, "r") : NULL;
    if (!lines)
        return OUT_OF_MEMORY();
    const outcome result = results_read_stream(s->collected, lines, "this run");
    fclose(lines);
    return result;
}

static outcome report(session *s) {
    const options *given = s->request->given;
    const char *json = options_text(given, "json");
    const bool print = !(json && strcmp(json, "-") == 0);
    /* Input that was refused part of the way in gets its one error, and no table. */
    if (job_get()->rank != 0 || s->run.worst == OUTCOME_BAD_INPUT || (!print && !s->folder))
        return OUTCOME_OK;
    TRY(read_back(s));
    if (print) {
        const terminal_style style = {terminal_color(stdout), options_text(given, "all") != NULL};
        TRY(report_terminal(s->collected, style, stdout));
    }
    if (s->folder)
        TRY(report_html(s->collected, s->report_path));
    if (s->folder && print)
        printf("\nThe report is %s, with results.jsonl beside it.\n", s->report_path);
    return OUTCOME_OK;
}

static outcome verdict(const run *all) {
    if (stop_signal())
        return FAIL(OUTCOME_STOPPED, "interrupted; the finished records are kept");
    if (all->failures > 1)
        return FAIL(all->worst, "%s (and %zu more failed)", all->first_failure, all->failures - 1);
    return all->failures ? FAIL(all->worst, "%s", all->first_failure) : OUTCOME_OK;
}

static outcome session_run(session *s) {
    job_get();
    TRY(job_agree(check_request(s)));
    if (s->answered)
        return OUTCOME_OK;
    stop_catch_signals();
    TRY(job_agree(open_outputs(s)));
    TRY(run_execute(&s->run));
    TRY(sink_merge(s->run.sink));
    const outcome reported = report(s);
    return job_agree(reported ? reported : verdict(&s->run));
}

outcome measure_and_report(const measuring *request) {
    session *s = calloc(1, sizeof *s);
    if (!s)
        return OUT_OF_MEMORY();
    s->request = request;
    const outcome result = session_run(s);
    session_destroy(s);
    return result;
}
