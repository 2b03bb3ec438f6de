/* A terminal, mpirun and `kill %1` signal a whole process group, and a batch system signals every
 * process, so the command has had its own. Nothing in a signal says whether it was sent so. A
 * witness tells: an idle process in the group, which nobody would signal by itself. */
#include "profile/relay.h"

#include "measure/job.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WITNESS_WAIT_NANOSECONDS = 20000000 };

typedef struct relay {
    pid_t command, witness;
    int questions; /* a socket to the witness */
    int stop;      /* the signal of job control that asks us to stop, or 0 */
    bool command_stopped;
} relay;

static sigset_t only(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static bool takes(int number, long nanoseconds) {
    const sigset_t wanted = only(number);
    return sigtimedwait(&wanted, NULL, &(struct timespec){.tv_nsec = nanoseconds}) == number;
}

static _Noreturn void bear_witness(int questions) {
    /* Not to be found by one who signals every "headroom". */
    prctl(PR_SET_NAME, "signal-witness");
    for (char **word = job_get()->command; word && *word; word++)
        memset(*word, 0, strlen(*word));
    for (int number = 0; read(questions, &number, sizeof number) == sizeof number;) {
        const bool seen = takes(number, WITNESS_WAIT_NANOSECONDS);
        if (write(questions, &seen, sizeof seen) != sizeof seen)
            break;
    }
    _exit(0);
}

static void start_witness(relay *r, int unshared) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    r->witness = fork();
    close(ends[r->witness != 0]);
    r->questions = ends[r->witness == 0];
    if (r->witness == 0) {
        close(unshared);
        bear_witness(r->questions);
    }
}

static bool reached_group(const relay *r, int number) {
    bool seen = false;
    return send(r->questions, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           read(r->questions, &seen, sizeof seen) == sizeof seen && seen;
}

/* A stop discards a pending SIGCONT, and the other way round. The witness must lose what we did,
 * or it would later vouch for a signal that the command never had. */
static void note_job_control(relay *r, int number, bool shared) {
    r->stop = number == SIGCONT ? 0 : number;
    if (!shared && r->witness > 0 && kill(r->witness, number) == 0)
        reached_group(r, number);
}

static void pass_on(relay *r, const siginfo_t *sent) {
    const int number = sent->si_signo;
    const bool by_process = sent->si_code == SI_USER || sent->si_code == SI_QUEUE;
    /* A write of our own failed. */
    if (by_process && sent->si_pid == getpid())
        return;
    const bool shared = reached_group(r, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT)
        note_job_control(r, number, shared);
    if (shared && getpgid(r->command) == getpgrp())
        return;
    /* What the command sends to its parent is meant for ours. */
    const pid_t to = by_process && sent->si_pid == r->command ? getppid() : r->command;
    if (to > 1)
        sent->si_code == SI_QUEUE ? sigqueue(to, number, sent->si_value) : kill(to, number);
}

static void stop_too(relay *r) {
    const sigset_t stopping = only(r->stop);
    sigset_t pending;
    /* Stopping would discard it. */
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGCONT) == 1)
        return;
    signal(r->stop, SIG_DFL);
    raise(r->stop);
    sigprocmask(SIG_UNBLOCK, &stopping, NULL);
    sigprocmask(SIG_BLOCK, &stopping, NULL);
    r->stop = 0;
}

static bool has_ended(relay *r, int *status) {
    while (waitpid(r->command, status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        if (WIFEXITED(*status) || WIFSIGNALED(*status))
            return true;
        r->command_stopped = WIFSTOPPED(*status);
    }
    return false;
}

int relay_until_ended(pid_t command, int unshared) {
    relay r = {.command = command, .witness = -1, .questions = -1};
    int status = 0;
    siginfo_t sent;
    sigset_t all;
    sigfillset(&all);
    start_witness(&r, unshared);
    while (!has_ended(&r, &status)) {
        if (r.stop && r.command_stopped)
            stop_too(&r);
        if (sigwaitinfo(&all, &sent) > 0 && sent.si_signo != SIGCHLD)
            pass_on(&r, &sent);
    }
    if (r.witness > 0 && kill(r.witness, SIGKILL) == 0)
        waitpid(r.witness, NULL, 0);
    /* The interrupt that ended the command is not one of the waiting that follows. */
    takes(SIGINT, 0);
    return status;
}

int relay_wait_for(pid_t child) {
    int status = 0;
    sigset_t wanted = only(SIGCHLD);
    sigaddset(&wanted, SIGINT);
    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwaitinfo(&wanted, NULL) == SIGINT)
            return 0;
    return status;
}
