/* Whatever the header lets through must then be readable, whole. */
#include "fuzz.h"

#include "support/npy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = size ? fmemopen((void *)data, size, "rb") : NULL;
    npy_file file = {0};
    if (stream && npy_open_stream(stream, "fuzz", true, &file) == OUTCOME_OK) {
        double *values = calloc((size_t)file.count + 1, sizeof *values);
        if (!values || npy_read(&file, 0, file.count, values) != OUTCOME_OK)
            abort();
        free(values);
    }
    npy_close(&file);
    return 0;
}
