/* The Python frames of the calling thread, from the dump that CPython keeps for crashes. It takes
 * no lock and allocates nothing, and a thread's frames stand still while it is in native code. */
#include "stacks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *(*this_thread)(void);
static int (*initialized)(void);
static void (*dump)(int file, void *thread);

static void find(void *function, const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &found, sizeof found);
}

static void find_python(void) {
    find(&this_thread, "PyGILState_GetThisThreadState");
    find(&initialized, "Py_IsInitialized");
    find(&dump, "_Py_DumpTraceback");
    if (this_thread && !dump)
        hr_trace_notice(NOTICE_WARNING,
                        "This Python does not export its traceback dump (3.12 and earlier do), so "
                        "calls are not traced to lines of Python.",
                        0);
    dlerror();
}

size_t python_traceback(char *text, size_t room) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_python);
    void *thread = dump && this_thread && initialized && initialized() ? this_thread() : NULL;
    const int file = thread ? memfd_create("traceback", MFD_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    dump(file, thread);
    const ssize_t bytes = pread(file, text, room, 0);
    close(file);
    return bytes > 0 ? (size_t)bytes : 0;
}
