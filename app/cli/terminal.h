/* Whether to colour standard output. */
#ifndef APP_CLI_TERMINAL_H
#define APP_CLI_TERMINAL_H

#include "cli/options.h"

/* Reads --color. */
outcome terminal_configure(const options *given);

bool terminal_color(void);

#endif
