#include "probes/halo/number_lines.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void lines_set_failure(const char *name, int64_t line, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    failure_set("%s:%" PRId64 ": %s", name, line > 0 ? line : 1, cause);
}

static outcome unreadable(const char *name) {
    return FAIL(OUTCOME_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
}

outcome lines_open(const char *path, FILE **stream) {
    *stream = fopen(path, "r");
    return *stream ? OUTCOME_OK : unreadable(path);
}

static int peek(number_lines *lines) {
    return ungetc(getc_unlocked(lines->stream), lines->stream);
}

/* Gives CR LF and a lone CR as LF. */
static void advance(number_lines *lines) {
    lines->ahead = getc_unlocked(lines->stream);
    if (lines->ahead != '\r')
        return;
    if (peek(lines) == '\n')
        getc_unlocked(lines->stream);
    lines->ahead = '\n';
}

static outcome refuse_binary(const number_lines *lines) {
    return REFUSE_HERE(lines, "a zero byte: the file is binary, compressed or UTF-16, and must be "
                              "plain text");
}

static outcome finish_line(number_lines *lines) {
    for (; lines->ahead != '\n' && lines->ahead != EOF; advance(lines))
        if (lines->ahead == 0)
            return refuse_binary(lines);
    return OUTCOME_OK;
}

static void skip_byte_order_mark(number_lines *lines) {
    for (const char *mark = "\xef\xbb\xbf"; *mark && lines->ahead == (unsigned char)*mark; mark++)
        advance(lines);
}

outcome lines_next(number_lines *lines, bool *found) {
    do {
        if (lines->line > 0)
            TRY(finish_line(lines));
        if (lines->ahead != EOF)
            advance(lines);
        if (lines->line == 0)
            skip_byte_order_mark(lines);
        *found = lines->ahead != EOF;
        lines->line += *found;
    } while (lines->ahead == '%');
    return ferror(lines->stream) ? unreadable(lines->name) : OUTCOME_OK;
}

bool lines_at_end(number_lines *lines) {
    while (lines->ahead != '\n' && isspace(lines->ahead))
        advance(lines);
    return lines->ahead == '\n' || lines->ahead == EOF;
}

/* METIS would take the 1 of "1.5" or "1,5", and drop the rest of the line without a word. */
static outcome check_ending(number_lines *lines, int64_t value) {
    const int next = lines->ahead;
    if (next == 0)
        return refuse_binary(lines);
    if (next != EOF && !isspace(next) && next != '%' && isdigit(peek(lines)))
        return REFUSE_HERE(lines,
                           "'%c' after %" PRId64 ": numbers must be whole, and parted by blanks",
                           isprint(next) ? next : '?', value);
    return OUTCOME_OK;
}

outcome lines_number(number_lines *lines, int64_t *value, bool *found) {
    *found = false;
    if (lines_at_end(lines))
        return OUTCOME_OK;
    const int first = lines->ahead;
    if ((first == '-' || first == '+') && isdigit(peek(lines)))
        advance(lines);
    *found = isdigit(lines->ahead);
    if (!*found)
        return first == 0 ? refuse_binary(lines) : OUTCOME_OK;
    int64_t size = 0;
    for (; isdigit(lines->ahead); advance(lines)) {
        if (size >= INT64_MAX / 100)
            return REFUSE_HERE(lines, "a number is too large");
        size = 10 * size + (lines->ahead - '0');
    }
    *value = first == '-' ? -size : size;
    return check_ending(lines, *value);
}
