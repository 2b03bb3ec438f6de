/* The ways out of a program that run no destructor: _exit, and the exec family. libc's own calls
 * among these do not come through us, so each needs its wrapper. */
#include "internal.h"

#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

typedef int exec_call(const char *, char *const *, char *const *);

static exec_call *next_execve, *next_execvpe;
static int (*next_fexecve)(int, char *const *, char *const *);
static void (*next_exit)(int);

/* Done ahead, since the child of a vfork and a signal handler may not call dlsym. */
__attribute__((constructor)) static void find_next(void) {
    if (next_exit)
        return;
    FIND_NEXT(next_execve, "execve");
    FIND_NEXT(next_execvpe, "execvpe");
    FIND_NEXT(next_fexecve, "fexecve");
    FIND_NEXT(next_exit, "_exit");
}

static bool leaving(process_fate fate) {
    find_next();
    return process_end(fate);
}

static int exec_failed(bool left) {
    const int error = errno;
    if (left)
        process_resume();
    errno = error;
    return -1;
}

static int replace(exec_call *const *call, const char *path, char *const *arguments,
                   char *const *environment) {
    const bool left = leaving(FATE_REPLACED);
    (*call)(path, arguments, environment);
    return exec_failed(left);
}

static int replace_by_list(exec_call *const *call, const char *path, const char *first,
                           va_list *rest, bool environment_follows) {
    size_t count = 1;
    va_list counting;
    va_copy(counting, *rest);
    for (const char *word = first; word; word = va_arg(counting, char *))
        count++;
    va_end(counting);
    char **arguments = (char **)alloca(count * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(*rest, char *);
    return replace(call, path, arguments, environment_follows ? va_arg(*rest, char **) : environ);
}

#define DEFINE_LIST_EXEC(name, call, environment_follows)                                          \
    TRACE_EXPORT int name(const char *path, const char *first, ...) {                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = replace_by_list(&(call), path, first, &rest, environment_follows);      \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
DEFINE_LIST_EXEC(execl, next_execve, false)
DEFINE_LIST_EXEC(execle, next_execve, true)
DEFINE_LIST_EXEC(execlp, next_execvpe, false)

TRACE_EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
    return replace(&next_execve, path, arguments, environment);
}

TRACE_EXPORT int execv(const char *path, char *const arguments[]) {
    return replace(&next_execve, path, arguments, environ);
}

TRACE_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    return replace(&next_execvpe, name, arguments, environment);
}

TRACE_EXPORT int execvp(const char *name, char *const arguments[]) {
    return replace(&next_execvpe, name, arguments, environ);
}

TRACE_EXPORT int fexecve(int file, char *const arguments[], char *const environment[]) {
    const bool left = leaving(FATE_REPLACED);
    next_fexecve(file, arguments, environment);
    return exec_failed(left);
}

TRACE_EXPORT void _exit(int status) {
    leaving(FATE_EXITED);
    next_exit(status);
    __builtin_unreachable();
}

TRACE_EXPORT void _Exit(int status) {
    _exit(status);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
