/* Short pieces of text for people: quantities, and the name that a typist meant. */
#ifndef APP_SUPPORT_TEXT_H
#define APP_SUPPORT_TEXT_H

#include "support/outcome.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returned by value, so `text_bytes(n).text` lasts to the end of the full expression. */
typedef struct phrase {
    char text[256];
} phrase;

phrase text_format(const char *format, ...) PRINTF_LIKE(1);

/* "1 level", "96 levels". */
phrase text_count(int64_t count, const char *noun);

/* Three significant digits under a decimal prefix: "3.08 TB/s", "412 ns". */
phrase text_quantity(double value, const char *unit);

/* A size under a binary prefix: "32 KiB", "1.5 GiB". */
phrase text_bytes(uint64_t bytes);

/* " (did you mean 'PREFIXname'?)" for the nearest of `names`, or "" when none is near. */
phrase text_suggestion(const char *typed, const char *prefix, const char *const *names,
                       size_t count);

/* Takes the next item, in lower case, from a list parted by commas or spaces. False at its end. */
bool text_next_item(const char **list, phrase *item);

/* Replaces control characters with '?', so that a user's text cannot steer a terminal. */
void text_make_printable(char *text);

#endif
