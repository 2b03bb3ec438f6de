/* Each loss on a made-up run whose answer is known, and beside it the run that must not be blamed.
 */
#include "story.h"

enum { STEPS = 200, MEGABYTES = 5000000 /* 100 us when pinned */ };

static void expect_only(story *s, const char *cause, double saving) {
    story_close(s);
    assert_near(story_loss(s, cause), saving, 0.015 * saving);
    assert_near(story_loss(s, NULL), story_loss(s, cause), 0);
}

static void expect_health(story *s) {
    story_close(s);
    require(!story_find(s, "profile.loss", NULL), "%s", strstr(s->text, "profile.loss"));
}

/* The host runs ahead, and the kernels follow one another with no gap. */
static void tell_queue(story *s, const char *name, uint32_t grid) {
    for (int i = 0; i < STEPS; i++)
        tell_launch(s, name, grid, 2 * i, 10 + 100 * i, 100);
}

static void a_wait_beside_a_busy_gpu_costs_nothing(void **state) {
    tell_queue(*state, "step", FULL_GRID);
    tell_call(*state, CALL_WAIT, "cuCtxSynchronize", 1000, 100 * STEPS - 985);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.time", "steady", "waiting"),
                1e-6 * (100 * STEPS - 985), 1e-9);
}

static void few_blocks_lose_the_idle_share_of_the_gpu(void **state) {
    tell_queue(*state, "narrow", UNITS / 4);
    expect_only(*state, "parallelism", 75 * STEPS);
}

static void narrow_kernels_side_by_side_fill_the_gpu(void **state) {
    for (int stream = 0; stream < 4; stream++)
        tell_queue(*state, "narrow", UNITS / 4);
    expect_health(*state);
}

static void nccl_is_communication(void **state) {
    tell_queue(*state, "ncclDevKernel_AllReduce", 2);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.busy", "steady", "communication"), 1e-4 * STEPS,
                1e-9);
    assert_near(story_detail(*state, "profile.busy", "steady", "kernels"), 0, 0);
}

/* Of each 8 us: 1 is work, 1.5 is the tracer's, and the rest goes when they are fused. */
static void small_kernels_lose_all_but_their_work(void **state) {
    for (int i = 0; i < 10 * STEPS; i++)
        tell_launch(*state, "small", FULL_GRID, 8 * i, 8 * i + 4, 2);
    expect_only(*state, "launches", 5.5 * 10 * STEPS);
}

static void tell_waits(story *s, double host_code, uint64_t fetched) {
    for (int i = 0; i < STEPS; i++) {
        const double start = i * (110 + host_code);
        tell_launch(s, "step", FULL_GRID, start, start + 5, 100);
        if (fetched) {
            tell_call(s, CALL_COPY, "cuMemcpyDtoH", start + 2, 108)->memory.bytes = fetched;
            tell_copy(s, COPY_TO_HOST, fetched, start + 106, 2);
        } else {
            tell_call(s, CALL_WAIT, "cuStreamSynchronize", start + 2, 108)->site =
                story_name(s, "loop (a.c:9)");
        }
    }
}

static void a_needless_wait_loses_its_gap(void **state) {
    story *s = *state;
    tell_waits(s, 60, 0);
    expect_only(s, "waits", 70 * STEPS);
    assert_string_equal(
        fields_text(story_record(s, "profile.loss", "cuStreamSynchronize")->details, "site"),
        "loop (a.c:9)");
}

static void a_wait_hides_no_more_than_it_lasted(void **state) {
    tell_waits(*state, 300, 0);
    story_close(*state);
    assert_near(story_loss(*state, "waits"), 108 * STEPS, 2 * STEPS);
    assert_near(story_loss(*state, "host"), 202 * STEPS, 3 * STEPS);
}

static void fetching_one_value_is_a_wait(void **state) {
    tell_waits(*state, 10, 8);
    expect_only(*state, "waits", 20 * STEPS);
    assert_near(story_detail(*state, "profile.loss", "waits", "read_backs"), STEPS, 1);
}

static void host_code_that_needs_the_data_is_no_wait(void **state) {
    tell_waits(*state, 90, 100000);
    story_close(*state);
    assert_near(story_loss(*state, "waits"), 0, 0);
    assert_near(story_loss(*state, "host"), 90 * STEPS, 2 * STEPS);
}

static void a_wait_before_mpi_is_needed(void **state) {
    tell_waits(*state, 40, 0);
    for (int i = 0; i < STEPS; i++)
        tell_mpi(*state, "MPI_Allreduce", 150 * i + 110, 40);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.time", "steady", "idle_in_mpi"), 40e-6 * STEPS, 1e-4);
}

/* Each copy takes `length` and is queued in good time: after a kernel of 300 us, or beside it. */
static void tell_uploads(story *s, double length, uint8_t flags, bool hidden, uint64_t contents) {
    for (int i = 0; i < STEPS; i++) {
        const double start = 1000 + i * (hidden ? 300 : 300 + length);
        tell_launch(s, "step", FULL_GRID, 4 * i, start, 300);
        trace_event *call = tell_call(s, CALL_COPY, "cuMemcpyHtoDAsync", 4 * i + 2, 2);
        call->memory.device_address = 4096;
        call->memory.fingerprint = 1 + (uint64_t)i % contents;
        tell_copy(s, COPY_TO_DEVICE, MEGABYTES, hidden ? start : start + 300, length)->flags =
            flags;
    }
}

static void pageable_copies_lose_what_pinned_ones_would_not_take(void **state) {
    tell_uploads(*state, 250, FLAG_PAGEABLE, false, 2);
    expect_only(*state, "pageable", 150 * STEPS);
}

static void copies_behind_kernels_cost_nothing(void **state) {
    tell_uploads(*state, 250, FLAG_PAGEABLE, true, 1);
    expect_health(*state);
}

static void unchanged_data_loses_all_its_time_once(void **state) {
    tell_uploads(*state, 250, FLAG_PAGEABLE, false, 1);
    expect_only(*state, "unchanged", 250 * STEPS);
}

static void sound_copies_could_hide_behind_the_kernels_and_no_further(void **state) {
    tell_uploads(*state, 500, 0, false, 2);
    expect_only(*state, "overlap", 300 * STEPS);
}

static void data_that_comes_back_unchanged_is_a_round_trip(void **state) {
    for (int i = 0; i < 2 * STEPS; i++) {
        trace_event *call = tell_call(*state, CALL_COPY, "cuMemcpy", i, 1);
        call->memory.device_address = 4096;
        call->memory.fingerprint = 1 + (uint64_t)i / 2;
        tell_copy(*state, i % 2 ? COPY_TO_DEVICE : COPY_TO_HOST, MEGABYTES, 1000 + 100 * i, 100);
    }
    expect_only(*state, "round_trip", 100 * STEPS);
}

/* Of each 8 us: 0.5 is the bytes', and 1.5 the tracer's. */
static void tiny_copies_lose_all_but_their_bytes(void **state) {
    for (int i = 0; i < 10 * STEPS; i++) {
        tell_call(*state, CALL_COPY, "cuMemcpyHtoDAsync", 8 * i, 3);
        tell_copy(*state, COPY_TO_DEVICE, 25000, 8 * i + 4, 2);
    }
    expect_only(*state, "tiny_copies", 6 * 10 * STEPS);
}

static void allocating_loses_the_idle_part_of_its_calls(void **state) {
    for (int i = 0; i < STEPS; i++) {
        tell_launch(*state, "step", FULL_GRID, 300 * i, 300 * i + 2, 100);
        tell_call(*state, CALL_ALLOCATE, "cuMemAlloc", 300 * i + 2, 298);
    }
    expect_only(*state, "cuMemAlloc", 198 * STEPS);
}

static void faults_that_stall_a_kernel_are_paging(void **state) {
    tell_queue(*state, "step", FULL_GRID);
    for (int i = 0; i < STEPS; i++) {
        tell(*state, EVENT_PAGING, FAULTS_ON_DEVICE, 20 + 100 * i, 30)->paging.faults = 1;
        tell(*state, EVENT_PAGING, FAULTS_ON_DEVICE, 30 + 100 * i, 30)->paging.faults = 2;
    }
    expect_only(*state, "paging", 40 * STEPS);
    assert_near(story_detail(*state, "profile.paging", "device_faults", "faults"), 3 * STEPS, 0);
}

/* The kernel is narrow, but a faster one would only wait longer for the host. */
static void tell_slow_host(story *s) {
    for (int i = 0; i < STEPS; i++)
        tell_launch(s, "narrow", 1, 1000 * i, 1000 * i + 5, 200);
}

static void host_code_is_named_by_its_samples(void **state) {
    story *s = *state;
    tell_slow_host(s);
    for (int i = 0; i < 5 * STEPS; i++)
        tell_sample(s, i % 5 == 0 ? "hidden" : i % 5 == 1 ? "minor" : "major", 200 * i + 100, 200);
    expect_only(s, "host", 800 * STEPS);
    assert_near(story_loss(s, "major"), 600 * STEPS, 6 * STEPS);
    assert_near(story_detail(s, "profile.loss", "major", "speedup"), 2.5, 0.02);
    assert_null(story_find(s, "profile.loss", "hidden"));
}

static void a_thread_that_sleeps_has_no_function_to_blame(void **state) {
    tell_slow_host(*state);
    for (int i = 0; i < STEPS; i++)
        tell_sample(*state, "brief", 1000 * i + 900, 100);
    expect_only(*state, "host", 800 * STEPS);
    assert_near(story_loss(*state, "(not running)"), 700 * STEPS, 7 * STEPS);
}

static void tell_ownerless(story *s, const char *function, const char *module, double time) {
    trace_event *sample = tell_sample(s, function, time, 200);
    sample->sample.owner = 0;
    sample->sample.module = story_name(s, module);
    sample->range = story_name(s, "prepare");
}

static void an_interpreters_functions_are_one_loss_with_a_place(void **state) {
    story *s = *state;
    for (int i = 0; i < STEPS; i++) {
        tell_call(s, CALL_LAUNCH, "cuLaunchKernel", 1000 * i, 2)->site =
            story_name(s, "train (a.py:7)");
        tell_kernel(s, "step", FULL_GRID, 1000 * i + 5, 200);
        tell_ownerless(s, "_PyEval_EvalFrameDefault", "python3.12", 1000 * i + 300);
        tell_ownerless(s, "libc.so.6+0xab650", "libc.so.6", 1000 * i + 500);
        tell_ownerless(s, text_format("dispatch%d", i % 10).text, "libtorch.so", 1000 * i + 700);
        tell_ownerless(s, "quicksort", "_multiarray.so", 1000 * i + 900);
    }
    expect_only(s, "host", 800 * STEPS);
    assert_near(story_loss(s, "(Python)"), 600 * STEPS, 6 * STEPS);
    assert_near(story_loss(s, "quicksort"), 200 * STEPS, 2 * STEPS);
    const figure *python = story_record(s, "profile.loss", "(Python)");
    assert_near(fields_number(python->details, "speedup"), 2.5, 0.02);
    assert_string_equal(fields_text(python->details, "range"), "prepare");
    assert_string_equal(fields_text(python->details, "next_site"), "train (a.py:7)");
}

static void work_that_is_queued_and_does_not_start_is_held_back(void **state) {
    for (int i = 0; i < STEPS; i++)
        tell_launch(*state, "step", FULL_GRID, 2 * i, 1000 + 400 * i, 100);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.time", "steady", "held_back"), 280e-6 * (STEPS - 1),
                1e-6);
}

/* The first launch is counted, which takes a second. Each later one takes 100 us. */
static void tell_counted(story *s, uint32_t grid, count_kind kind, double amount) {
    s->request.counters = true;
    tell_call(s, CALL_LAUNCH, "cuLaunchKernel", 0, 1e6)->flags = FLAG_REPLAYED;
    tell_kernel(s, "step", grid, 5e5, 4e5);
    tell_count(s, kind, amount);
    for (int i = 0; i < STEPS; i++)
        tell_launch(s, "step", grid, 1e6 + 2 * i, 1e6 + 10 + 100 * i, 100);
    s->correlation -= STEPS; /* for further counts */
}

static void a_kernel_far_under_its_roof_could_reach_most_of_it(void **state) {
    tell_counted(*state, FULL_GRID, COUNT_DRAM_READ_BYTES, 18e-6 * MEMORY_ROOF);
    expect_only(*state, "roof", (100 - 18 / 0.9) * STEPS);
    assert_near(story_time(*state, "profile.kernel", "step"), 100 * (STEPS + 1), 1e-6);
    assert_near(story_detail(*state, "profile.kernel", "step", "roof_share"), 0.18, 1e-9);
    assert_near(story_detail(*state, "profile.time", "startup", "profiler"), 1, 1e-4);
    assert_near(story_time(*state, "profile.call", "cuLaunchKernel"), 2 * STEPS, 1e-6);
}

static void energy_that_spans_a_reading_of_counters_is_marked(void **state) {
    story *s = *state;
    s->request.delay = 1e-6;
    tell_call(s, CALL_LAUNCH, "cuLaunchKernel", 10, 2e6)->flags = FLAG_REPLAYED;
    tell_kernel(s, "step", FULL_GRID, 1e6, 100);
    tell_launch(s, "step", FULL_GRID, 2e6 + 20, 2e6 + 30, 2e6);
    tell(s, EVENT_ENERGY, 0, 0, 4e6)->amount = 400;
    story_close(s);
    const char *detail = strstr(s->text, "\"prorated\":");
    assert_non_null(detail);
    assert_near(strtod(strchr(detail, ':') + 1, NULL), 0.5, 0.01);
}

static void unlike_launches_of_one_shape_keep_the_counted_rate(void **state) {
    tell_counted(*state, FULL_GRID, COUNT_FP64, 0.8 * 400e-6 * FP64_ROOF);
    tell_count(*state, COUNT_SECONDS, 400e-6);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.kernel", "step", "roof_share"), 0.8, 1e-9);
}

static void a_reading_slowed_by_cold_caches_is_not_scaled(void **state) {
    tell_counted(*state, FULL_GRID, COUNT_FP64, 80e-6 * FP64_ROOF);
    tell_count(*state, COUNT_SECONDS, 115e-6);
    expect_health(*state);
    assert_near(story_detail(*state, "profile.counts", "step", "fp64"), 80e-6 * FP64_ROOF, 1);
}

static void a_kernel_near_any_roof_is_healthy(void **state) {
    tell_counted(*state, FULL_GRID, COUNT_FP64, 80e-6 * FP64_ROOF);
    tell_count(*state, COUNT_DRAM_READ_BYTES, 1e6);
    expect_health(*state);
    assert_string_equal(
        fields_text(story_record(*state, "profile.kernel", "step")->details, "bound_by"), "fp64");
}

static void work_with_an_unknown_roof_is_not_blamed(void **state) {
    tell_counted(*state, FULL_GRID, COUNT_MATRIX_FP8, 1e6);
    tell_count(*state, COUNT_DRAM_READ_BYTES, 1e6);
    expect_health(*state);
}

static void more_blocks_cannot_pass_the_roof(void **state) {
    tell_counted(*state, UNITS / 4, COUNT_DRAM_READ_BYTES, 60e-6 * MEMORY_ROOF);
    expect_only(*state, "parallelism", 40 * STEPS);
}

static void a_stream_region_stands_in_for_counters(void **state) {
    story *s = *state;
    s->range = story_name(s, "solve");
    tell_queue(s, "step", FULL_GRID);
    tell_tally(s, SPAN_STREAM_REGION, s->range, 0, 100 * STEPS)->tally.bytes =
        9e-6 * STEPS * MEMORY_ROOF;
    expect_only(s, "roof", 90 * STEPS);
}

static void a_host_region_on_two_threads_is_held_against_its_wall_time(void **state) {
    story *s = *state;
    story_cast(s, 0, -1, 0, false);
    for (uint32_t lane = 1; lane <= 2; lane++) {
        trace_event *tally = tell_tally(s, SPAN_REGION, story_name(s, "sweep"), 0, 1e6);
        tally->lane = lane;
        tally->tally.bytes = 0.09 * CPU_MEMORY_ROOF;
    }
    expect_only(s, "roof", 0.8e6);
}

/* One thread runs `serial` for a second, and then four run `parallel` for one. */
static void functions_to_port_go_by_wall_time(void **state) {
    story_cast(*state, 0, -1, 0, false);
    for (int i = 1; i <= 100; i++)
        tell_sample(*state, "serial", 1e4 * i, 1e4);
    for (int i = 1; i <= 400; i++)
        tell_sample(*state, "parallel", 1e6 + 2500 * i, 1e4)->lane = (uint32_t)i % 4;
    expect_only(*state, "unported", 2e6);
    assert_near(story_loss(*state, "serial"), 1e6, 2e4);
    assert_near(story_time(*state, "profile.function", "parallel"), 4e6, 1e-3);
}

static void an_untraced_gpu_gets_no_verdict(void **state) {
    story_cast(*state, 0, -1, 0, false);
    tell_sample(*state, "main", 1e6, 1e6);
    tell(*state, EVENT_NOTICE, NOTICE_NO_GPU_TRACE, 0, 0)->name = story_name(*state, "no CUPTI");
    story_close(*state);
    assert_int_equal(story_record(*state, "profile.loss", NULL)->status, FIGURE_SKIPPED);
}

static void a_run_that_was_all_counted_gets_no_verdict(void **state) {
    tell_call(*state, CALL_LAUNCH, "cuLaunchKernel", 1e6, 1e6)->flags = FLAG_REPLAYED;
    tell_kernel(*state, "once", 1, 1.5e6, 100);
    story_close(*state);
    assert_int_equal(story_record(*state, "profile.loss", NULL)->status, FIGURE_SKIPPED);
}

static void a_window_that_never_opens_is_the_reason_for_no_verdict(void **state) {
    ((story *)*state)->request.delay = 30;
    tell_sample(*state, "main", 1e6, 1e6);
    story_close(*state);
    assert_non_null(strstr(story_record(*state, "profile.loss", NULL)->reason, "--delay"));
}

static double imbalance_of(story *s, const double waits[3]) {
    for (int rank = 0; rank < 3; rank++) {
        story_cast(s, rank, rank, 3, false);
        tell_mpi(s, "MPI_Init", 0, 1e5 * (3 - rank));
        tell_mpi(s, "MPI_Allreduce", 2e6 - waits[rank], waits[rank]);
        tell_mpi(s, "MPI_Finalize", 2e6, 1e5 * (1 + rank));
    }
    story_close(s);
    json_t *loss = ledger_imbalance(s->read);
    const double saving = 1e6 * json_number_value(json_object_get(loss, "value"));
    assert_int_equal(json_integer_value(json_object_get(loss, "rank")), loss ? 1 : 0);
    json_decref(loss);
    return saving;
}

static void imbalance_is_the_mean_wait_beyond_the_least(void **state) {
    assert_near(imbalance_of(*state, (double[]){7e5, 1e5, 4e5}), 3e5, 1e-3);
}

static void equal_time_in_mpi_is_no_imbalance(void **state) {
    assert_near(imbalance_of(*state, (double[]){7e5, 7e5, 7e5}), 0, 0);
}

/* In each step one of three ranks is `late`, and then all take `cost` to communicate. */
static double moving_imbalance_of(story *s, const char *function, double late, double cost) {
    for (int rank = 0; rank < 3; rank++) {
        story_cast(s, rank, rank, 3, false);
        for (int i = 0; i < 3 * STEPS; i++) {
            const double time = cost + (i % 3 == rank ? 0 : late);
            tell_mpi(s, function, 1e4 * (i + 1) - time, time);
        }
    }
    story_close(s);
    json_t *loss = ledger_imbalance(s->read);
    const double saving = 1e6 * json_number_value(json_object_get(loss, "value"));
    json_decref(loss);
    return saving;
}

static void imbalance_that_moves_shows_in_collectives(void **state) {
    const double real = 2 * 6000 * STEPS;
    assert_near(moving_imbalance_of(*state, "MPI_Allreduce", 6000, 30), real, 0.02 * real);
}

static void a_costly_collective_that_scatters_is_no_imbalance(void **state) {
    assert_near(moving_imbalance_of(*state, "MPI_Alltoall", 2000, 4000), 0, 0);
}

static void a_root_that_leaves_at_once_is_no_imbalance(void **state) {
    assert_near(moving_imbalance_of(*state, "MPI_Bcast", 6000, 30), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STORY_TEST(a_wait_beside_a_busy_gpu_costs_nothing),
        STORY_TEST(few_blocks_lose_the_idle_share_of_the_gpu),
        STORY_TEST(narrow_kernels_side_by_side_fill_the_gpu),
        STORY_TEST(nccl_is_communication),
        STORY_TEST(small_kernels_lose_all_but_their_work),
        STORY_TEST(a_needless_wait_loses_its_gap),
        STORY_TEST(a_wait_hides_no_more_than_it_lasted),
        STORY_TEST(fetching_one_value_is_a_wait),
        STORY_TEST(host_code_that_needs_the_data_is_no_wait),
        STORY_TEST(a_wait_before_mpi_is_needed),
        STORY_TEST(pageable_copies_lose_what_pinned_ones_would_not_take),
        STORY_TEST(copies_behind_kernels_cost_nothing),
        STORY_TEST(unchanged_data_loses_all_its_time_once),
        STORY_TEST(sound_copies_could_hide_behind_the_kernels_and_no_further),
        STORY_TEST(data_that_comes_back_unchanged_is_a_round_trip),
        STORY_TEST(tiny_copies_lose_all_but_their_bytes),
        STORY_TEST(allocating_loses_the_idle_part_of_its_calls),
        STORY_TEST(faults_that_stall_a_kernel_are_paging),
        STORY_TEST(host_code_is_named_by_its_samples),
        STORY_TEST(a_thread_that_sleeps_has_no_function_to_blame),
        STORY_TEST(a_kernel_far_under_its_roof_could_reach_most_of_it),
        STORY_TEST(energy_that_spans_a_reading_of_counters_is_marked),
        STORY_TEST(unlike_launches_of_one_shape_keep_the_counted_rate),
        STORY_TEST(a_reading_slowed_by_cold_caches_is_not_scaled),
        STORY_TEST(a_kernel_near_any_roof_is_healthy),
        STORY_TEST(work_with_an_unknown_roof_is_not_blamed),
        STORY_TEST(more_blocks_cannot_pass_the_roof),
        STORY_TEST(a_stream_region_stands_in_for_counters),
        STORY_TEST(a_host_region_on_two_threads_is_held_against_its_wall_time),
        STORY_TEST(functions_to_port_go_by_wall_time),
        STORY_TEST(an_untraced_gpu_gets_no_verdict),
        STORY_TEST(a_run_that_was_all_counted_gets_no_verdict),
        STORY_TEST(a_window_that_never_opens_is_the_reason_for_no_verdict),
        STORY_TEST(imbalance_is_the_mean_wait_beyond_the_least),
        STORY_TEST(equal_time_in_mpi_is_no_imbalance),
        STORY_TEST(imbalance_that_moves_shows_in_collectives),
        STORY_TEST(a_costly_collective_that_scatters_is_no_imbalance),
        STORY_TEST(a_root_that_leaves_at_once_is_no_imbalance),
        STORY_TEST(an_interpreters_functions_are_one_loss_with_a_place),
        STORY_TEST(work_that_is_queued_and_does_not_start_is_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
