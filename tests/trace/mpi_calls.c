/* mpi_calls SCENE: known calls on two ranks, for test_ranks_traced.py. It is also built as a
 * module, whose `run` is called after dlopen. */
#include "scenes.h"

#include <mpi.h>
#include <setjmp.h>
#include <signal.h>

#define WORLD MPI_COMM_WORLD

static int rank, other;
static double out[64], in[64];

/* Rank r's part is 3 + 2 r elements. */
static const int parts[2] = {3, 5}, starts[2] = {0, 8};

static void point_to_point(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Datatype three;
    int token = rank, got = -1;
    for (int i = 0; i < 1000; i++)
        MPI_Sendrecv(&token, 1, MPI_INT, other, 7, &got, 1, MPI_INT, other, 7, WORLD, statuses);
    REQUIRE(got == other && statuses[0].MPI_TAG == 7);
    MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &three);
    MPI_Type_commit(&three);
    for (int count = 0; count <= 5; count++) {
        MPI_Irecv(in, 64, MPI_DOUBLE, other, 0, WORLD, &requests[0]);
        MPI_Isend(out, count, three, other, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Type_free(&three);
    MPI_Send(out, 9, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows nothing of persistent requests */
static void persistent(void) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Recv_init(in, 32, MPI_DOUBLE, other, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 2, MPI_DOUBLE, other, 0, WORLD, &requests[1]);
    MPI_Recv_init(in + 32, 32, MPI_DOUBLE, other, 1, WORLD, &requests[2]);
    MPI_Send_init(out, 32, MPI_DOUBLE, other, 1, WORLD, &requests[3]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(4, requests);
        MPI_Waitall(4, requests, statuses);
    }
    MPI_Start(&requests[0]);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, statuses);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
    /* These may get the handles that the sends had. */
    for (int i = 0; i < 4; i++)
        MPI_Recv_init(in, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD, &requests[i]);
    MPI_Startall(4, requests);
    MPI_Waitall(4, requests, statuses);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

/* Arguments that the standard lets a rank leave meaningless are null here. */
static void rooted(void) {
    const bool root = rank == 1;
    void *own = root ? MPI_IN_PLACE : out;
    MPI_Datatype at_root = root ? MPI_DOUBLE : MPI_DATATYPE_NULL;
    MPI_Datatype elsewhere = root ? MPI_DATATYPE_NULL : MPI_DOUBLE;
    const int *counts = root ? parts : NULL;
    MPI_Bcast(out, 7, MPI_DOUBLE, 1, WORLD);
    MPI_Reduce(own, in, 6, MPI_DOUBLE, MPI_SUM, 1, WORLD);
    MPI_Gather(own, root ? 99 : 2, elsewhere, in, root ? 2 : 99, at_root, 1, WORLD);
    MPI_Scatter(in, root ? 4 : 99, at_root, own, root ? 99 : 4, elsewhere, 1, WORLD);
    MPI_Gatherv(own, 3, elsewhere, in, counts, starts, at_root, 1, WORLD);
    MPI_Scatterv(in, counts, starts, at_root, own, 3, elsewhere, 1, WORLD);
}

static void among_all(void) {
    const int mine[2] = {parts[rank], parts[rank]}, offsets[2] = {0, 64};
    const MPI_Datatype by_sender[2] = {MPI_INT, MPI_DOUBLE};
    const MPI_Datatype own[2] = {by_sender[rank], by_sender[rank]};
    MPI_Request request;
    int sum = rank + 1;
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(sum == 3);
    MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, 9, MPI_DOUBLE, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, parts, starts, MPI_DOUBLE, WORLD);
    MPI_Reduce_scatter(out, in, parts, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, 5, MPI_DOUBLE, WORLD);
    MPI_Alltoallv(out, mine, starts, MPI_DOUBLE, in, parts, starts, MPI_DOUBLE, WORLD);
    MPI_Alltoallw(out, mine, offsets, own, in, parts, offsets, by_sender, WORLD);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* On a line of two, rank 0 has only its second neighbour, and rank 1 its first. */
static void neighbours(void) {
    const int received[2] = {5, 3}, one = 1;
    MPI_Comm line, pair;
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoallv(out, parts, starts, MPI_DOUBLE, in, received, starts, MPI_DOUBLE, line);
    MPI_Neighbor_allgather(out, 2, MPI_DOUBLE, in, 2, MPI_DOUBLE, line);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &other, &one, 1, &other, &one, MPI_INFO_NULL, 0,
                                   &pair);
    MPI_Neighbor_alltoall(out, 6, MPI_DOUBLE, in, 6, MPI_DOUBLE, pair);
    MPI_Comm_free(&line);
    MPI_Comm_free(&pair);
}

static void across(void) {
    MPI_Comm bridge;
    MPI_Request request;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &bridge);
    MPI_Igather(out, rank ? 11 : 0, MPI_DOUBLE, in, rank ? 0 : 11, MPI_DOUBLE, rank ? 0 : MPI_ROOT,
                bridge, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&bridge);
}

static void one_sided(void) {
    MPI_Win window;
    long *memory, add = 1, old;
    MPI_Win_allocate(512, 8, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 4, MPI_LONG, other, 0, 4, MPI_LONG, window);
    MPI_Get(in, 3, MPI_LONG, other, 8, 3, MPI_LONG, window);
    MPI_Fetch_and_op(&add, &old, MPI_LONG, other, 16, MPI_SUM, window);
    MPI_Get_accumulate(NULL, 0, MPI_LONG, in + 8, 2, MPI_LONG, other, 24, 2, MPI_LONG, MPI_NO_OP,
                       window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void files(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 80L * rank, out, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_read(file, in, 4, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void everything(void) {
    point_to_point();
    persistent();
    rooted();
    among_all();
    neighbours();
    across();
    one_sided();
    files();
}

static void newer(void) {
#if MPI_VERSION >= 4
    const MPI_Count large_parts[2] = {3, 5};
    MPI_Request request;
    MPI_Allgatherv_c(out, parts[rank], MPI_DOUBLE, in, large_parts, (MPI_Aint[]){0, 8}, MPI_DOUBLE,
                     WORLD);
    MPI_Allreduce_init(out, in, 6, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    mark("played");
#endif
}

/* The world's errors stay fatal, so a question that the layer got wrong would end the job. */
static void refused(void) {
    MPI_Comm lenient;
    MPI_Comm_dup(WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Send(out, 1, MPI_DATATYPE_NULL, other, 0, lenient) != MPI_SUCCESS);
    REQUIRE(MPI_Send(out, -1, MPI_DOUBLE, other, 0, lenient) != MPI_SUCCESS);
    MPI_Comm_free(&lenient);
}

static jmp_buf safety;

/* NOLINTNEXTLINE(readability-non-const-parameter): as MPI declares it */
static void jump_out(MPI_Comm *comm, int *error, ...) {
    (void)comm;
    (void)error;
    longjmp(safety, 1);
}

static __attribute__((noinline)) void barrier_from_deep(void) {
    volatile char used[16384];
    for (size_t i = 0; i < sizeof used; i++)
        used[i] = 0;
    MPI_Barrier(WORLD);
}

/* The call after the first jump is as deep in the stack, and that after the second is deeper. */
static void jumps(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (setjmp(safety) == 0)
        MPI_Send(out, 1, MPI_DOUBLE, 99, 0, WORLD);
    MPI_Barrier(WORLD);
    if (setjmp(safety) == 0)
        MPI_Send(out, 1, MPI_DOUBLE, 99, 0, WORLD);
    barrier_from_deep();
}

/* Rank 1 starts its work only when rank 0 is known to be waiting. */
static void imbalanced(void) {
    if (rank == 0) {
        mark("before");
        MPI_Sendrecv(out, 1, MPI_DOUBLE, 1, 0, in, 1, MPI_DOUBLE, 1, 0, WORLD, MPI_STATUS_IGNORE);
        mark("after");
    } else {
        MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        mark("first");
        nap(200);
        mark("last");
        MPI_Send(out, 1, MPI_DOUBLE, 0, 0, WORLD);
    }
}

static void hangs(void) {
    if (rank == 0)
        MPI_Sendrecv(out, 1, MPI_DOUBLE, 1, 0, in, 1, MPI_DOUBLE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    nap(100);
    raise(SIGKILL);
}

__attribute__((visibility("default"))) int run(const char *name);

int run(const char *name) {
    static const scene scenes[] = {
        SCENE(everything), SCENE(newer), SCENE(refused), SCENE(jumps), SCENE(imbalanced),
        SCENE(hangs),      {0}};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    const int status = play_scene(scenes, name);
    MPI_Finalize();
    mark("finished");
    return status;
}

int main(int argc, char **argv) {
    return run(argv[argc - 1]);
}
