#include "private/headroom_private.h"

#include <stdatomic.h>
#include <time.h>

double hr_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    /* Counting from the first call keeps nanoseconds in a double however long the host is up. */
    static _Atomic time_t origin = -1;
    time_t unset = -1;
    if (origin == unset)
        atomic_compare_exchange_strong(&origin, &unset, now.tv_sec);
    return (double)(now.tv_sec - origin) + 1e-9 * (double)now.tv_nsec;
}
