/* Writes HTML and SVG so that text cannot become markup. */
#ifndef APP_REPORT_MARKUP_H
#define APP_REPORT_MARKUP_H

#include "support/outcome.h"

#include <stdio.h>

/* Like fprintf, but knows only %s, which it escapes, %.1f and %%. A NULL text is empty. */
void markup(FILE *out, const char *format, ...) PRINTF_LIKE(2);

#endif
