/* The room that a chart's text takes, so that labels can be kept apart without a browser. */
#ifndef APP_REPORT_EXTENT_H
#define APP_REPORT_EXTENT_H

#include "support/text.h"

#include <stdbool.h>

/* Arial, and the fonts that share its widths. */
#define CHART_FONTS "Arial, Helvetica, Liberation Sans, sans-serif"

/* In pixels, erring wide. */
double text_width(const char *text, double font_size, bool bold);

/* The text, cut short with an ellipsis if it is wider than `width`. */
phrase text_fitted(const char *text, double font_size, bool bold, double width);

/* A rectangle about its centre, turned clockwise by `angle` radians. */
typedef struct box {
    double x, y, width, height, angle;
} box;

box box_of_line(double x0, double y0, double x1, double y1, double thickness);
bool boxes_overlap(box a, box b);

/* `outer` is upright. */
bool box_within(box inner, box outer);

/* Moves rising positions as little as will leave them `gap` apart between `least` and `most`, where
 * they must fit. */
void spread_apart(double *positions, size_t count, double gap, double least, double most);

#endif
