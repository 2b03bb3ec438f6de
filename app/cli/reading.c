#include "cli/reading.h"

#include "analysis/wording.h"
#include "measure/job.h"
#include "support/output_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WARNINGS = 20 };

outcome read_results(char *const *paths, size_t count, results **made) {
    results *all = *made = results_create();
    TRY(all ? results_read_paths(all, paths, count) : OUT_OF_MEMORY());
    for (size_t i = 0; i < all->warnings.count && i < MOST_WARNINGS; i++)
        print_warning("%s", all->warnings.items[i]);
    if (all->warnings.count > MOST_WARNINGS)
        print_warning("%zu lines were cut off in all", all->warnings.count);
    return OUTCOME_OK;
}

static bool would_replace(const char *path, const char *other) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && same_file(path, other);
}

static outcome would_spoil_results(const char *option, const char *path) {
    return FAIL(OUTCOME_BAD_INPUT, "--%s names the file to write, and %s is a results file", option,
                path);
}

outcome refuse_results_name(const char *option, const char *path) {
    return is_results_name(path) ? would_spoil_results(option, path) : OUTCOME_OK;
}

static outcome refuse_overwriting(const options *given, const char *option) {
    const char *path = options_text(given, option);
    if (!path)
        return OUTCOME_OK;
    TRY(refuse_results_name(option, path));
    for (size_t i = 0; i < given->operand_count; i++)
        if (would_replace(path, given->operands[i]))
            return would_spoil_results(option, path);
    return options_keep_apart(given, option);
}

static outcome refuse_clashing_outputs(const options *given, const char *first,
                                       const char *second) {
    /* keep_apart sees only regular files, and two outputs would also spoil one pipe. */
    const char *path = options_text(given, first);
    if (same_text(path, options_text(given, second)))
        return FAIL(OUTCOME_BAD_INPUT, "--%s and --%s cannot both write to %s", first, second,
                    same_text(path, "-") ? "standard output" : path);
    TRY(refuse_overwriting(given, first));
    return refuse_overwriting(given, second);
}

outcome with_outputs(const options *given, const char *first, const char *second,
                     outcome (*run)(const options *given)) {
    options expanded = *given;
    char *paths[MAX_OPTIONS] = {0};
    outcome result = OUTCOME_OK;
    job_keep_off_mpi(getpid());
    for (size_t i = 0; i < given->count && result == OUTCOME_OK; i++) {
        const char *name = given->specs[i]->name;
        if (given->values[i] && (same_text(name, first) || same_text(name, second))) {
            result = job_expand_path(given->values[i], &paths[i]);
            expanded.values[i] = paths[i];
        }
    }
    result = result ? result : refuse_clashing_outputs(&expanded, first, second);
    result = result ? result : run(&expanded);
    for (size_t i = 0; i < given->count; i++)
        free(paths[i]);
    return result;
}
