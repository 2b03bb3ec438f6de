/* awkward CASE: things that a sampler could break. Each gives 0 if it went as it does alone. */
#include "burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t caught;

static void count(int number) {
    (void)number;
    caught++;
}

APART static void work(void) {
    BURN(0.2);
}

/* Nearly all of this time is spent within calls that a signal would interrupt. */
static int naps(void) {
    static struct pollfd many[512];
    int ends[2], failed = pipe(ends);
    for (int k = 0; k < 512; k++)
        many[k] = (struct pollfd){ends[0], POLLIN, 0};
    const struct timespec nap = {.tv_nsec = 1000};
    REPEAT(0.4, 10) failed |= ppoll(many, 512, &nap, NULL) | nanosleep(&nap, NULL);
    return failed;
}

static int keeps_errno(void) {
    volatile int *error = &errno, changed = 0;
    *error = EDOM;
    REPEAT(0.2, 100000) changed |= *error != EDOM;
    return changed;
}

static int own_profiler(void) {
    signal(SIGPROF, count);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    work();
    return caught < 5;
}

static int own_signal(void) {
    struct sigaction old;
    sigaction(SIGURG, NULL, &old);
    work();
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count}, NULL);
    BURN(0.3);
    raise(SIGURG);
    return old.sa_handler != SIG_DFL || caught != 1;
}

static int resets_signals(void) {
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    work();
    return 0;
}

static int blocks(void) {
    sigset_t all, old;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &old);
    BURN(0.3);
    const int pending = sigtimedwait(&all, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &old, NULL);
    work();
    return pending != -1;
}

/* Above a page that cannot be touched. */
static stack_t small_stack(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + page, page, PROT_READ | PROT_WRITE);
    return (stack_t){.ss_sp = start + page, .ss_size = bytes};
}

static int coroutine(void) {
    static ucontext_t outer, inner;
    thread_seconds(); /* binds the symbol while there is room to */
    getcontext(&inner);
    inner.uc_stack = small_stack(1024);
    inner.uc_link = &outer;
    makecontext(&inner, work, 0);
    return swapcontext(&outer, &inner);
}

static int small_alternate(void) {
    const stack_t stack = small_stack(2048);
    work();
    sigaltstack(&stack, NULL);
    BURN(0.3);
    return 0;
}

static void *churn(void *unused) {
    REPEAT(0.01, 5) {
        void *volatile block = malloc(100000);
        free(block);
        dlclose(dlopen("libresolv.so.2", RTLD_NOW));
    }
    return unused;
}

static int loads(void) {
    for (int round = 0; round < 10; round++) {
        pthread_t threads[4];
        for (int k = 0; k < 4; k++)
            pthread_create(&threads[k], NULL, churn, NULL);
        for (int k = 0; k < 4; k++)
            pthread_join(threads[k], NULL);
    }
    work();
    return 0;
}

static int generated(void) {
#if defined(__x86_64__)
    /* It counts down with a stack pointer of zero, and then puts that back. */
    static const unsigned char code[] = {0x48, 0x89, 0xe2, 0x31, 0xe4, 0xff, 0xcf,
                                         0x75, 0xfc, 0x48, 0x89, 0xd4, 0xc3};
#else
    static const unsigned code[] = {0x71000400, 0x54ffffe1, 0xd65f03c0};
#endif
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(page, page + sizeof code);
    void (*run)(int) = NULL;
    memcpy(&run, &page, sizeof run);
    REPEAT(0.2, 1) run(1000000);
    work();
    return 0;
}

/* As Python starts a child: it resets handlers and the mask in memory that it shares. */
static int spawns(void) {
    sigset_t all, old;
    int status = 0;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    if (vfork() == 0) {          /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        signal(SIGURG, SIG_IGN); /* NOLINT(clang-analyzer-unix.Vfork) */
        pthread_sigmask(SIG_SETMASK, &old, NULL);
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    wait(&status);
    work();
    return status;
}

static int replaces(void) {
    BURN(0.05);
    return execl("/proc/self/exe", "awkward", "resets_signals", (char *)NULL);
}

#define CASE(name)                                                                                 \
    { #name, name }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {CASE(naps),           CASE(keeps_errno), CASE(own_profiler), CASE(own_signal),
                 CASE(resets_signals), CASE(blocks),      CASE(coroutine),    CASE(small_alternate),
                 CASE(loads),          CASE(generated),   CASE(spawns),       CASE(replaces)};
    for (size_t k = 0; argc == 2 && k < sizeof cases / sizeof *cases; k++)
        if (strcmp(argv[1], cases[k].name) == 0)
            return cases[k].run() != 0;
    return 2;
}
