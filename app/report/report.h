/* The three ways to show results. A path of "-" is standard output. */
#ifndef APP_REPORT_REPORT_H
#define APP_REPORT_REPORT_H

#include "results/reader.h"

#include <stdbool.h>

typedef struct terminal_style {
    bool color;
    bool all; /* also the curves, and the records without a headline */
} terminal_style;

outcome report_terminal(const results *all, terminal_style style, FILE *out);
outcome report_html(const results *all, const char *path);
outcome report_csv(const results *all, const char *path);

#endif
