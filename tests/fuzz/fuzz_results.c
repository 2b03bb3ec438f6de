/* Whatever the reader accepts, every report must be able to show. */
#include "fuzz.h"
#include "report/report.h"

#include <stdlib.h>

static void show(const results *all) {
    FILE *nowhere = fopen("/dev/null", "we");
    if (!nowhere || report_terminal(all, (terminal_style){true, true}, nowhere) != OUTCOME_OK ||
        report_html(all, "/dev/null") != OUTCOME_OK || report_csv(all, "/dev/null") != OUTCOME_OK)
        abort();
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    results *all = results_create();
    if (stream && all && results_read_stream(all, stream, "input") == OUTCOME_OK)
        show(all);
    results_destroy(all);
    if (stream)
        fclose(stream);
    return 0;
}
