/* Bad input. It is planted on one rank, and every rank must get the same message. */
#include "world.h"

static const hr_field scalar = {.size = sizeof scalar};

static bool is_last(void) {
    return here.rank == here.ranks - 1;
}

static world pair(void) {
    world w = world_plain(2, 4);
    world_add_ghost(&w, 0, 3, 1, 0, 1);
    world_add_ghost(&w, 1, 3, 0, 1, 1);
    return w;
}

static void refuse_world(world *w, bool by_ids, const char *part) {
    hr_pattern *pattern = NULL;
    assert_refused(world_try(w, by_ids, &pattern), HR_ERROR_ARGUMENT, part);
    assert_null(pattern);
    world_free(w);
    *w = pair();
}

static void bad_ids_and_owners_are_named(void **state) {
    (void)state;
    world w = pair();
    w.domains[1].ids[3] = -77;
    refuse_world(&w, true, "nobody owns id -77, the ghost at cell 3 of domain 1");
    for (int by_ids = 0; by_ids < 2; by_ids++) {
        w.domains[1].ids[2] = 2;
        w.base = 1;
        refuse_world(&w, by_ids,
                     "id 2 is owned twice: as cell 3 of domain 0, and as cell 3 of domain 1");
    }
    w.domains[1].ids[2] = INT64_MIN;
    refuse_world(&w, true, "cell 2 of domain 1 has the id INT64_MIN");
    w.domains[1].owners[3] = 2;
    refuse_world(&w, false, "nobody owns the ghost at cell 3 (id 1) of domain 1");
    w.domains[1].sources[3] = 4;
    refuse_world(&w, false, "(id 1) of domain 1 copies cell 4 of domain 0, which does not exist");
    w.domains[1].sources[3] = 3;
    refuse_world(&w, false, "which is not owned there");
    w.domains[1].sources[3] = 2;
    refuse_world(&w, false, "copies cell 2 (id 2) of domain 0, which has another id");
    w.base = 2;
    refuse_world(&w, true, "the base is 2");
    world_free(&w);
}

static void bad_domains_are_refused(void **state) {
    (void)state;
    hr_pattern *pattern = NULL;
    const struct {
        hr_domain domain;
        const char *part;
    } cases[] = {{{0}, "set hr_domain.size"},
                 {{sizeof(hr_domain), .cells = INT64_MAX}, "the most is 2147483647"},
                 {{sizeof(hr_domain), .cells = 3, .owned = 4}, "owns 4 of its 3 cells"},
                 {{sizeof(hr_domain), .cells = 3, .owned = 2}, "no `owners`"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(hr_pattern_from_owners(here.comm, &cases[i].domain, is_last(), &pattern),
                       HR_ERROR_ARGUMENT, cases[i].part);
    assert_refused(hr_pattern_from_ids(here.comm, &cases[3].domain, is_last(), &pattern),
                   HR_ERROR_ARGUMENT, "no `ids`");
    assert_refused(hr_pattern_from_ids(here.comm, NULL, 0, is_last() ? NULL : &pattern),
                   HR_ERROR_ARGUMENT, "NULL");
}

static void refuse_mesh(const hr_mesh *good, hr_mesh bad, const char *part) {
    hr_pattern *pattern = NULL;
    assert_refused(hr_pattern_from_graph(here.comm, is_last() ? &bad : good, &pattern),
                   HR_ERROR_ARGUMENT, part);
}

static void bad_meshes_and_grids_are_refused(void **state) {
    (void)state;
    const hr_mesh good = {sizeof good,
                          3,
                          (int64_t[]){1, 2, 4, 5},
                          (int32_t[]){2, 1, 3, 2},
                          (int32_t[]){0, 0, 1},
                          .part_count = 2,
                          .base = 1};
    hr_mesh bad = good;
    bad.neighbours = (int32_t[]){2, 1, 3, 0};
    refuse_mesh(&good, bad, "cell 2 has the neighbour 3, but not the reverse");
    bad.neighbours = (int32_t[]){2, 1, 4, 2};
    refuse_mesh(&good, bad, "cell 2 has the neighbour 4, and the mesh has 3 cells");
    bad.parts = (int32_t[]){0, 2, 1};
    refuse_mesh(&good, bad, "nobody owns cell 2");
    bad = good, bad.offsets = (int64_t[]){1, 3, 2, 5};
    refuse_mesh(&good, bad, "offsets fall after cell 2");
    bad = good, bad.depth = 255;
    refuse_mesh(&good, bad, "the depth is 255");
    bad = good, bad.parts = (int32_t[]){0, 1, 1};
    if (here.ranks > 1)
        refuse_mesh(&good, bad, "differ in the mesh");
    hr_pattern *pattern = NULL;
    if (here.ranks > 1)
        assert_refused(is_last() ? hr_pattern_from_graph(here.comm, &good, &pattern)
                                 : hr_pattern_from_ids(here.comm, NULL, 0, &pattern),
                       HR_ERROR_ARGUMENT, "differ in what the pattern is made from");
    hr_blocks grid = {sizeof grid, {4, 4}, .split = {1, is_last() ? 5 : 4, 1}};
    assert_refused(hr_pattern_from_blocks(here.comm, &grid, &pattern), HR_ERROR_ARGUMENT,
                   "axis 1 has 4 cells, which make no 5 blocks");
    grid = (hr_blocks){sizeof grid, .extent = {1 << 20, 1 << 20}};
    assert_refused(hr_pattern_from_blocks(here.comm, &grid, &pattern), HR_ERROR_ARGUMENT,
                   "the most is");
}

static void refuse_plan(const hr_pattern *pattern, hr_field field, const char *transport,
                        const char *part) {
    const hr_halo_options options = {sizeof options, is_last() ? transport : NULL};
    hr_halo *halo = NULL;
    field.size = sizeof field;
    assert_refused(
        hr_halo_create(pattern, here.device, is_last() ? &field : &scalar, 1, &options, &halo),
        HR_ERROR_ARGUMENT, part);
    assert_null(halo);
}

static void bad_and_differing_plans_are_refused(void **state) {
    (void)state;
    world w = pair();
    hr_pattern *pattern = world_pattern(&w, true), *twin = world_pattern(&w, true);
    refuse_plan(pattern, (hr_field){.type = (hr_type)9}, NULL, "9 is no type");
    refuse_plan(pattern, (hr_field){.levels = -1}, NULL, "negative");
    refuse_plan(pattern, (hr_field){.levels = INT64_MAX}, NULL, "over 2^28 values");
    refuse_plan(pattern, (hr_field){.cell_stride = INT64_MAX}, NULL, "larger than any memory");
    refuse_plan(pattern, (hr_field){.levels = 3, .cell_stride = 2}, NULL, "less than its 3 levels");
    refuse_plan(pattern, (hr_field){.slabs = 2, .slab_stride = 3}, NULL, "the slabs overlap");
    refuse_plan(pattern, scalar, "pigeon", "'pigeon', which is none of direct, mpi, shared");
    if (here.ranks > 1) {
        refuse_plan(pattern, (hr_field){.levels = 96}, NULL, "`levels` is 1 on rank 0 and 96 on");
        refuse_plan(pattern, (hr_field){.type = HR_INT64}, NULL, "in field 0, `type`");
        refuse_plan(pattern, scalar, "shared", "differ in the transport");
        refuse_plan(is_last() ? twin : pattern, scalar, NULL, "which pattern");
    }
    hr_pattern_destroy(pattern), hr_pattern_destroy(twin);
    world_free(&w);
}

/* The next plan's messages would have different tags on the two sides, and never arrive. */
static void a_plan_destroyed_on_one_rank_alone_is_noticed(void **state) {
    (void)state;
    if (here.ranks == 1)
        skip();
    world w = pair();
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by(here.kind == HR_DEVICE_CPU ? "mpi" : "mapped", pattern, &scalar, 1);
    hr_halo_destroy(is_last() ? halo : NULL);
    refuse_plan(pattern, scalar, NULL, "differ in which earlier plans they have destroyed");
    hr_halo_destroy(is_last() ? NULL : halo);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

static void calls_out_of_turn_are_refused(void **state) {
    (void)state;
    world w = pair();
    hr_pattern *pattern = world_pattern(&w, true);
    hr_halo *halo = plan_by("auto", pattern, &scalar, 1);
    arrays *a = arrays_make(&w, &scalar, 1, 0);
    void *none[2] = {NULL, NULL};
    assert_refused(hr_halo_end(halo, here.stream), HR_ERROR_ARGUMENT, "no exchange has been begun");
    assert_refused(hr_halo_verify(halo, here.stream, is_last() ? none : a->data), HR_ERROR_ARGUMENT,
                   "is NULL");
    if (here.kind != HR_DEVICE_CPU)
        assert_refused(hr_halo_begin(halo, NULL, a->data), HR_ERROR_ARGUMENT, "needs a stream");
    assert_hr(hr_halo_begin(halo, here.stream, a->data));
    assert_refused(hr_halo_begin(halo, here.stream, a->data), HR_ERROR_ARGUMENT, "not been ended");
    assert_hr(hr_stream_wait(here.stream));
    hr_halo_destroy(halo);
    arrays_free(a);
    hr_pattern_destroy(pattern);
    world_free(&w);
}

static void the_variable_yields_to_an_option_and_says_when_it_cannot_be_met(void **state) {
    (void)state;
    const char *works = here.kind == HR_DEVICE_CPU ? "MPI" : "Pinned";
    const char *fails = here.kind == HR_DEVICE_CPU ? "pinned" : "mpi";
    world w = pair();
    hr_pattern *pattern = world_pattern(&w, true);
    const struct {
        const char *variable, *option, *reason;
    } cases[] = {{works, "", "chosen by HEADROOM_HALO_TRANSPORT"},
                 {fails, works, "chosen by the plan's options"},
                 {fails, "", ", but it is for "}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        setenv("HEADROOM_HALO_TRANSPORT", cases[i].variable, 1);
        hr_halo *halo = plan_by(cases[i].option, pattern, &scalar, 1);
        assert_contains(describe(halo).reason, cases[i].reason);
        assert_true(i == 2 || strcasecmp(describe(halo).transport, works) == 0);
        hr_halo_destroy(halo);
    }
    unsetenv("HEADROOM_HALO_TRANSPORT");
    assert_null(plan_by(fails, pattern, &scalar, 1));
    assert_contains(hr_error_message(), "transport: it is for");
    hr_pattern_destroy(pattern);
    world_free(&w);
}

int run_refusal_cases(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_ids_and_owners_are_named),
        cmocka_unit_test(bad_domains_are_refused),
        cmocka_unit_test(bad_meshes_and_grids_are_refused),
        cmocka_unit_test(bad_and_differing_plans_are_refused),
        cmocka_unit_test(a_plan_destroyed_on_one_rank_alone_is_noticed),
        cmocka_unit_test(calls_out_of_turn_are_refused),
        cmocka_unit_test(the_variable_yields_to_an_option_and_says_when_it_cannot_be_met),
    };
    return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
