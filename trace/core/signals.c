/* Keeping the sampler's signal out of the program's way. A program that wants the signal gets it.
 * A thread that blocks it is not sampled, so sigwait, signalfd and ppoll never find it pending. */
#include "stacks.h"

#include "internal.h"

#include <string.h>

typedef int mask_function(int, const sigset_t *, sigset_t *);
typedef sighandler_t signal_function(int, sighandler_t);

static int (*next_sigaction)(int, const struct sigaction *, struct sigaction *);
static int (*next_sigaltstack)(const stack_t *, stack_t *);
static mask_function *next_sigprocmask, *next_pthread_sigmask;
static signal_function *next_signal, *next_sysv_signal;
static struct sigaction original;
static _Atomic bool claimed;

/* Another library's constructor may call before this one runs. */
__attribute__((constructor)) static void find_all(void) {
    static _Atomic bool found;
    if (found)
        return;
    FIND_NEXT(next_sigaction, "sigaction");
    FIND_NEXT(next_sigaltstack, "sigaltstack");
    FIND_NEXT(next_sigprocmask, "sigprocmask");
    FIND_NEXT(next_pthread_sigmask, "pthread_sigmask");
    FIND_NEXT(next_signal, "signal");
    FIND_NEXT(next_sysv_signal, "__sysv_signal");
    found = true;
}

bool signal_claim(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* Cancellation too, which sigfillset leaves out: a record must not be left half written. */
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    find_all();
    claimed = next_sigaction(SAMPLE_SIGNAL, NULL, &original) == 0 &&
              (original.sa_handler == SIG_DFL || original.sa_handler == SIG_IGN) &&
              next_sigaction(SAMPLE_SIGNAL, &action, NULL) == 0;
    return claimed;
}

static bool is_ours(int number) {
    find_all();
    return number == SAMPLE_SIGNAL && claimed;
}

static void give_back(void) {
    if (sampler_give_up_signal())
        claimed = false;
    next_sigaction(SAMPLE_SIGNAL, &original, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
TRACE_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_ours(number))
        return next_sigaction(number, action, old);
    /* Many programs set every signal to its default, which is no reason to stop. */
    if (action && action->sa_handler != original.sa_handler) {
        give_back();
        return next_sigaction(number, action, old);
    }
    if (old)
        *old = original;
    return 0;
}

static sighandler_t set_handler(signal_function **next, int number, sighandler_t handler) {
    if (is_ours(number)) {
        if (handler == original.sa_handler)
            return handler;
        give_back();
    }
    return (*next)(number, handler);
}

TRACE_EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(&next_signal, number, handler);
}

/* What `signal` is in strict ISO C. */
TRACE_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(&next_sysv_signal, number, handler);
}

static int set_mask(mask_function **next, int how, const sigset_t *set, sigset_t *old) {
    const bool named = is_ours(SAMPLE_SIGNAL) && set && sigismember(set, SAMPLE_SIGNAL);
    if (!claimed || !set || (!named && how != SIG_SETMASK))
        return (*next)(how, set, old);
    const bool blocks = named && how != SIG_UNBLOCK;
    const bool was_paused = blocks && sampler_pause(PAUSE_BLOCKED, true);
    sigset_t own;
    old = old ? old : &own;
    const int result = (*next)(how, set, old);
    /* If a running handler had it blocked already, that handler's return unblocks it unseen. */
    if (blocks && (result != 0 || sigismember(old, SAMPLE_SIGNAL)))
        sampler_pause(PAUSE_BLOCKED, was_paused);
    else if (!blocks && result == 0)
        sampler_pause(PAUSE_BLOCKED, false);
    return result;
}

TRACE_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return set_mask(&next_sigprocmask, how, set, old);
}

TRACE_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return set_mask(&next_pthread_sigmask, how, set, old);
}

TRACE_EXPORT int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!is_ours(SAMPLE_SIGNAL) || !stack)
        return next_sigaltstack(stack, old);
    const bool suffices = sampler_stack_suffices(stack);
    const bool was_paused = sampler_pause(PAUSE_SMALL_STACK, true);
    const int result = next_sigaltstack(stack, old);
    sampler_pause(PAUSE_SMALL_STACK, result == 0 ? !suffices : was_paused);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
