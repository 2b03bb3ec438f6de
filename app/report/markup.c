#include "report/markup.h"

#include "report/glyphs.h"

#include <stdarg.h>
#include <string.h>

static void put_escaped(FILE *out, const char *text) {
    while (text && *text) {
        const glyph next = glyph_next(&text);
        if (strchr("&<>\"'", next.text[0]))
            fprintf(out, "&#%d;", next.text[0]);
        else
            fputs(next.text, out);
    }
}

void markup(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            fputc(*format, out);
        } else if (*format == 's') {
            put_escaped(out, va_arg(arguments, const char *));
        } else {
            fprintf(out, "%.1f", va_arg(arguments, double));
            format = strchr(format, 'f');
        }
    }
    va_end(arguments);
}
