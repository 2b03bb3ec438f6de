#include "cli/options.h"

#include "support/output_file.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t find(const options *given, const char *name) {
    size_t i = 0;
    while (i < given->count && strcmp(given->specs[i]->name, name) != 0)
        i++;
    return i;
}

void options_accept(options *given, const option_spec *table) {
    for (; table && table->name && given->count < MAX_OPTIONS; table++)
        if (find(given, table->name) == given->count)
            given->specs[given->count++] = table;
}

/* Says what is wrong with a word that looks like an option, if anything is. An abbreviation is
 * refused, since a later option could make it ambiguous and break the scripts that use it. */
static outcome check_word(const options *given, const char *word, bool accepted) {
    const char *start = word + strspn(word, "-");
    const phrase typed = text_format("%.*s", (int)strcspn(start, "="), start);
    const size_t i = find(given, typed.text);
    if (i < given->count && start == word + 2) {
        if (accepted)
            return OUTCOME_OK;
        return FAIL(OUTCOME_BAD_INPUT, "--%s %s", typed.text,
                    given->specs[i]->value ? "needs a value" : "takes no value");
    }
    const char *names[MAX_OPTIONS];
    for (size_t k = 0; k < given->count; k++)
        names[k] = given->specs[k]->name;
    return FAIL(OUTCOME_BAD_INPUT, "unknown option '%.*s'%s", (int)strcspn(word, "="), word,
                text_suggestion(typed.text, "--", names, given->count).text);
}

outcome options_parse(options *given, int argc, char **argv) {
    enum { OPERAND = 1, FIRST = 256 };
    struct option table[MAX_OPTIONS + 1] = {{0}};
    for (size_t i = 0; i < given->count; i++)
        table[i] = (struct option){given->specs[i]->name, given->specs[i]->value != NULL, NULL,
                                   FIRST + (int)i};
    size_t operands = 0;
    optind = 0;
    /* "-" hands over the operands in their turn, so `word` is always the one being read. */
    for (int word = 1, code; (code = getopt_long(argc, argv, "-:", table, NULL)) != -1;
         word = optind) {
        if (code == OPERAND) {
            argv[1 + operands++] = optarg;
            continue;
        }
        TRY(check_word(given, argv[word], code >= FIRST));
        if (optarg && (!*optarg || (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0)))
            return check_word(given, argv[word], false);
        given->values[code - FIRST] = optarg ? optarg : "";
    }
    while (optind < argc)
        argv[1 + operands++] = argv[optind++];
    given->operands = argv + 1;
    given->operand_count = operands;
    return OUTCOME_OK;
}

const char *options_text(const options *given, const char *name) {
    const size_t i = find(given, name);
    return i < given->count ? given->values[i] : NULL;
}

static const char *value_marked(const options *given, size_t i, const char *mark) {
    const char *placeholder = given->specs[i]->value;
    return placeholder && strstr(placeholder, mark) ? given->values[i] : NULL;
}

const char *options_output_path(const options *given, size_t i) {
    return value_marked(given, i, "OUT");
}

static const char *any_path(const options *given, size_t i) {
    const bool marked = value_marked(given, i, "FILE") || value_marked(given, i, "PATH");
    return marked ? given->values[i] : options_output_path(given, i);
}

outcome options_keep_apart(const options *given, const char *name) {
    const size_t own = find(given, name);
    for (size_t i = 0; i < given->count; i++)
        if (i != own)
            TRY(keep_apart(name, options_text(given, name),
                           text_format("--%s", given->specs[i]->name).text, any_path(given, i)));
    return OUTCOME_OK;
}

outcome options_integer(const options *given, const char *name, int64_t least, int64_t most,
                        int64_t *value) {
    const char *text = options_text(given, name);
    if (!text)
        return OUTCOME_OK;
    char *end = NULL;
    errno = 0;
    const int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || errno || number < least || number > most)
        return FAIL(OUTCOME_BAD_INPUT,
                    "--%s is '%s'; it takes a whole number from %" PRId64 " to %" PRId64, name,
                    text, least, most);
    *value = number;
    return OUTCOME_OK;
}

/* Digits, signs, points and exponents only: strtod alone would read the "0x5" of "0x5x5". */
static bool read_numbers(const char *text, const char *separators, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        const size_t length = strspn(text, " +-.0123456789eE");
        const phrase digits = text_format("%.*s", (int)length, text);
        char *end = NULL;
        values[i] = strtod(digits.text, &end);
        if (end == digits.text || end[strspn(end, " ")] || !isfinite(values[i]) ||
            length >= sizeof digits.text)
            return false;
        text += length;
        if (i + 1 < count && (!*text || !strchr(separators, tolower((unsigned char)*text++))))
            return false;
    }
    return *text == '\0';
}

outcome options_positive(const options *given, const char *name, double *value) {
    const char *text = options_text(given, name);
    double number = 0;
    if (!text)
        return OUTCOME_OK;
    if (!read_numbers(text, "", 1, &number) || number <= 0)
        return FAIL(OUTCOME_BAD_INPUT, "--%s is '%s'; it takes a number above 0", name, text);
    *value = number;
    return OUTCOME_OK;
}

outcome options_numbers(const options *given, const char *name, const char *separators,
                        size_t count, double *values) {
    const char *text = options_text(given, name);
    if (!text || read_numbers(text, separators, count, values))
        return OUTCOME_OK;
    return FAIL(OUTCOME_BAD_INPUT, "--%s is '%s'; it takes %zu numbers, as %s", name, text, count,
                given->specs[find(given, name)]->value);
}

outcome options_extents(const options *given, const char *name, int64_t most, int64_t extents[3],
                        size_t *count) {
    const char *text = options_text(given, name);
    if (!text)
        return OUTCOME_OK;
    double numbers[3] = {1, 1, 1};
    size_t found = 1;
    while (found <= 3 && !read_numbers(text, "x,", found, numbers))
        found++;
    for (size_t i = 0; i < 3; i++)
        if (found > 3 || numbers[i] < 1 || numbers[i] > fmin((double)most, 0x1p53) ||
            numbers[i] != trunc(numbers[i]))
            return FAIL(OUTCOME_BAD_INPUT,
                        "--%s is '%s'; it takes whole numbers from 1 to %" PRId64 ", as %s", name,
                        text, most, given->specs[find(given, name)]->value);
    for (size_t i = 0; i < 3; i++)
        extents[i] = (int64_t)numbers[i];
    *count = found;
    return OUTCOME_OK;
}

outcome options_choice(const options *given, const char *name, const char *const *choices,
                       size_t count, size_t *chosen) {
    const char *text = options_text(given, name);
    phrase all = {""};
    for (size_t i = 0; text && i < count; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *chosen = i;
            return OUTCOME_OK;
        }
        all = text_format("%s%s%s", all.text,
                          i == 0          ? ""
                          : i + 1 < count ? ", "
                                          : " or ",
                          choices[i]);
    }
    return text ? FAIL(OUTCOME_BAD_INPUT, "--%s is '%s'; it takes %s", name, text, all.text)
                : OUTCOME_OK;
}

void options_print_help(const option_spec *table, FILE *out) {
    for (; table && table->name; table++) {
        const phrase left = text_format("--%s %s", table->name, table->value ? table->value : "");
        fprintf(out, "  %-21s  %s\n", left.text, table->help);
    }
}
