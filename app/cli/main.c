/* Finds the command, parses its options, and turns its outcome into the exit status. */
#include "cli/command.h"
#include "cli/measuring.h"
#include "cli/terminal.h"
#include "measure/job.h"
#include "measure/stop.h"
#include "probes/halo/with_metis.h"
#include "support/text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const command *const commands[] = {&survey_command,   &devices_command, &probe_command,
                                          &workload_command, &profile_command, &report_command,
                                          &compare_command,  &check_command,   &simulate_command};

static const option_spec general_options[] = {
    {"color", "WHEN", "auto, always or never; auto heeds NO_COLOR"},
    {"help", NULL, "show this"},
    {0},
};

static outcome print_overview(void) {
    puts("Headroom measures what a machine can do, and how close real code gets.\n\n"
         "usage: headroom COMMAND [options]\n\ncommands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-10s  %s\n", commands[i]->name, commands[i]->summary);
    puts("\nStart with 'headroom survey'. 'headroom COMMAND --help' says more, and\n"
         "'headroom --version' what was built.");
    return OUTCOME_OK;
}

static outcome print_version(void) {
    printf("headroom %s\ncompiler: %s\nCUDA: %s\nHIP: %s\nMPI: %s\nMETIS: %s\n", hr_version(),
           HEADROOM_COMPILER, *HEADROOM_CUDA_VERSION ? HEADROOM_CUDA_VERSION : "not built",
           *HEADROOM_HIP_BUILT ? HEADROOM_HIP_BUILT : "not built",
           *job_mpi_version().text ? job_mpi_version().text : "not built",
           *metis_version().text ? metis_version().text : "not built");
    return OUTCOME_OK;
}

static outcome print_help(const command *chosen, const options *given) {
    printf("usage: headroom %s %s\n\n%s\n\noptions:\n", chosen->name, chosen->usage,
           chosen->help ? chosen->help : chosen->summary);
    options_print_help(chosen->options, stdout);
    options_print_help(chosen->measures ? measuring_options : NULL, stdout);
    options_print_help(general_options, stdout);
    if (chosen->print_more_help)
        chosen->print_more_help(given, stdout);
    return OUTCOME_OK;
}

static outcome run_command(const command *chosen, int argc, char **argv) {
    options given = {0};
    options_accept(&given, chosen->options);
    options_accept(&given, chosen->measures ? measuring_options : NULL);
    options_accept(&given, general_options);
    if (chosen->accept_more)
        chosen->accept_more(&given, argc, argv);
    TRY(options_parse(&given, argc, argv));
    if (options_text(&given, "help"))
        return print_help(chosen, &given);
    TRY(terminal_configure(&given));
    TRY(options_keep_apart(&given, "json"));
    return chosen->run(&given);
}

static outcome dispatch(int argc, char **argv) {
    static char help[] = "--help";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        argv[i] = strcmp(argv[i], "-h") == 0 ? help : argv[i];
    if (argc > 2 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = help;
    }
    if (argc < 2 || strcmp(argv[1], help) == 0 || strcmp(argv[1], "help") == 0)
        return print_overview();
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    const char *names[COUNT_OF(commands) + 2] = {help, "--version"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i]->name) == 0)
            return run_command(commands[i], argc - 1, argv + 1);
        names[i + 2] = commands[i]->name;
    }
    return FAIL(OUTCOME_BAD_INPUT, "unknown %s '%s'%s; see 'headroom --help'",
                argv[1][0] == '-' ? "option" : "command", argv[1],
                text_suggestion(argv[1], "", names, COUNT_OF(names)).text);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit then fails the write, like a full disk */
    outcome result = job_remember_command(argc, argv);
    result = result ? result : dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && result == OUTCOME_OK)
        result = FAIL(OUTCOME_FAILED, "cannot write standard output: %s", strerror(errno));
    if (result != OUTCOME_OK && *failure_message())
        print_notice("%s", failure_message());
    stop_pass_on_signal();
    const int status = result == OUTCOME_STOPPED ? OUTCOME_FAILED : (int)result;
    job_finish(status);
    return status;
}
