/* The size of a call's message. Each rule reads only arguments that the standard calls significant
 * on this rank, and prefers those that MPI_IN_PLACE leaves so. A non-blocking or persistent form
 * has its arguments in the same places. */
#include "layer.h"

static const mpi_volume nothing = {0, false};

/* NOLINTBEGIN(performance-no-int-to-ptr): handles come as words */
static MPI_Comm comm_at(const invocation *call, int position) {
    return call->from == FROM_FORTRAN ? FROM_FORTRAN_HANDLE(Comm, int_at(call, position))
                                      : (MPI_Comm)call->arguments[position];
}

static MPI_Datatype type_at(const invocation *call, int position) {
    return call->from == FROM_FORTRAN ? FROM_FORTRAN_HANDLE(Type, int_at(call, position))
                                      : (MPI_Datatype)call->arguments[position];
}
/* NOLINTEND(performance-no-int-to-ptr) */

static MPI_Count count_at(const invocation *call, int position) {
    return call->from == FROM_C_LARGE ? (MPI_Count)call->arguments[position]
                                      : int_at(call, position);
}

static MPI_Count count_in(const invocation *call, int position, int index) {
    const void *counts = pointer_at(call, position);
    return !counts                      ? 0
           : call->from == FROM_C_LARGE ? ((const MPI_Count *)counts)[index]
           : call->from == FROM_C       ? ((const int *)counts)[index]
                                        : (int)((const MPI_Fint *)counts)[index];
}

static MPI_Datatype type_in(const invocation *call, int position, int index) {
    const void *types = pointer_at(call, position);
    return !types ? ask.no_type
           : call->from == FROM_FORTRAN
               ? FROM_FORTRAN_HANDLE(Type, ((const MPI_Fint *)types)[index])
               : ((const MPI_Datatype *)types)[index];
}

/* A null type is left for the program's own call to refuse. */
static uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count <= 0 || !type || type == ask.no_type || ask.Type_size_x(type, &size) != MPI_SUCCESS)
        return 0;
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static mpi_volume message(uint64_t bytes) {
    return (mpi_volume){bytes, true};
}

/* A count, with its type after it. */
static uint64_t pair_at(const invocation *call, int position) {
    const MPI_Count count = count_at(call, position);
    return count > 0 ? bytes_of(count, type_at(call, position + 1)) : 0;
}

static bool has_peer(const invocation *call, int position) {
    return int_at(call, position) != MPI_PROC_NULL;
}

/* ---- To one rank, or from a broadcast's root ---- */

mpi_volume sent(const invocation *call) {
    return has_peer(call, 3) ? message(pair_at(call, 1)) : nothing;
}

mpi_volume fetched_and_added(const invocation *call) {
    return has_peer(call, 6) ? message(pair_at(call, 8)) : nothing;
}

mpi_volume one_fetched(const invocation *call) {
    return has_peer(call, 3) ? message(bytes_of(1, type_at(call, 2))) : nothing;
}

mpi_volume one_swapped(const invocation *call) {
    return has_peer(call, 4) ? message(bytes_of(1, type_at(call, 3))) : nothing;
}

/* ---- Collectives: this rank's own part ---- */

typedef struct company {
    int rank;  /* -1 across an intercommunicator, or if the handle is null */
    int peers; /* that it exchanges with */
} company;

static company company_at(const invocation *call, int position) {
    MPI_Comm comm = comm_at(call, position);
    company found = {-1, 0};
    int across = 0;
    if (!comm || comm == ask.no_comm || ask.Comm_test_inter(comm, &across) != MPI_SUCCESS)
        return found;
    (across ? ask.Comm_remote_size : ask.Comm_size)(comm, &found.peers);
    if (!across)
        ask.Comm_rank(comm, &found.rank);
    return found;
}

mpi_volume reduced(const invocation *call) {
    return has_peer(call, 5) ? all_reduced(call) : nothing;
}

mpi_volume all_reduced(const invocation *call) {
    return message(pair_at(call, 2));
}

mpi_volume reduced_and_scattered(const invocation *call) {
    int rank = 0;
    if (company_at(call, 5).peers == 0 || ask.Comm_rank(comm_at(call, 5), &rank) != MPI_SUCCESS)
        return nothing;
    return message(bytes_of(count_in(call, 2, rank), type_at(call, 3)));
}

/* Where a call with a root has its arguments. The communicator follows the root. */
typedef struct rooted_places {
    int root, others_count, roots_count;
    bool uneven; /* the root gives counts, then displacements, then the type */
} rooted_places;

static mpi_volume rooted(const invocation *call, rooted_places at) {
    const int root = int_at(call, at.root);
    if (root < 0)
        return nothing;
    if (company_at(call, at.root + 1).rank != root)
        return message(pair_at(call, at.others_count));
    if (!at.uneven)
        return message(pair_at(call, at.roots_count));
    return message(
        bytes_of(count_in(call, at.roots_count, root), type_at(call, at.roots_count + 2)));
}

mpi_volume gathered(const invocation *call) {
    return rooted(call, (rooted_places){.root = 6, .others_count = 1, .roots_count = 4});
}

mpi_volume gathered_unevenly(const invocation *call) {
    return rooted(call,
                  (rooted_places){.root = 7, .others_count = 1, .roots_count = 4, .uneven = true});
}

mpi_volume scattered(const invocation *call) {
    return rooted(call, (rooted_places){.root = 6, .others_count = 4, .roots_count = 1});
}

mpi_volume scattered_unevenly(const invocation *call) {
    return rooted(call,
                  (rooted_places){.root = 7, .others_count = 5, .roots_count = 1, .uneven = true});
}

mpi_volume all_gathered(const invocation *call) {
    return message(pair_at(call, company_at(call, 6).rank < 0 ? 1 : 4));
}

mpi_volume all_gathered_unevenly(const invocation *call) {
    const int rank = company_at(call, 7).rank;
    return message(rank < 0 ? pair_at(call, 1)
                            : bytes_of(count_in(call, 4, rank), type_at(call, 6)));
}

/* ---- All to all: what this rank receives ---- */

mpi_volume exchanged(const invocation *call) {
    return message(pair_at(call, 4) * (uint64_t)company_at(call, 6).peers);
}

mpi_volume exchanged_unevenly(const invocation *call) {
    MPI_Count total = 0;
    for (int peer = company_at(call, 8).peers - 1; peer >= 0; peer--)
        total += count_in(call, 5, peer);
    return message(bytes_of(total, type_at(call, 7)));
}

static uint64_t typed_part(const invocation *call, int counts, int peer) {
    const MPI_Count count = count_in(call, counts, peer);
    return count > 0 ? bytes_of(count, type_in(call, counts + 2, peer)) : 0;
}

mpi_volume exchanged_by_type(const invocation *call) {
    uint64_t bytes = 0;
    for (int peer = company_at(call, 8).peers - 1; peer >= 0; peer--)
        bytes += typed_part(call, 5, peer);
    return message(bytes);
}

/* ---- Neighbours: what this rank sends ---- */

static int count_neighbours(MPI_Comm comm, int topology) {
    int count = 0, other = 0, weighted = 0;
    if (topology == MPI_CART && ask.Cartdim_get(comm, &count) == MPI_SUCCESS)
        return 2 * count;
    if (topology == MPI_GRAPH && ask.Comm_rank(comm, &other) == MPI_SUCCESS)
        ask.Graph_neighbors_count(comm, other, &count);
    if (topology == MPI_DIST_GRAPH)
        ask.Dist_graph_neighbors_count(comm, &other, &count, &weighted);
    return count;
}

static bool is_past_the_edge(MPI_Comm grid, int neighbour) {
    int sides[2] = {0, 0};
    ask.Cart_shift(grid, neighbour / 2, 1, &sides[0], &sides[1]);
    return sides[neighbour % 2] == MPI_PROC_NULL;
}

static mpi_volume sum_over_neighbours(const invocation *call, int position,
                                      uint64_t (*part)(const invocation *call, int neighbour)) {
    MPI_Comm comm = comm_at(call, position);
    int topology = MPI_UNDEFINED;
    uint64_t bytes = 0;
    if (!comm || comm == ask.no_comm || ask.Topo_test(comm, &topology) != MPI_SUCCESS)
        return nothing;
    for (int i = count_neighbours(comm, topology) - 1; i >= 0; i--)
        if (topology != MPI_CART || !is_past_the_edge(comm, i))
            bytes += part(call, i);
    return message(bytes);
}

static uint64_t even_part(const invocation *call, int neighbour) {
    (void)neighbour;
    return pair_at(call, 1);
}

static uint64_t uneven_part(const invocation *call, int neighbour) {
    return bytes_of(count_in(call, 1, neighbour), type_at(call, 3));
}

static uint64_t part_by_type(const invocation *call, int neighbour) {
    return typed_part(call, 1, neighbour);
}

mpi_volume shown_to_neighbours(const invocation *call) {
    return message(pair_at(call, 1));
}

mpi_volume sent_to_neighbours(const invocation *call) {
    return sum_over_neighbours(call, 6, even_part);
}

mpi_volume sent_to_neighbours_unevenly(const invocation *call) {
    return sum_over_neighbours(call, 8, uneven_part);
}

mpi_volume sent_to_neighbours_by_type(const invocation *call) {
    return sum_over_neighbours(call, 8, part_by_type);
}

/* ---- Files: what was asked for ---- */

mpi_volume filed(const invocation *call) {
    return (mpi_volume){pair_at(call, 2), false};
}

mpi_volume filed_at(const invocation *call) {
    return (mpi_volume){pair_at(call, 3), false};
}
