/* headroom workload: one workload, on its built-in case or the user's input. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "cli/reading.h"

#include <string.h>

static const option_spec workload_options[] = {
    {"energy", NULL, "keep the work going long enough to measure its joules"},
    {0},
};

static void accept_workload_options(options *given, int argc, char **argv) {
    const size_t before = given->count;
    measuring_accept_named(given, argc, argv, ENTRY_WORKLOAD);
    /* With no workload named, let the complaint be of the name and not of its options. */
    for (size_t i = 0, named = given->count - before; !named && i < entry_count; i++)
        if (entries[i]->kind == ENTRY_WORKLOAD)
            options_accept(given, entries[i]->options);
}

static void print_workloads(const options *given, FILE *out) {
    measuring_print_help(given, ENTRY_WORKLOAD, out);
}

static outcome check_outputs(const options *given) {
    for (size_t i = 0; i < given->count; i++) {
        const char *path = options_output_path(given, i), *name = given->specs[i]->name;
        if (!path)
            continue;
        if (strcmp(path, "-") == 0)
            return FAIL(OUTCOME_BAD_INPUT,
                        "--%s needs a file's name: standard output is for results", name);
        TRY(options_keep_apart(given, name));
        TRY(refuse_results_name(name, path));
    }
    return OUTCOME_OK;
}

static outcome run_workload(const options *given) {
    if (given->operand_count == 0)
        return FAIL(OUTCOME_BAD_INPUT, "name a workload; 'headroom workload --help' lists them");
    size_t index = 0;
    TRY(entry_find(given->operands[0], ENTRY_WORKLOAD, &index));
    options rest = *given;
    rest.operands++;
    rest.operand_count--;
    if (rest.operand_count > 0 && !entries[index]->operands)
        return FAIL(OUTCOME_BAD_INPUT, "unexpected '%s'", rest.operands[0]);
    TRY(check_outputs(given));
    measuring request = {.given = given, .for_entries = &rest, .fallback = FASTEST_DEVICE};
    request.chosen[index] = true;
    return measure_and_report(&request);
}

const command workload_command = {
    .name = "workload",
    .usage = "NAME [options]",
    .summary = "run one verified workload, on its built-in case or your input",
    .help = "Runs one workload, by default on this rank's GPU or, with none, on the CPU.",
    .options = workload_options,
    .measures = true,
    .accept_more = accept_workload_options,
    .print_more_help = print_workloads,
    .run = run_workload,
};
