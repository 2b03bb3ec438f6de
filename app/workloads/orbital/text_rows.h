/* Reads the text that Fortran programs write: rows of words and numbers, with any line ending. */
#ifndef APP_WORKLOADS_ORBITAL_TEXT_ROWS_H
#define APP_WORKLOADS_ORBITAL_TEXT_ROWS_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_ROW_BYTES = 1 << 14, MAX_ROW_WORDS = 16 };

/* Set `stream` and `name`, and zero the rest. */
typedef struct text_rows {
    FILE *stream;
    const char *name;
    int64_t line;
    bool unterminated;              /* the file ends within this row */
    char text[MAX_ROW_BYTES];       /* in lower case, trimmed; empty at the end of the file */
    char as_written[MAX_ROW_BYTES]; /* the same in its own case, and never split */
    char *words[MAX_ROW_WORDS];
    size_t word_count;
} text_rows;

/* Moves to the next row that is not blank. */
outcome rows_next(text_rows *rows);

/* Cuts the row's text into words, at blanks and equals signs. Keeps the first MAX_ROW_WORDS. */
void rows_split(text_rows *rows);

/* Each is false unless that word exists and is wholly a number in range. */
bool rows_integer(const text_rows *rows, size_t word, int64_t least, int64_t most, int64_t *value);
bool rows_real(const text_rows *rows, size_t word, double largest, double *value);

/* Sets the failure's message, after the file's name and a line. */
void rows_set_failure(const text_rows *rows, int64_t line, const char *format, ...) PRINTF_LIKE(3);
#define REFUSE_LINE(rows, line, ...) (rows_set_failure(rows, line, __VA_ARGS__), OUTCOME_BAD_INPUT)
#define REFUSE_ROW(rows, ...) REFUSE_LINE(rows, (rows)->line, __VA_ARGS__)
/* Ends the message for a file that stops early. */
#define TRY_WHOLE_FILE ": copy it again, or check that its program finished"

#endif
