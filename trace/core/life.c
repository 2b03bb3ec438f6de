/* A process's beginning, forks and end. */
#include "internal.h"
#include "peak.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

spool_file *_Atomic trace_file;
static void (*_Atomic before_ending)(void);

void hr_trace_before_ending(void (*hook)(void)) {
    before_ending = hook;
}

static void begin_with(spool_file *file) {
    atomic_store(&trace_file, file);
    if (!file)
        return;
    names_send_all();
    CALL_PARTS(process_began);
    thread_begin();
}

static void forked(void) {
    spool_file *inherited = atomic_exchange(&trace_file, NULL);
    if (!inherited)
        return;
    const int error = errno;
    hr_trace_before_ending(NULL);
    names_forked();
    CALL_PARTS(forked);
    spool_file *own = file_create(inherited);
    /* Let go of the parent's file, but leave any pointer into it harmless. */
    if (!own)
        (void)mmap(inherited, sizeof *inherited, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    begin_with(own);
    errno = error;
}

bool process_end(process_fate fate) {
    spool_file *file = atomic_load(&trace_file);
    if (!file || file->pid != getpid())
        return false;
    if (atomic_exchange(&file->fate, fate) == FATE_RUNNING) {
        if (before_ending)
            before_ending();
        CALL_PARTS(process_ending);
    }
    file->peak_host_bytes = peak_host_bytes("/proc/self/status");
    file->end = trace_now();
    return true;
}

void process_resume(void) {
    spool_file *file = atomic_load(&trace_file);
    if (!file)
        return;
    file->end = 0;
    file->fate = FATE_RUNNING;
    CALL_PARTS(process_resumed);
}

__attribute__((destructor)) static void exiting(void) {
    process_end(FATE_EXITED);
}

static void begin(void) {
    const int error = errno;
    if (session_join() && pthread_atfork(NULL, NULL, forked) == 0) {
        at_quick_exit(exiting);
        begin_with(file_create(NULL));
    }
    errno = error;
}

/* Other libraries' constructors may run before ours, and call us or start threads. */
bool hr_trace_active(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (atomic_load_explicit(&trace_file, memory_order_acquire))
        return true;
    pthread_once(&once, begin);
    return atomic_load(&trace_file) != NULL;
}

__attribute__((constructor)) static void loaded(void) {
    hr_trace_active();
}
