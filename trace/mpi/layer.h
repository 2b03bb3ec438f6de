/* libheadroom_trace_mpi stands between a program and its MPI.
 *
 * It is preloaded into every process, and the MPI there may be absent, opened later, or not the one
 * whose mpi.h this is. So it links to no MPI, and passes each argument on as a machine word, which
 * is right whether a handle is an int or a pointer. It looks inside arguments only once it knows
 * that the MPI is its own. These files build with a plain `mpicc -shared -fPIC`. */
#ifndef TRACE_MPI_LAYER_H
#define TRACE_MPI_LAYER_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "mpi_calls.h"

#include <mpi.h>

#pragma GCC visibility push(hidden)

typedef uintptr_t word;

enum { MAX_ARGUMENTS = 14 };

typedef enum binding {
    FROM_C,
    FROM_C_LARGE, /* the functions that end in _c, whose counts are MPI_Count */
    FROM_FORTRAN  /* by reference, and with the error code last */
} binding;

typedef struct invocation {
    word arguments[MAX_ARGUMENTS];
    binding from;
} invocation;

/* What the layer itself asks of MPI. */
#define EACH_QUERY(X)                                                                              \
    X(Initialized)                                                                                 \
    X(Type_size_x)                                                                                 \
    X(Comm_rank)                                                                                   \
    X(Comm_size)                                                                                   \
    X(Comm_remote_size)                                                                            \
    X(Comm_test_inter)                                                                             \
    X(Topo_test)                                                                                   \
    X(Cartdim_get)                                                                                 \
    X(Cart_shift)                                                                                  \
    X(Graph_neighbors_count)                                                                       \
    X(Dist_graph_neighbors_count)                                                                  \
    EACH_CONVERSION(X)

/* MPICH's handles are the same in both languages. */
#ifdef MPICH
#define EACH_CONVERSION(X)
#define FROM_FORTRAN_HANDLE(kind, handle) (handle)
#else
#define EACH_CONVERSION(X) X(Comm_f2c) X(Type_f2c) X(Request_f2c)
#define FROM_FORTRAN_HANDLE(kind, handle) ask.kind##_f2c(handle)
#endif

/* ---- library.c ---- */

#define QUERY_MEMBER(name) __typeof__(PMPI_##name) *(name);
typedef struct mpi_queries {
    EACH_QUERY(QUERY_MEMBER)
    MPI_Comm world, no_comm;
    MPI_Datatype no_type;
} mpi_queries;

extern mpi_queries ask;

/* Whether calls to this function may be recorded, in which case `ask` is filled in. If not, the
 * user is told why. */
bool library_is_ours(void *function);

/* ---- routes.c ---- */

/* Where one symbol's calls go, from code between two addresses. */
typedef struct route {
    uintptr_t first_caller, last_caller;
    int (*function)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                    word);
    bool recorded;
    const struct route *next;
} route;

/* Finds what the caller would have reached without this layer, and adds it to the symbol's list.
 * NULL if there is nothing. */
const route *route_find(const route *_Atomic *routes, const char *symbol, uintptr_t caller);

/* ---- volumes.c: positions count from 0 ---- */

typedef mpi_volume volume_rule(const invocation *call);

/* clang-format off */
volume_rule sent, fetched_and_added, one_fetched, one_swapped,
    reduced, all_reduced, reduced_and_scattered,
    gathered, gathered_unevenly, scattered, scattered_unevenly, all_gathered, all_gathered_unevenly,
    exchanged, exchanged_unevenly, exchanged_by_type,
    shown_to_neighbours, sent_to_neighbours, sent_to_neighbours_unevenly, sent_to_neighbours_by_type,
    filed, filed_at;
/* clang-format on */

static inline void *pointer_at(const invocation *call, int position) {
    return (void *)call->arguments[position]; /* NOLINT(performance-no-int-to-ptr) */
}

static inline int int_at(const invocation *call, int position) {
    return call->from == FROM_FORTRAN ? (int)*(const MPI_Fint *)pointer_at(call, position)
                                      : (int)call->arguments[position];
}

/* ---- requests.c: the size of a persistent request's message is known only when it is made ---- */

/* Each takes the position of a pointer to requests. */
void request_remember(const invocation *call, int position, mpi_volume volume);
void request_forget(const invocation *call, int position);
mpi_volume request_volume(const invocation *call, int position, int index);

#pragma GCC visibility pop

#endif
