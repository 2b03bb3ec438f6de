#include "cli/terminal.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { AUTO, ALWAYS, NEVER };

static size_t wish = AUTO;

outcome terminal_configure(const options *given) {
    static const char *const choices[] = {[AUTO] = "auto", [ALWAYS] = "always", [NEVER] = "never"};
    return options_choice(given, "color", choices, COUNT_OF(choices), &wish);
}

bool terminal_color(FILE *stream) {
    if (wish != AUTO)
        return wish == ALWAYS;
    const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
    return isatty(fileno(stream)) && !(no_color && *no_color) &&
           !(term && strcmp(term, "dumb") == 0);
}
