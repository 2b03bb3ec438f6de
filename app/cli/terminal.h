/* Whether to colour what is printed. */
#ifndef APP_CLI_TERMINAL_H
#define APP_CLI_TERMINAL_H

#include "cli/options.h"

/* Reads --color. */
outcome terminal_configure(const options *given);

bool terminal_color(FILE *stream);

#endif
