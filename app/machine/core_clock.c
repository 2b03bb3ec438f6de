#include "machine/core_clock.h"

#include <headroom_private.h>

/* Register plus register: some cores fold the addition of a constant away. */
#if defined(__x86_64__)
#define HUNDRED_ADDITIONS ".rept 100\n add %1, %0\n .endr"
#elif defined(__aarch64__)
#define HUNDRED_ADDITIONS ".rept 100\n add %0, %0, %1\n .endr"
#endif

double core_clock_hz(void) {
    double fastest = 0;
#ifdef HUNDRED_ADDITIONS
    enum { TRIES = 3, ROUNDS = 500 };
    uint64_t sum = 1, step = 3;
    __asm__ volatile("" : "+r"(step));
    /* The fastest try is the one that nothing interrupted. */
    for (int i = 0; i < TRIES; i++) {
        const double before = hr_clock_seconds(), start = hr_clock_seconds();
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(HUNDRED_ADDITIONS : "+r"(sum) : "r"(step));
        const double hertz = 100.0 * ROUNDS / (hr_clock_seconds() - start - (start - before));
        fastest = hertz > fastest ? hertz : fastest;
    }
#endif
    return fastest;
}
