/* Every transport against the oracle. */
#include "world.h"

#include <stdio.h>
#include <unistd.h>

#define SIZED .size = sizeof(hr_field)

static const hr_field mixed[] = {
    {SIZED, .levels = 96},
    {SIZED, .type = HR_FLOAT32, .depth = 1},
    {SIZED, .type = HR_INT32, .levels = 3, .slabs = 2, .cell_stride = 5, .slab_stride = 333},
    {SIZED, .type = HR_INT64, .depth = 2, .slabs = 7},
    {SIZED, .type = HR_FLOAT32, .levels = 2, .slabs = 3, .cell_stride = 10, .slab_stride = 3},
};

enum { MIXED = sizeof mixed / sizeof *mixed };

static const hr_field scalar = {SIZED};

static void try_transports(const world *w, bool by_ids, const hr_field *fields, int32_t count,
                           int runs[TRANSPORTS]) {
    hr_pattern *pattern = world_pattern(w, by_ids);
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *halo = plan_by(transports[t], pattern, fields, count);
        for (uint64_t round = 0; halo && round < 4; round++) {
            arrays *a = arrays_make(w, fields, count, round);
            assert_int_equal(hr_halo_verify(halo, here.stream, a->data), HR_ERROR_STALE);
            exchange(halo, a, round == 1 || round == 2);
            assert_true(round % 3 != 0 || hr_halo_verify(halo, here.stream, a->data) == HR_OK);
            arrays_check(a, transports[t]);
            arrays_free(a);
        }
        runs[t] += halo != NULL;
        hr_halo_destroy(halo);
    }
    hr_pattern_destroy(pattern);
}

/* The line that it prints tells the caller which transports really ran. */
static void every_transport_copies_and_adds_as_the_oracle_does(void **state) {
    (void)state;
    int runs[TRANSPORTS] = {0};
    for (uint64_t seed = 0; seed < 4; seed++) {
        world w = world_random(seed, seed == 3 ? 1 : 5 + 2 * (int32_t)seed);
        try_transports(&w, seed / 2 == seed % 2, mixed, MIXED, runs);
        world_free(&w);
    }
    char line[128] = "";
    for (int t = 0; t < TRANSPORTS; t++)
        if (runs[t] > 0)
            snprintf(line + strlen(line), sizeof line - strlen(line), " %s", transports[t]);
    print_message("ran:%s\n", line);
    assert_contains(line, here.kind == HR_DEVICE_CPU ? "direct mpi shared" : "pinned mapped");
}

static void more_arrays_than_a_launch_can_list(void **state) {
    (void)state;
    const hr_field seven[] = {mixed[1], mixed[2], mixed[3], scalar, scalar, mixed[4], scalar};
    world w = world_random(4, MOST_DOMAINS);
    try_transports(&w, true, seven, 7, (int[TRANSPORTS]){0});
    world_free(&w);
}

/* Each domain copies the first half of the one before it, in another order. */
static world chain(int32_t total, int64_t ghosts, bool closed) {
    world w = world_plain(total, 2 * ghosts);
    for (int32_t d = !closed; d < total; d++)
        for (int64_t g = 0; g < ghosts; g++)
            world_add_ghost(&w, d, ghosts + g, (d + total - 1) % total, g * 7 % ghosts, 1);
    return w;
}

static void cells_and_slabs_span_many_tasks(void **state) {
    (void)state;
    const int64_t size = here.kind == HR_DEVICE_DEBUG ? 300 : 9000;
    const hr_field fields[] = {{SIZED, .levels = size, .slabs = 2}, {SIZED, .slabs = size}};
    world w = chain(3, 5, true);
    try_transports(&w, false, fields, 2, (int[TRANSPORTS]){0});
    world_free(&w);
}

/* On the CPU these need no packing, but for a message that is not whole words. */
static void runs_of_one_array_travel_in_place(void **state) {
    (void)state;
    const hr_field fields[] = {{SIZED, .levels = 3},
                               {SIZED, .levels = 3, .depth = 1},
                               {SIZED, .type = HR_INT32, .depth = 1},
                               {SIZED, .cell_stride = 2}};
    world w = world_plain(here.ranks, 12);
    for (int32_t d = 0; d < w.total; d++)
        for (int32_t g = 0; g < 5; g++)
            world_add_ghost(&w, d, 6 + g, (d + 1) % w.total, g < 3 || d % 2 ? 1 + g : 0,
                            g < 3 ? 1 : 2);
    for (size_t f = 0; f < sizeof fields / sizeof *fields; f++)
        try_transports(&w, true, &fields[f], 1, (int[TRANSPORTS]){0});
    world_free(&w);
}

static void over_a_million_ghosts(void **state) {
    (void)state;
    if (here.kind == HR_DEVICE_DEBUG || here.ranks > 2)
        skip();
    world w = chain(2, 1100003, false);
    hr_pattern *pattern = world_pattern(&w, true);
    const hr_field field = {SIZED, .depth = 1};
    hr_halo *halo = plan_by("auto", pattern, &field, 1);
    arrays *a = arrays_make(&w, &field, 1, 1);
    for (int reverse = 0; reverse < 2; reverse++) {
        exchange(halo, a, reverse);
        arrays_check(a, "a million");
    }
    arrays_free(a);
    hr_halo_destroy(halo);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

/* Keeps a GPU's stream busy for some milliseconds. The debug device is always late. */
static void delay(hr_stream *stream, void *ballast) {
    for (int i = 0; ballast && i < 20; i++)
        assert_hr(hr_fill(stream, ballast, 1, 256 << 20));
}

static void *make_ballast(void) {
    void *ballast = NULL;
    if (here.kind >= HR_DEVICE_CUDA)
        assert_hr(hr_alloc(here.device, HR_MEMORY_DEVICE, 256 << 20, &ballast));
    return ballast;
}

/* Nothing is waited for until the end, the data comes late, and the last rank dawdles while the
 * first has nothing to receive. */
static void a_slow_producer_and_a_slow_neighbour_lose_nothing(void **state) {
    (void)state;
    enum { ROUNDS = 6 };
    world w = chain(here.ranks + 1, 20, false);
    hr_pattern *pattern = world_pattern(&w, false);
    void *ballast = make_ballast();
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *halo = plan_by(transports[t], pattern, mixed, 2);
        arrays *rounds[ROUNDS];
        for (uint64_t r = 0; halo && r < ROUNDS; r++) {
            rounds[r] = arrays_make(&w, mixed, 2, r);
            assert_hr(hr_fill(here.stream, rounds[r]->memory, 0, (uint64_t)rounds[r]->bytes));
        }
        for (int r = 0; halo && r < ROUNDS; r++) {
            delay(here.stream, r % 3 == 0 ? ballast : NULL);
            assert_hr(hr_copy(here.stream, rounds[r]->memory, rounds[r]->pinned,
                              (uint64_t)rounds[r]->bytes));
            assert_hr(hr_halo_begin(halo, here.stream, rounds[r]->data));
            usleep(here.rank == here.ranks - 1 ? 2000 : 0);
            assert_hr(hr_halo_end(halo, here.stream));
        }
        for (int r = 0; halo && r < ROUNDS; r++) {
            arrays_expect(rounds[r], false);
            arrays_check(rounds[r], transports[t]);
            arrays_free(rounds[r]);
        }
        hr_halo_destroy(halo);
    }
    hr_free(here.device, ballast);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

enum { PLANS = 3 };

/* Neighbours begin and end in opposite orders, and one plan is driven by progress alone. */
static void fly_together(hr_halo *const plans[PLANS], arrays *const sets[PLANS]) {
    for (int i = 0; i < PLANS; i++) {
        const int p = here.rank % 2 ? i : PLANS - 1 - i;
        assert_hr(
            (p ? hr_halo_begin : hr_halo_begin_reverse)(plans[p], here.stream, sets[p]->data));
        arrays_expect(sets[p], p == 0);
    }
    for (int i = 0; i < PLANS; i++) {
        const int p = (i + here.rank) % PLANS;
        for (int32_t done = p != 1; !done; usleep(50))
            assert_hr(hr_halo_progress(plans[p], &done));
        assert_hr(hr_halo_end(plans[p], here.stream));
    }
}

static void several_exchanges_are_in_flight(void **state) {
    (void)state;
    world w = chain(2 * here.ranks, 12, true);
    hr_pattern *pattern = world_pattern(&w, true);
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *plans[PLANS];
        arrays *sets[PLANS];
        for (int p = 0; p < PLANS; p++) {
            plans[p] = plan_by(transports[t], pattern, mixed, 2);
            sets[p] = arrays_make(&w, mixed, 2, (uint64_t)p);
        }
        if (plans[0])
            fly_together(plans, sets);
        for (int p = 0; p < PLANS; p++) {
            arrays_check(sets[p], transports[t]);
            arrays_free(sets[p]);
            hr_halo_destroy(plans[p]);
        }
    }
    hr_pattern_destroy(pattern);
    world_free(&w);
}

/* The first ends on a busy stream, and the next two reuse its buffers from another. */
static void cross_streams(hr_halo *halo, arrays *const sets[PLANS], hr_stream *other,
                          void *ballast) {
    assert_hr(hr_halo_begin(halo, here.stream, sets[0]->data));
    delay(other, ballast);
    assert_hr(hr_halo_end(halo, other));
    for (int p = 1; p < PLANS; p++)
        exchange(halo, sets[p], false);
    arrays_expect(sets[0], false);
    assert_hr(hr_stream_wait(other));
}

static void an_exchange_may_end_on_another_stream(void **state) {
    (void)state;
    world w = chain(2 * here.ranks, 12, true);
    hr_pattern *pattern = world_pattern(&w, true);
    hr_stream *other = NULL;
    void *ballast = make_ballast();
    assert_hr(hr_stream_create(here.device, &other));
    for (int t = 0; t < TRANSPORTS; t++) {
        hr_halo *halo = plan_by(transports[t], pattern, mixed, 2);
        arrays *sets[PLANS];
        for (int p = 0; p < PLANS; p++)
            sets[p] = arrays_make(&w, mixed, 2, (uint64_t)p);
        if (halo)
            cross_streams(halo, sets, other, ballast);
        for (int p = 0; p < PLANS; p++) {
            arrays_check(sets[p], transports[t]);
            arrays_free(sets[p]);
        }
        hr_halo_destroy(halo);
    }
    hr_stream_destroy(other);
    hr_free(here.device, ballast);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

static void a_direct_exchange_replays_from_a_graph(void **state) {
    (void)state;
    if (here.ranks > 1)
        skip();
    world w = world_random(6, MOST_DOMAINS);
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by("auto", pattern, mixed + 1, 4);
    hr_halo *looped = plan_by("shared", pattern, mixed + 1, 4);
    arrays *a = arrays_make(&w, mixed + 1, 4, 1), *b = arrays_make(&w, mixed + 1, 4, 2);
    hr_graph *graph = NULL;
    assert_hr(hr_graph_begin(here.stream));
    exchange(halo, a, true);
    assert_refused(hr_halo_begin(looped, here.stream, a->data), HR_ERROR_ARGUMENT, "in a graph");
    assert_hr(hr_graph_end(here.stream, &graph));
    assert_hr(hr_graph_launch(graph));
    exchange(halo, b, false);
    assert_hr(hr_graph_launch(graph));
    arrays_expect(a, true);
    arrays_check(a, "replayed"), arrays_check(b, "between");
    hr_graph_destroy(graph);
    arrays_free(a), arrays_free(b);
    hr_halo_destroy(halo), hr_halo_destroy(looped);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

static void a_plan_counts_one_message_a_neighbour(void **state) {
    (void)state;
    world w = chain(here.ranks, 10, true);
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by("auto", pattern, mixed, MIXED);
    const hr_halo_info info = describe(halo);
    assert_int_equal(info.messages, here.ranks > 1);
    assert_int_equal(info.bytes, 10 * (96 * 8 + 4 + 6 * 4 + 7 * 8 + 6 * 4));
    assert_int_equal(strstr(info.reason, "no neighbour is in another") != NULL, here.ranks == 1);
    assert_int_equal(strcmp(info.transport, "direct") == 0, here.ranks == 1);
    hr_halo_destroy(halo);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

int run_exchange_cases(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_transport_copies_and_adds_as_the_oracle_does),
        cmocka_unit_test(more_arrays_than_a_launch_can_list),
        cmocka_unit_test(cells_and_slabs_span_many_tasks),
        cmocka_unit_test(runs_of_one_array_travel_in_place),
        cmocka_unit_test(over_a_million_ghosts),
        cmocka_unit_test(a_slow_producer_and_a_slow_neighbour_lose_nothing),
        cmocka_unit_test(several_exchanges_are_in_flight),
        cmocka_unit_test(an_exchange_may_end_on_another_stream),
        cmocka_unit_test(a_direct_exchange_replays_from_a_graph),
        cmocka_unit_test(a_plan_counts_one_message_a_neighbour),
    };
    return cmocka_run_group_tests_name("exchanges", tests, NULL, NULL);
}
