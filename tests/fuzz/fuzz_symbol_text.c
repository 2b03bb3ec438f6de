/* Names to shorten, and Python's tracebacks. */
#include "fuzz.h"

#include "profile/own_code.h"
#include "support/demangle.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = size ? strndup((const char *)data, size) : NULL;
    if (!text)
        return 0;
    for (size_t width = 0; width < 400; width = 2 * width + 1)
        if (strlen(shorten_name(text, width).text) > width)
            abort();
    bare_name(text);
    if (strncmp(text, "_Z", 2) != 0) /* the C++ demangler is not ours */
        free(demangle_function(text));
    free(python_site((const char *)data, size));
    free(text);
    return 0;
}
