/* Spends a known amount of this thread's CPU time, in the function that it is written in. */
#ifndef TESTS_SAMPLED_BURN_H
#define TESTS_SAMPLED_BURN_H

#include <time.h>

static inline double thread_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#define REPEAT(seconds, times)                                                                     \
    for (const double until = thread_seconds() + (seconds); thread_seconds() < until;)             \
        for (volatile int turn = 0; turn < (times); turn = turn + 1)

#define BURN(seconds) REPEAT(seconds, 200000)(void) 0
#define APART __attribute__((noinline))

#endif
