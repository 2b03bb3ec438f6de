#include "report/screen.h"

#include "report/cells.h"
#include "report/glyphs.h"

#include <string.h>

const char *const tone_colors[TONE_GOOD + 1] = {
    [TONE_BAD] = "1;31", [TONE_DOUBTFUL] = "33", [TONE_PLAIN] = NULL, [TONE_GOOD] = "32"};

void end_line(screen *to) {
    fputc('\n', to->out);
    to->column = 0;
}

static void move_to(screen *to, size_t column) {
    for (; to->column < column; to->column++)
        fputc(' ', to->out);
}

static void set_color(const screen *to, const char *color) {
    if (to->style.color && color)
        fprintf(to->out, "\033[%sm", color);
}

static size_t word_columns(const char *text) {
    size_t columns = 0;
    while (*text && *text != ' ')
        columns += glyph_next(&text).columns;
    return columns;
}

void print_text(screen *to, size_t column, const char *color, const char *text) {
    if (!*text)
        return;
    move_to(to, column);
    set_color(to, color);
    while (*text) {
        const glyph next = glyph_next(&text);
        const bool space = next.text[0] == ' ';
        if (to->column + next.columns + (space ? word_columns(text) : 0) > WIDTH) {
            end_line(to);
            move_to(to, column);
            if (space)
                continue;
        }
        fputs(next.text, to->out);
        to->column += next.columns;
    }
    set_color(to, color ? "0" : NULL);
}

void print_right(screen *to, size_t end, const char *color, const char *text) {
    const size_t columns = text_columns(text), least = to->column + 1;
    const size_t start = end > least + columns ? end - columns : least;
    if (start + columns > WIDTH && *text)
        end_line(to);
    print_text(to, start + columns > WIDTH ? INDENT : start, color, text);
}

void print_line(screen *to, size_t column, const char *color, const char *text) {
    print_text(to, column, color, text);
    end_line(to);
}

void print_findings(screen *to) {
    const finding_list findings = to->whole->findings;
    if (findings.count > 0)
        end_line(to);
    for (size_t i = 0; i < findings.count; i++) {
        print_text(to, 0, tone_colors[findings.items[i].tone],
                   finding_label(findings.items[i].tone));
        print_line(to, strlen("Problem") + GAP, NULL, findings.items[i].text);
    }
}
