#include "measure/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

static atomic_int caught;

static void note_signal(int number) {
    atomic_store(&caught, number);
}

void stop_catch_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

int stop_signal(void) {
    return atomic_load(&caught);
}

void stop_pass_on_signal(void) {
    if (stop_signal())
        raise(stop_signal());
}

static timer_t watchdog;
static bool armed;
static void (*on_expiry)(void *state);

static void expire(union sigval value) {
    on_expiry(value.sival_ptr);
}

void watchdog_arm(double seconds, void (*expired)(void *state), void *state) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = state};
    event.sigev_notify_function = expire;
    on_expiry = expired;
    armed = seconds < 1e9 && timer_create(CLOCK_MONOTONIC, &event, &watchdog) == 0;
    if (armed)
        timer_settime(watchdog, 0, &(struct itimerspec){.it_value.tv_sec = (time_t)seconds + 1},
                      NULL);
}

void watchdog_disarm(void) {
    if (armed)
        timer_delete(watchdog);
    armed = false;
}
