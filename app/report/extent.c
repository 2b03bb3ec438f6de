#include "report/extent.h"

#include "report/glyphs.h"

#include <math.h>
#include <string.h>

/* In ems, by classes of like width. */
static double glyph_width(glyph letter, bool bold) {
    const char c = letter.text[0];
    if (letter.text[1])
        return strstr("µ×·", letter.text) ? 0.6 : 1.1;
    if (strchr(" .,/Iijl|'", c))
        return 0.28;
    if (strchr("():;![]-frt", c))
        return bold ? 0.39 : 0.34;
    if (strchr("%@MWmw", c))
        return c == '@' ? 1.02 : c == 'W' ? 0.95 : 0.89;
    if ((c >= 'A' && c <= 'Z') || c == '&')
        return strchr("GOQ", c) ? 0.78 : 0.73;
    if (c >= 'a' && c <= 'z')
        return bold && !strchr("aceksvxyz", c) ? 0.62 : 0.56;
    return c >= '0' && c <= '9' ? 0.56 : 0.62;
}

double text_width(const char *text, double font_size, bool bold) {
    double ems = 0;
    while (*text)
        ems += glyph_width(glyph_next(&text), bold);
    return ems * font_size;
}

phrase text_fitted(const char *text, double font_size, bool bold, double width) {
    if (text_width(text, font_size, bold) <= width)
        return text_format("%s", text);
    const char *end = text;
    double left = width / font_size - 1;
    for (const char *next = text; *next && left >= 0;) {
        end = next;
        left -= glyph_width(glyph_next(&next), bold);
    }
    return text_format("%.*s…", (int)(end - text), text);
}

box box_of_line(double x0, double y0, double x1, double y1, double thickness) {
    return (box){(x0 + x1) / 2, (y0 + y1) / 2, hypot(x1 - x0, y1 - y0), thickness,
                 atan2(y1 - y0, x1 - x0)};
}

/* How far a box reaches from its centre in a direction. */
static double reach(box shape, double direction) {
    const double turn = shape.angle - direction;
    return (fabs(cos(turn)) * shape.width + fabs(sin(turn)) * shape.height) / 2;
}

/* Two rectangles are apart exactly if they are so along one of their four edges' directions. */
bool boxes_overlap(box a, box b) {
    const double dx = b.x - a.x, dy = b.y - a.y;
    if (fmax(fabs(dx), fabs(dy)) > (a.width + a.height + b.width + b.height) / 2)
        return false;
    const double directions[] = {a.angle, a.angle + M_PI_2, b.angle, b.angle + M_PI_2};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const double along = directions[i];
        if (fabs(dx * cos(along) + dy * sin(along)) >= reach(a, along) + reach(b, along))
            return false;
    }
    return true;
}

bool box_within(box inner, box outer) {
    return fabs(inner.x - outer.x) + reach(inner, 0) <= outer.width / 2 &&
           fabs(inner.y - outer.y) + reach(inner, M_PI_2) <= outer.height / 2;
}

/* With the gaps taken out this is isotonic regression: a run that is out of order takes its mean.
 */
void spread_apart(double *positions, size_t count, double gap, double least, double most) {
    for (size_t i = 0; i < count; i++) {
        double sum = positions[i] - gap * (double)i;
        size_t first = i;
        while (first > 0 && positions[first - 1] > sum / (double)(i - first + 1))
            sum += positions[--first];
        for (size_t j = first; j <= i; j++)
            positions[j] = sum / (double)(i - first + 1);
    }
    const double highest_start = most - gap * ((double)count - 1);
    for (size_t i = 0; i < count; i++)
        positions[i] = fmax(least, fmin(positions[i], highest_start)) + gap * (double)i;
}
