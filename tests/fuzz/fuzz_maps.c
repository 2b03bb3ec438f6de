/* Whatever the maps say, each path in the log is whole. */
#include "fuzz.h"

#include "modules.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    module_log *log = calloc(1, sizeof *log);
    const int file = memfd_create("maps", 0);
    if (!log || write(file, data, size) != (ssize_t)size ||
        !modules_note(log, text_format("/proc/self/fd/%d", file).text, 0))
        abort();
    for (uint32_t k = 0; k < log->count; k++)
        if (log->modules[k].path + strlen(log->paths + log->modules[k].path) >= log->path_bytes)
            abort();
    close(file);
    free(log);
    return 0;
}
