/* Seeing each thread begin and end. */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

_Thread_local trace_thread hr_trace_thread;

static int (*next_pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
static int (*next_thrd_create)(thrd_t *, thrd_start_t, void *);
static pthread_key_t ending;
static bool has_key;

static void thread_ending(void *unused) {
    (void)unused;
    if (atomic_load(&trace_file))
        CALL_PARTS(thread_ending);
}

static void set_up(void) {
    FIND_NEXT(next_pthread_create, "pthread_create");
    FIND_NEXT(next_thrd_create, "thrd_create");
}

void thread_begin(void) {
    hr_trace_thread.id = (uint32_t)syscall(SYS_gettid);
    /* The first call is the first thread's, and ends before another can begin. */
    if (!has_key)
        has_key = pthread_key_create(&ending, thread_ending) == 0;
    if (has_key && atomic_load(&trace_file) && pthread_setspecific(ending, &hr_trace_thread) == 0)
        CALL_PARTS(thread_began);
}

typedef struct thread_start {
    void *(*posix)(void *);
    thrd_start_t standard;
    void *argument;
} thread_start;

/* NULL if the thread is to start as it would without us. */
static thread_start *prepare(thread_start start) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    thread_start *copy = hr_trace_active() ? malloc(sizeof *copy) : NULL;
    if (copy)
        *copy = start;
    return copy;
}

__attribute__((noinline)) static thread_start arrive(thread_start *copy) {
    const thread_start start = *copy;
    free(copy);
    thread_begin();
    return start;
}

static void *run_posix(void *copy) {
    const thread_start start = arrive(copy);
    return start.posix(start.argument);
}

static int run_standard(void *copy) {
    const thread_start start = arrive(copy);
    return start.standard(start.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
TRACE_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument) {
    thread_start *start = prepare((thread_start){.posix = routine, .argument = argument});
    const int error = start ? next_pthread_create(thread, attributes, run_posix, start)
                            : next_pthread_create(thread, attributes, routine, argument);
    if (error)
        free(start);
    return error;
}

TRACE_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    thread_start *start = prepare((thread_start){.standard = routine, .argument = argument});
    const int result = start ? next_thrd_create(thread, run_standard, start)
                             : next_thrd_create(thread, routine, argument);
    if (result != thrd_success)
        free(start);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
