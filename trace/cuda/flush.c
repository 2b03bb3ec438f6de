/* A thread that asks CUPTI for its records, often and before the process ends. */
#include "cuda/layer.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    sem_t asked, done;
    atomic_bool stopping;
    pid_t process;
} flusher;

static bool wait_on(sem_t *semaphore, int64_t nanoseconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    nanoseconds += until.tv_nsec;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    while (sem_timedwait(semaphore, &until) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void *flush_often(void *unused) {
    hr_trace_thread.state = IN_PROFILER;
    for (bool tracing = true;;) {
        const bool asked = wait_on(&flusher.asked, FLUSH_PERIOD_NS);
        /* A call that began in the window has had a second to queue its work. */
        if (tracing && !asked && hr_trace_is_over(trace_now() - INT64_C(10) * FLUSH_PERIOD_NS)) {
            activity_stop();
            tracing = false;
        }
        cupti.ActivityFlushAll(asked ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        if (asked)
            sem_post(&flusher.done);
        if (asked && flusher.stopping)
            return unused;
    }
}

/* The process may be ending in a signal handler that interrupted CUPTI. So the other thread
 * flushes, and this one waits only so long. */
void flush_all(void) {
    while (sem_trywait(&flusher.done) == 0) /* late answers to earlier askings */
        continue;
    if (getpid() == flusher.process && sem_post(&flusher.asked) == 0)
        wait_on(&flusher.done, INT64_C(30) * FLUSH_PERIOD_NS);
}

static void flush_at_exit(void) {
    flusher.stopping = true;
    flush_all();
    flusher.process = 0;
}

bool flush_start(void) {
    sem_init(&flusher.asked, 0, 0);
    sem_init(&flusher.done, 0, 0);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* the program's signals are not for this thread */
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, flush_often, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        return cupti_fail("a thread could not be started");
    pthread_detach(thread);
    flusher.process = getpid();
    hr_trace_before_ending(flush_all);
    return atexit(flush_at_exit) == 0 || cupti_fail("out of memory");
}
