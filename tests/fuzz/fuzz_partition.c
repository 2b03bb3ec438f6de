/* Any bytes are refused or give each cell a part within the count. */
#include "fuzz.h"
#include "probes/halo/graph.h"

#include <stdlib.h>

enum { CELLS = 5 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "r");
    if (!stream)
        return 0;
    int32_t parts[CELLS] = {-1, -1, -1, -1, -1}, count = 0;
    const outcome result = partition_read(stream, "input", CELLS, parts, &count);
    if (result != OUTCOME_OK && result != OUTCOME_BAD_INPUT)
        abort();
    for (int cell = 0; result == OUTCOME_OK && cell < CELLS; cell++)
        if (parts[cell] < 0 || parts[cell] >= count || count > CELLS)
            abort();
    fclose(stream);
    return 0;
}
