#include "profile/supervisor.h"

#include "profile/inheritance.h"
#include "profile/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Sent twice: when the command has started or failed to, and when it has ended. */
typedef struct news {
    int64_t time;
    int32_t pid, error, wait_status;
} news;

static void tell(int pipe_end, news latest) {
    const ssize_t written = write(pipe_end, &latest, sizeof latest);
    (void)written; /* the recorder may have died */
}

static outcome outcome_of(int exec_error) {
    return exec_error == ENOENT ? OUTCOME_NOT_FOUND : OUTCOME_NOT_EXECUTABLE;
}

static outcome cannot_run(const char *name, int error) {
    return FAIL(outcome_of(error), "cannot run %s: %s", name,
                error == ENOENT && !strchr(name, '/') ? "no such command on PATH"
                                                      : strerror(error));
}

/* 0, or why it cannot be run. */
static int try_path(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOTDIR ? ENOENT : errno;
    return S_ISDIR(status.st_mode) ? EISDIR : access(path, X_OK) == 0 ? 0 : errno;
}

outcome command_check(const char *name) {
    const char *folders = strchr(name, '/') ? "" : getenv("PATH");
    int error = folders ? ENOENT : 0; /* without PATH, libc has a list of its own */
    for (; error && folders; folders = strchr(folders, ':') ? strchr(folders, ':') + 1 : NULL) {
        char path[2 * PATH_MAX];
        const int length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, folders, length ? "/" : "", name);
        const int found = try_path(path);
        /* A folder on PATH that may not be searched does not make the command exist. */
        error = found == 0 || !length || access(path, F_OK) == 0 ? found : error;
    }
    return error ? cannot_run(name, *name ? error : ENOENT) : OUTCOME_OK;
}

/* So that a reader or writer at the other end of a pipe sees the command close its own. */
static void let_go_of_streams(void) {
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
}

static int64_t later(int64_t time, double seconds) {
    return time + llround(fmin(seconds, 1e9) * 1e9);
}

static int64_t open_window(const watch_request *request, spool_session *session) {
    const int64_t start = trace_now();
    session->from = later(start, request->delay);
    session->until = request->duration > 0 ? later(session->from, request->duration) : INT64_MAX;
    return start;
}

static _Noreturn void become(char *const *command, const environment *plan, pid_t parent,
                             int errors) {
    /* The one signal that cannot be passed on. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    environment_apply(plan);
    inheritance_restore_signals();
    execvp(command[0], command);
    tell(errors, (news){.error = errno});
    _exit(OUTCOME_NOT_FOUND);
}

static news start_command(const watch_request *request, const environment *plan,
                          spool_session *session) {
    int errors[2];
    const pid_t self = getpid();
    if (pipe2(errors, O_CLOEXEC) != 0)
        return (news){.error = errno};
    news started = {.time = open_window(request, session), .pid = fork()};
    if (started.pid == 0)
        become(request->command, plan, self, errors[1]);
    started.error = started.pid < 0 ? errno : 0;
    close(errors[1]);
    if (read(errors[0], &started, sizeof started) > 0)
        started.pid = 0;
    close(errors[0]);
    return started;
}

static _Noreturn void end_as(int wait_status) {
    if (WIFSIGNALED(wait_status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(wait_status));
        prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the command's */
        signal(WTERMSIG(wait_status), SIG_DFL);
        raise(WTERMSIG(wait_status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    }
    _exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

static _Noreturn void supervise(const watch_request *request, const environment *plan,
                                spool_folder *spool, int to_recorder, pid_t recorder) {
    close(spool->lock);
    spool->lock = -1;
    spool->session->launcher_pid = recorder;
    const news started = start_command(request, plan, spool->session);
    tell(to_recorder, started);
    let_go_of_streams();
    const int status = started.error ? W_EXITCODE((int)outcome_of(started.error), 0)
                                     : relay_until_ended(started.pid, to_recorder);
    tell(to_recorder, (news){.time = trace_now(), .wait_status = status});
    session_ring_bell(spool->session);
    const int recorded = relay_wait_for(recorder);
    if (WIFSIGNALED(recorded)) {
        print_notice("the recording ended early (%s), so there is no report",
                     strsignal(WTERMSIG(recorded)));
        spool_destroy(spool, false);
    }
    end_as(status);
}

static outcome begin_recording(const watch_request *request, supervisor_link *link,
                               watch_result *result) {
    news started = {.error = ECHILD};
    setsid();
    let_go_of_streams();
    if (read(link->news, &started, sizeof started) != sizeof started || started.error)
        return cannot_run(request->command[0], started.error);
    link->command_pid = started.pid;
    *result = (watch_result){.start = started.time};
    return OUTCOME_OK;
}

outcome supervisor_start(const watch_request *request, const environment *plan, spool_folder *spool,
                         supervisor_link *link, watch_result *result) {
    int ends[2];
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status to wait for */
    inheritance_restore_cpus();
    const pid_t recorder = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (recorder < 0)
        return FAIL(OUTCOME_FAILED, "cannot start a process: %s", strerror(errno));
    close(ends[recorder == 0]);
    if (recorder > 0)
        supervise(request, plan, spool, ends[1], recorder);
    link->news = ends[0];
    return begin_recording(request, link, result);
}

bool supervisor_has_ended(const supervisor_link *link, watch_result *result) {
    if (poll(&(struct pollfd){.fd = link->news, .events = POLLIN}, 1, 0) <= 0)
        return false;
    news last;
    /* With no word, the supervisor was killed, and the command with it. */
    if (read(link->news, &last, sizeof last) != sizeof last)
        last = (news){.time = trace_now(), .wait_status = W_EXITCODE(0, SIGKILL)};
    result->end = last.time;
    result->wait_status = last.wait_status;
    return true;
}
