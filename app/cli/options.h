/* A command line, parsed against tables of options. */
#ifndef APP_CLI_OPTIONS_H
#define APP_CLI_OPTIONS_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A table ends with a zeroed row. A placeholder with FILE, PATH or OUT in it marks a file's name,
 * which keeps outputs off that file. OUT is for what a workload writes. */
typedef struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder in the help; NULL for a flag */
    const char *help;
} option_spec;

enum { MAX_OPTIONS = 64 };

typedef struct options {
    const option_spec *specs[MAX_OPTIONS];
    const char *values[MAX_OPTIONS]; /* NULL where not given */
    size_t count;
    char *const *operands; /* what is left when the options are gone */
    size_t operand_count;
} options;

/* Adds a table, which may be NULL, to a zeroed `options`. Of two with one name, the first stays. */
void options_accept(options *given, const option_spec *table);

/* Parses argv[1..], which it reorders and points into. */
outcome options_parse(options *given, int argc, char **argv);

/* The option's value, "" for a flag that was given, or NULL. */
const char *options_text(const options *given, const char *name);

/* The value of option number `i`, if it was given and names a file that a workload writes. */
const char *options_output_path(const options *given, size_t i);

/* Refuses an option that is to write the file which another one names. */
outcome options_keep_apart(const options *given, const char *name);

/* Each of these leaves its output alone when the option is absent. */
outcome options_integer(const options *given, const char *name, int64_t least, int64_t most,
                        int64_t *value);
outcome options_positive(const options *given, const char *name, double *value);
/* Exactly `count` finite numbers with one of `separators` between them, as in 4x5x6 or 1,2,3. */
outcome options_numbers(const options *given, const char *name, const char *separators,
                        size_t count, double *values);
/* One to three whole numbers from 1 to `most`, as in 64 or 64x32x16. `count` is how many were
 * given, and the extents after them become 1. */
outcome options_extents(const options *given, const char *name, int64_t most, int64_t extents[3],
                        size_t *count);
/* One of `choices`, in any letter case. */
outcome options_choice(const options *given, const char *name, const char *const *choices,
                       size_t count, size_t *chosen);

void options_print_help(const option_spec *table, FILE *out);

#endif
