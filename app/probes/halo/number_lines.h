/* Reads METIS's kind of text: lines of whole numbers, of any length and with any line ending. A
 * line with % in its first column is a comment. A blank line is a line. */
#ifndef APP_PROBES_HALO_NUMBER_LINES_H
#define APP_PROBES_HALO_NUMBER_LINES_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set `stream` and `name`, and zero the rest. */
typedef struct number_lines {
    FILE *stream;
    const char *name;
    int64_t line; /* at the end of the file, the last one */
    int ahead;    /* the next byte of this line, or else '\n' or EOF */
} number_lines;

/* Opens a file to read, or says why not. The caller closes it. */
outcome lines_open(const char *path, FILE **stream);

/* Drops the rest of this line, and moves to the next that is no comment. */
outcome lines_next(number_lines *lines, bool *found);

/* Takes this line's next number. There is none at the line's end, or once other text has begun. */
outcome lines_number(number_lines *lines, int64_t *value, bool *found);

/* Whether only blanks are left in this line. */
bool lines_at_end(number_lines *lines);

/* Sets the failure's message, after the file's name and a line. */
void lines_set_failure(const char *name, int64_t line, const char *format, ...) PRINTF_LIKE(3);
#define REFUSE_AT(name, line, ...) (lines_set_failure(name, line, __VA_ARGS__), OUTCOME_BAD_INPUT)
#define REFUSE_HERE(lines, ...) REFUSE_AT((lines)->name, (lines)->line, __VA_ARGS__)

#endif
