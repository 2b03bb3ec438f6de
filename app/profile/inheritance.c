#include "profile/inheritance.h"

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

static cpu_set_t cpus[16]; /* one holds only 1024 */
static bool has_cpus;
static sigset_t blocked, ignored;

static void note_inheritance(void) {
    has_cpus = sched_getaffinity(0, sizeof cpus, cpus) == 0;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored, number);
}

__attribute__((used,
               section(".preinit_array"))) static void (*const first)(void) = note_inheritance;

void inheritance_restore_cpus(void) {
    if (has_cpus)
        sched_setaffinity(0, sizeof cpus, cpus);
}

void inheritance_leave_cpus(void) {
    cpu_set_t all[sizeof cpus / sizeof *cpus];
    memset(all, 0xff, sizeof all);
    if (has_cpus)
        sched_setaffinity(0, sizeof all, all);
}

void inheritance_restore_signals(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}
