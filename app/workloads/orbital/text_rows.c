#include "workloads/orbital/text_rows.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void rows_set_failure(const text_rows *rows, int64_t line, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const bool cut = rows->unterminated && line == rows->line;
    failure_set("%s:%" PRId64 ": %s%s", rows->name, line,
                cut ? "the file is cut short in this line: " : "", cause);
}

/* Gives CR LF and a lone CR as LF. */
static int next_byte(FILE *stream) {
    const int byte = getc_unlocked(stream);
    if (byte != '\r')
        return byte;
    const int after = getc_unlocked(stream);
    if (after != '\n' && after != EOF)
        ungetc(after, stream);
    return '\n';
}

static outcome read_line(text_rows *rows, int byte) {
    size_t length = 0;
    for (rows->line++; byte != '\n' && byte != EOF; byte = next_byte(rows->stream)) {
        if (byte == 0)
            return REFUSE_ROW(rows, "a zero byte: the file is binary, compressed or UTF-16, and "
                                    "must be plain text");
        if (length == MAX_ROW_BYTES - 1)
            return REFUSE_ROW(rows, "the line is longer than %d bytes", MAX_ROW_BYTES - 1);
        if (length > 0 || !isspace(byte)) {
            rows->as_written[length] = (char)byte;
            rows->text[length++] = (char)tolower(byte);
        }
        if (length == 3 && memcmp(rows->text, "\xef\xbb\xbf", 3) == 0)
            length = 0;
    }
    rows->unterminated = byte == EOF;
    while (length > 0 && isspace((unsigned char)rows->text[length - 1]))
        length--;
    rows->text[length] = rows->as_written[length] = '\0';
    return OUTCOME_OK;
}

outcome rows_next(text_rows *rows) {
    rows->text[0] = '\0';
    for (int byte; !rows->text[0] && (byte = next_byte(rows->stream)) != EOF;)
        TRY(read_line(rows, byte));
    if (ferror(rows->stream))
        return FAIL(OUTCOME_BAD_INPUT, "cannot read %s: %s", rows->name, strerror(errno));
    return OUTCOME_OK;
}

void rows_split(text_rows *rows) {
    char *rest = NULL;
    rows->word_count = 0;
    for (char *word = strtok_r(rows->text, " \t=", &rest); word && rows->word_count < MAX_ROW_WORDS;
         word = strtok_r(NULL, " \t=", &rest))
        rows->words[rows->word_count++] = word;
}

bool rows_integer(const text_rows *rows, size_t word, int64_t least, int64_t most, int64_t *value) {
    if (word >= rows->word_count)
        return false;
    char *end;
    *value = strtoll(rows->words[word], &end, 10);
    return !*end && *value >= least && *value <= most;
}

/* Fortran writes 1.0D-5, and 1.0-105 when the exponent has three digits. */
bool rows_real(const text_rows *rows, size_t word, double largest, double *value) {
    char spelt[128], *end;
    if (word >= rows->word_count || strlen(rows->words[word]) >= sizeof spelt / 2)
        return false;
    size_t length = 0;
    for (const char *at = rows->words[word]; *at; at++) {
        const bool sign = *at == '-' || *at == '+';
        if (sign && length > 0 && isdigit((unsigned char)at[-1]) && strlen(at) == 4)
            spelt[length++] = 'e';
        spelt[length++] = (char)(*at == 'd' ? 'e' : *at);
    }
    spelt[length] = '\0';
    *value = strtod(spelt, &end);
    return !*end && fabs(*value) <= largest;
}
