/* headroom report: shows saved results. It starts neither MPI nor a GPU. */
#include "report/report.h"
#include "analysis/wording.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "results/saved.h"

#include <string.h>
#include <sys/stat.h>

static const option_spec report_options[] = {
    {"html", "FILE", "write the report as one self-contained page; - is standard output"},
    {"csv", "FILE", "write every record as a row of CSV; - is standard output"},
    {"all", NULL, "also print the curves, the other records, and all of a profile's rows"},
    {0},
};

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A slip such as `--csv *.jsonl` must not cost the user their results. */
static outcome check_output(const options *given, const char *option) {
    const char *path = options_text(given, option);
    if (!path)
        return OUTCOME_OK;
    bool is_results = same_text(strrchr(path, '.'), ".jsonl");
    for (size_t i = 0; i < given->operand_count; i++)
        is_results |= same_file(path, given->operands[i]);
    if (is_results)
        return FAIL(OUTCOME_BAD_INPUT, "--%s names the file to write, and %s is a results file",
                    option, path);
    return OUTCOME_OK;
}

static outcome check_usage(const options *given) {
    TRY(check_output(given, "html"));
    TRY(check_output(given, "csv"));
    if (given->operand_count == 0)
        return FAIL(OUTCOME_BAD_INPUT, "report needs a results file, or a folder of them");
    if (same_text(options_text(given, "html"), options_text(given, "csv")))
        return FAIL(OUTCOME_BAD_INPUT, "--html and --csv cannot both write to %s",
                    options_text(given, "csv"));
    return OUTCOME_OK;
}

static outcome read_all(const options *given, results *all) {
    for (size_t i = 0; i < given->operand_count; i++) {
        const char *path = given->operands[i];
        TRY(same_text(path, "-") ? results_read_stream(all, stdin, "standard input")
                                 : results_read_path(all, path));
    }
    for (size_t i = 0; i < all->warnings.count; i++)
        print_warning("%s", all->warnings.items[i]);
    return OUTCOME_OK;
}

static outcome show(const options *given, results *all) {
    const char *html = options_text(given, "html"), *csv = options_text(given, "csv");
    TRY(read_all(given, all));
    if (html)
        TRY(report_html(all, html));
    if (csv)
        TRY(report_csv(all, csv));
    if (same_text(html, "-") || same_text(csv, "-"))
        return OUTCOME_OK;
    const terminal_style style = {terminal_color(stdout), options_text(given, "all") != NULL};
    return report_terminal(all, style, stdout);
}

static outcome run_report(const options *given) {
    TRY(check_usage(given));
    results *all = results_create();
    const outcome result = all ? show(given, all) : FAIL(OUTCOME_FAILED, "out of memory");
    results_destroy(all);
    return result;
}

const command report_command = {
    .name = "report",
    .usage = "PATH... [--html FILE] [--csv FILE] [--all]",
    .summary = "show saved results, or make a page or a CSV of them",
    .help = "A PATH is a results file, a folder that is searched for *.jsonl, or - for standard\n"
            "input. Where a figure was measured twice, the later run's is shown.",
    .options = report_options,
    .run = run_report,
};
