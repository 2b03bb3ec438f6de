/* headroom probe: chosen probes. */
#include "cli/command.h"
#include "cli/measuring.h"

static void accept_probe_options(options *given, int argc, char **argv) {
    measuring_accept_named(given, argc, argv, ENTRY_PROBE);
}

static void print_probes(const options *given, FILE *out) {
    measuring_print_help(given, ENTRY_PROBE, out);
}

static outcome run_probes(const options *given) {
    measuring request = {.given = given, .for_entries = given, .fallback = EVERY_DEVICE};
    size_t index = 0, count = 0;
    for (size_t i = 0; i < given->operand_count; i++) {
        const char *names = given->operands[i];
        for (phrase name; text_next_item(&names, &name); count++) {
            TRY(entry_find(name.text, ENTRY_PROBE, &index));
            request.chosen[index] = true;
        }
    }
    if (count == 0)
        return FAIL(OUTCOME_BAD_INPUT, "name a probe; 'headroom probe --help' lists them");
    return measure_and_report(&request);
}

const command probe_command = {
    .name = "probe",
    .usage = "NAME... [options]",
    .summary = "measure chosen limits of the machine",
    .help = "Runs the named probes, by default on the CPU and every GPU.",
    .measures = true,
    .accept_more = accept_probe_options,
    .print_more_help = print_probes,
    .run = run_probes,
};
