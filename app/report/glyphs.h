/* Walks text from a results file, which may hold anything, one printable character at a time. */
#ifndef APP_REPORT_GLYPHS_H
#define APP_REPORT_GLYPHS_H

#include <stddef.h>
#include <stdint.h>

typedef struct glyph {
    char text[5];   /* in UTF-8 */
    size_t columns; /* on a terminal */
} glyph;

/* Takes the next character from a text that has one. White space becomes a space. Other controls,
 * marks that reorder text, and broken UTF-8 become '?'. */
glyph glyph_next(const char **text);

size_t text_columns(const char *text);

#endif
