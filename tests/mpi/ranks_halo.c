/* headroom/halo.h on ranks: `ranks_halo DEVICE [RANKS_A_NODE]`. Run by test_ranks.py. MPI's
 * profiling interface lets it count calls, spoil messages, and pretend to several nodes. */
#include "lib/halo/world.h"

#include <headroom/mpi.h>
#include <stdio.h>
#include <unistd.h>

#define INTERCEPTED __attribute__((visibility("default"))) int

static int ranks_a_node, collectives, sends;
static enum { SOUND, SLOW, WRONG } wire;

INTERCEPTED MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info,
                                MPI_Comm *newcomm) {
    (void)split_type, (void)info;
    return PMPI_Comm_split(comm, here.rank / ranks_a_node, key, newcomm);
}

INTERCEPTED MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                          MPI_Op op, MPI_Comm comm) {
    collectives++;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

INTERCEPTED MPI_Barrier(MPI_Comm comm) {
    collectives++;
    return PMPI_Barrier(comm);
}

INTERCEPTED MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                      MPI_Comm comm, MPI_Request *request) {
    sends++;
    if (wire == SLOW && here.rank == 1)
        usleep(100000);
    return PMPI_Isend(buf, count - (wire == WRONG && here.rank == 1), datatype, dest, tag, comm,
                      request);
}

static const hr_field fields[] = {{sizeof *fields, .levels = 96}, {sizeof *fields, .slabs = 3}};

/* Each rank has two domains, and both copy both of the next rank's. */
static world ring(void) {
    world w = world_plain(2 * here.ranks, 6);
    for (int32_t d = 0; d < w.total; d++)
        for (int32_t g = 0; g < 2; g++)
            world_add_ghost(&w, d, 4 + g, (d / 2 * 2 + 2 + g) % w.total, d % 2, 1);
    return w;
}

static void an_exchange_is_one_message_a_neighbour_and_no_collective(void **state) {
    (void)state;
    world w = ring();
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by(here.kind == HR_DEVICE_CPU ? "mpi" : "mapped", pattern, fields, 2);
    arrays *a = arrays_make(&w, fields, 2, 0);
    collectives = sends = 0;
    usleep(here.rank == 1 ? 200000 : 0);
    exchange(halo, a, false), exchange(halo, a, true);
    assert_int_equal(collectives, 0);
    assert_int_equal(sends, 2);
    assert_true(here.rank != 0 || here.ranks == 1 || describe(halo).waited > 0.02);
    arrays_check(a, "counted");
    arrays_free(a);
    hr_halo_destroy(halo);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

static void the_tuner_avoids_what_is_slow_or_wrong_on_any_rank(void **state) {
    (void)state;
    if (here.ranks == 1 || ranks_a_node < here.ranks || here.kind >= HR_DEVICE_CUDA)
        skip();
    world w = ring();
    hr_pattern *pattern = world_pattern(&w, true);
    for (wire = SLOW; wire <= WRONG; wire++) {
        hr_halo *halo = plan_by("auto", pattern, fields, 2);
        assert_string_equal(describe(halo).transport, "shared");
        assert_contains(describe(halo).reason, "timed: shared ");
        assert_true(!strstr(describe(halo).reason, "not shared"));
        assert_int_equal(strstr(describe(halo).reason, "gave wrong values") != NULL, wire == WRONG);
        hr_halo_destroy(halo);
    }
    wire = SOUND;
    hr_pattern_destroy(pattern);
    world_free(&w);
}

/* The tuner checks what it times, so a form that is listed gave the right values. Columns of 37
 * floats start and end anywhere in a cache line. */
static void both_kinds_of_store_serve_a_window(void **state) {
    (void)state;
    if (here.ranks == 1 || ranks_a_node == 1 || here.kind != HR_DEVICE_CPU)
        skip();
    const hr_field odd[] = {
        {sizeof *odd, HR_FLOAT32, .levels = 37, .slabs = 3}, {sizeof *odd, .levels = 2}, fields[0]};
    world w = ring();
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by("shared", pattern, odd, 3);
    assert_contains(describe(halo).reason, "options; timed: ");
    assert_contains(describe(halo).reason, "shared streaming ");
    assert_null(strstr(describe(halo).reason, "; not "));
    hr_halo_destroy(halo);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

/* Only the first rank has the device. */
static void ranks_may_differ_in_their_device(void **state) {
    (void)state;
    const setting own = here;
    if (here.rank > 0) {
        assert_hr(hr_device_open("cpu", NULL, &here.device));
        assert_hr(hr_stream_create(here.device, &here.stream));
    }
    world w = ring();
    hr_pattern *pattern = world_pattern(&w, true);
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *halo = plan_by(transports[t], pattern, fields, 2);
        arrays *a = arrays_make(&w, fields, 2, 0);
        if (halo)
            exchange(halo, a, false), exchange(halo, a, true);
        arrays_check(a, transports[t]);
        arrays_free(a);
        hr_halo_destroy(halo);
    }
    hr_pattern_destroy(pattern);
    world_free(&w);
    if (here.rank > 0)
        hr_stream_destroy(here.stream), hr_device_close(here.device);
    here = own;
}

static bool set_up(const char *device) {
    hr_device_info info = {.size = sizeof info};
    const bool ready = hr_comm_from_mpi(MPI_COMM_WORLD, &here.comm) == HR_OK &&
                       hr_device_open(device, NULL, &here.device) == HR_OK &&
                       hr_stream_create(here.device, &here.stream) == HR_OK &&
                       hr_device_describe(here.device, &info) == HR_OK;
    here.kind = info.kind;
    return ready;
}

int main(int argc, char **argv) {
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* or the other ranks would wait for ever */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &here.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &here.ranks);
    ranks_a_node = argc > 2 ? (int)strtol(argv[2], NULL, 10) : here.ranks;
    if (!set_up(argc > 1 ? argv[1] : "cpu")) {
        fprintf(stderr, "%s\n", hr_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exchange_is_one_message_a_neighbour_and_no_collective),
        cmocka_unit_test(the_tuner_avoids_what_is_slow_or_wrong_on_any_rank),
        cmocka_unit_test(both_kinds_of_store_serve_a_window),
        cmocka_unit_test(ranks_may_differ_in_their_device),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    failures += run_exchange_cases();
    failures += run_pattern_cases();
    failures += run_inspection_cases();
    failures += run_refusal_cases();
    hr_stream_destroy(here.stream);
    hr_device_close(here.device);
    hr_comm_destroy(here.comm);
    MPI_Finalize();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
