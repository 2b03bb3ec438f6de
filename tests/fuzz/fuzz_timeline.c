/* Joining reads timelines back from a folder that others can write to. */
#include "fuzz.h"
#include "profile/timeline.h"
#include "support/text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int file = memfd_create("part", MFD_CLOEXEC);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    const phrase path = text_format("/proc/self/fd/%d", file);
    uint64_t dropped = 0;
    if (timeline_join((const char *[]){path.text, path.text}, 2, "/dev/null", &dropped) ==
        OUTCOME_FAILED)
        abort();
    close(file);
    return 0;
}
