/* One wrapper for each function in functions.def, in each of MPI's bindings. Some Fortran bindings
 * call the C function and some go round it, so all are wrapped, and only the outermost counts. */
#include "layer.h"

#include <stdatomic.h>

enum traits {
    COLLECTIVE = 1,
    INITIALISES = 2,
    PERSISTS = 4, /* its last argument is a request, whose message is sent at each start */
    STARTS_ONE = 8,
    STARTS_MANY = 16,
    FREES_REQUEST = 32
};

typedef struct mpi_function {
    const char *name;
    int arguments;
    unsigned traits;
    volume_rule *rule;
} mpi_function;

/* The call that the thread is in. */
static _Thread_local struct {
    const volatile uintptr_t *seal; /* in its frame; holds its own address, inverted */
    bool begun;
} inside __attribute__((tls_model("initial-exec")));

static int forward(const route *way, const invocation *call) {
    const word *a = call->arguments;
    return way->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                         a[12], a[13]);
}

/* Fortran's error code is optional in mpi_f08. */
static bool succeeded(const mpi_function *function, const invocation *call, int result) {
    if (call->from != FROM_FORTRAN)
        return result == MPI_SUCCESS;
    return !pointer_at(call, function->arguments) ||
           int_at(call, function->arguments) == MPI_SUCCESS;
}

static void tell_rank(void) {
    int started = 0, rank = 0, ranks = 0;
    if (ask.Initialized(&started) == MPI_SUCCESS && started &&
        ask.Comm_rank(ask.world, &rank) == MPI_SUCCESS &&
        ask.Comm_size(ask.world, &ranks) == MPI_SUCCESS)
        hr_trace_set_rank(rank, ranks);
}

static void tell_started(const mpi_function *function, const invocation *call) {
    for (int i = 0, count = int_at(call, 0); i < count; i++) {
        const mpi_volume volume = request_volume(call, 1, i);
        if (volume.is_message)
            hr_trace_mpi_message(function->name, volume.bytes);
    }
}

static void leave(void) {
    if (inside.begun)
        hr_trace_mpi_end();
    inside.seal = NULL;
    inside.begun = false;
}

/* An error handler may leave a call by longjmp or an exception. Its frame is then below the next
 * call's, or has been written over. */
static bool is_nested(const volatile uintptr_t *here) {
    static atomic_bool told;
    const uintptr_t outer = (uintptr_t)inside.seal;
    if (!outer)
        return false;
    if (outer > (uintptr_t)here && *inside.seal == ~outer)
        return true;
    leave();
    if (!atomic_exchange(&told, true))
        hr_trace_notice(NOTICE_WARNING,
                        "An MPI call was left without returning, as by longjmp or an exception. "
                        "Its time runs on to a later call, and so is too long.",
                        0);
    return false;
}

static int record(const mpi_function *function, const route *way, const invocation *call) {
    const volatile uintptr_t *seal = inside.seal;
    const unsigned traits = function->traits;
    const mpi_volume none = {0, false};
    const mpi_volume volume = function->rule        ? function->rule(call)
                              : traits & STARTS_ONE ? request_volume(call, 0, 0)
                                                    : none;
    if (traits & FREES_REQUEST)
        request_forget(call, 0);
    inside.begun =
        hr_trace_mpi_begin(function->name, traits & COLLECTIVE, traits & PERSISTS ? none : volume);
    if (inside.begun && traits & STARTS_MANY)
        tell_started(function, call);
    const int result = forward(way, call);
    if (traits & INITIALISES)
        tell_rank();
    if (inside.seal == seal) /* or else another coroutine's call has ended this one */
        leave();
    if (traits & PERSISTS && succeeded(function, call, result))
        request_remember(call, function->arguments - 1, volume);
    return result;
}

/* A program that looks for MPI by name finds this layer's, though the process may have no MPI. */
static int refuse(void) {
    static atomic_bool told;
    if (!atomic_exchange(&told, true))
        hr_trace_notice(NOTICE_WARNING,
                        "The program called MPI, but had loaded none. The calls failed.", 0);
    return MPI_ERR_OTHER;
}

static __attribute__((noinline)) int intercept(const mpi_function *function, const invocation *call,
                                               const route *_Atomic *routes, const char *symbol,
                                               uintptr_t caller) {
    const route *way = atomic_load_explicit(routes, memory_order_acquire);
    while (way && (caller < way->first_caller || caller > way->last_caller))
        way = way->next;
    if (!way && !(way = route_find(routes, symbol, caller)))
        return refuse();
    volatile uintptr_t seal;
    if (!way->recorded || is_nested(&seal))
        return forward(way, call);
    seal = ~(uintptr_t)&seal;
    inside.seal = &seal;
    return record(function, way, call); /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

/* clang-format off */
#define LIST_1(X) X(0)
#define LIST_2(X) LIST_1(X), X(1)
#define LIST_3(X) LIST_2(X), X(2)
#define LIST_4(X) LIST_3(X), X(3)
#define LIST_5(X) LIST_4(X), X(4)
#define LIST_6(X) LIST_5(X), X(5)
#define LIST_7(X) LIST_6(X), X(6)
#define LIST_8(X) LIST_7(X), X(7)
#define LIST_9(X) LIST_8(X), X(8)
#define LIST_10(X) LIST_9(X), X(9)
#define LIST_11(X) LIST_10(X), X(10)
#define LIST_12(X) LIST_11(X), X(11)
#define LIST_13(X) LIST_12(X), X(12)
#define LIST_14(X) LIST_13(X), X(13)
#define LIST_0(X) X##_NONE
#define LIST(count, X) LIST_##count(X)

#define AFTER_0 1
#define AFTER_1 2
#define AFTER_2 3
#define AFTER_3 4
#define AFTER_4 5
#define AFTER_5 6
#define AFTER_6 7
#define AFTER_7 8
#define AFTER_8 9
#define AFTER_9 10
#define AFTER_10 11
#define AFTER_11 12
#define AFTER_12 13
#define AFTER_13 14
#define AFTER_EXPANDED(count) AFTER_##count
#define AFTER(count) AFTER_EXPANDED(count)

#define PARAMETER(i) word a##i
#define PARAMETER_NONE void
#define ARGUMENT(i) a##i
#define ARGUMENT_NONE 0
#define ZERO(i) 0
#define ZERO_NONE
/* clang-format on */

/* The label gives it the symbol's name, without meeting mpi.h's declaration. */
#define WRAPPER(Name, symbol, count, binding)                                                      \
    TRACE_EXPORT int wrap_##symbol(LIST(count, PARAMETER)) __asm__(#symbol);                       \
    int wrap_##symbol(LIST(count, PARAMETER)) {                                                    \
        static const route *_Atomic routes;                                                        \
        const invocation call = {{LIST(count, ARGUMENT)}, binding};                                \
        return intercept(&about_##Name, &call, &routes, #symbol,                                   \
                         (uintptr_t)__builtin_return_address(0));                                  \
    }

#define C_WRAPPER(Name, symbol, count, binding)                                                    \
    _Static_assert(sizeof P##symbol(LIST(count, ZERO)) == sizeof(int), "as in mpi.h");             \
    WRAPPER(Name, symbol, count, binding)

/* mpif.h and `use mpi`; then `use mpi_f08`, with buffers by address and by descriptor. */
#define FORTRAN_ONLY(Name, name, count)                                                            \
    WRAPPER(Name, mpi_##name##_, count, FROM_FORTRAN)                                              \
    WRAPPER(Name, mpi_##name##_f08_, count, FROM_FORTRAN)                                          \
    WRAPPER(Name, mpi_##name##_f08ts_, count, FROM_FORTRAN)

#define C_ONLY(Name, count, traits, rule)                                                          \
    static const mpi_function about_##Name = {"MPI_" #Name, count, traits, rule};                  \
    C_WRAPPER(Name, MPI_##Name, count, FROM_C)

#define CALL(Name, name, count, traits, rule)                                                      \
    C_ONLY(Name, count, traits, rule) FORTRAN_ONLY(Name, name, AFTER(count))

#define CALL_WITH_TEXT(Name, name, count, traits, rule)                                            \
    C_ONLY(Name, count, traits, rule) FORTRAN_ONLY(Name, name, AFTER(AFTER(count)))

#if MPI_VERSION >= 4
#define COUNTED(Name, name, count, traits, rule)                                                   \
    CALL(Name, name, count, traits, rule) C_WRAPPER(Name, MPI_##Name##_c, count, FROM_C_LARGE)
#else
#define COUNTED CALL
#endif

#include "functions.def"
