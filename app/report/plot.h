/* A chart as SVG that stands alone: it carries its own title, colours and font. */
#ifndef APP_REPORT_PLOT_H
#define APP_REPORT_PLOT_H

#include "report/scale.h"
#include "results/pool.h"

#include <stdio.h>

enum { PLOT_COLORS = 6 };

/* Told apart with any common colour blindness, and dark enough for text. */
extern const char *const plot_colors[PLOT_COLORS];
#define PLOT_INK "#1b2330"
#define PLOT_GREY "#5b6675"

/* In the order drawn. */
typedef enum trace_style {
    TRACE_BAND,   /* a stripe between its points' x, labelled near the first one's y */
    TRACE_SLOPE,  /* a straight line, labelled along itself */
    TRACE_RULE,   /* a line, labelled in the right margin */
    TRACE_DASHED, /* the same, dashed */
    TRACE_CURVE,  /* the same, through marks */
    TRACE_DOTS,   /* rings alone */
    TRACE_PIN     /* a large mark, labelled beside it, with a stalk to a second point if any */
} trace_style;

typedef struct plot_point {
    double x, y;
    const char *hint; /* shown on hovering; may be NULL */
} plot_point;

typedef struct trace {
    trace_style style;
    const char *color;
    const char *label; /* may be NULL; left out if there is no room for it */
    LIST_OF(plot_point) points;
} trace;

typedef struct plot {
    pool *memory;
    const char *title, *subtitle;
    double width, height;
    scale x, y;
    LIST_OF(trace *) traces;
} plot;

trace *plot_trace(plot *chart, trace_style style, const char *color, const char *label);

/* Widens the axes to take the point, or leaves it out if it cannot be drawn. */
void plot_add(plot *chart, trace *line, plot_point point);

/* Fixes the axes' ranges, so that lines can be added which run from edge to edge. */
void plot_fix_axes(plot *chart);

/* The axes must have been fixed. */
void plot_write(plot *chart, FILE *out);

#endif
