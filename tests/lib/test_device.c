/* The device layer, through the shared library's public API, on every device. */
#include "../../app/support/random.h"
#include "device_kernels.h"
#include "support/devices.h"

#include <pthread.h>

enum { COUNT = 10007, BLOCKS = 37, SCANNED = BLOCKS * SCAN_THREADS };

static double host_x[COUNT], host_y[COUNT], result[COUNT];
static vector_args vectors;

static int fill_vectors(void **state) {
    (void)state;
    for (uint64_t i = 0; i < COUNT; i++) {
        host_x[i] = random_unit(1, i) - 0.5;
        host_y[i] = random_unit(2, i) - 0.5;
    }
    double *x = test_alloc(HR_MEMORY_DEVICE, sizeof host_x);
    vectors = (vector_args){x, test_alloc(HR_MEMORY_DEVICE, sizeof host_y), 1.0 / 3, COUNT};
    test_copy(x, host_x, sizeof host_x);
    test_copy(vectors.y, host_y, sizeof host_y);
    return 0;
}

static int free_vectors(void **state) {
    (void)state;
    hr_free(test_device, (void *)vectors.x);
    hr_free(test_device, vectors.y);
    return 0;
}

static void launch(hr_stream *stream, const hr_kernel *kernel, int64_t count) {
    assert_hr(hr_launch(stream, kernel, count, &vectors, sizeof vectors));
}

/* Checks y against `times` fused updates of its first `count` elements. */
static void expect_fused(int64_t count, int times) {
    test_copy(result, vectors.y, sizeof result);
    for (int64_t i = 0; i < COUNT; i++) {
        double want = host_y[i];
        for (int k = 0; k < times && i < count; k++)
            want = fma(vectors.a, host_x[i], want);
        assert_near(result[i], want, 0);
    }
}

static void index_kernels_cover_exactly_their_count(void **state) {
    (void)state;
    const int64_t counts[] = {0, 1, 7, 255, 256, 257, 4099, COUNT - 1};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        test_copy(vectors.y, host_y, sizeof host_y);
        launch(test_stream, &fused, counts[i]);
        expect_fused(counts[i], 1);
    }
}

static void nothing_is_contracted_unasked(void **state) {
    (void)state;
    launch(test_stream, &unfused, COUNT);
    test_copy(result, vectors.y, sizeof result);
    int differs_from_fused = 0;
    for (int i = 0; i < COUNT; i++) {
        const volatile double product = vectors.a * host_x[i];
        assert_near(result[i], product + host_y[i], 0);
        differs_from_fused += result[i] != fma(vectors.a, host_x[i], host_y[i]);
    }
    assert_true(differs_from_fused > 100);
}

static void kernels_read_constant_tables(void **state) {
    (void)state;
    launch(test_stream, &weigh_by_table, 4);
    test_copy(result, vectors.y, sizeof result);
    assert_true(result[0] == 2 && result[1] == 3 && result[2] == 5 && result[3] == 2);
}

static void reduce(const hr_kernel *kernel, int64_t count, void *to, size_t bytes) {
    void *on_device = test_alloc(HR_MEMORY_DEVICE, bytes);
    assert_hr(hr_reduce(test_stream, kernel, count, &vectors, sizeof vectors, on_device, bytes));
    test_copy(to, on_device, bytes);
    hr_free(test_device, on_device);
}

static void reductions_match_the_closed_form(void **state) {
    (void)state;
    const int64_t large = strcmp(test_device_name, "debug") == 0 ? 70001 : 3000000019;
    const int64_t counts[] = {0, 1, 255, 2048, 2049, 4096, 30011, large};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        int64_t sum = -1;
        reduce(&sum_indices, counts[i], &sum, sizeof sum);
        assert_int_equal(sum, counts[i] * (counts[i] - 1) / 2);
    }
}

/* The order that docs/kernels.md promises, written out plainly. */
static double sum_in_stated_order(const double *terms, int count) {
    double lanes[256] = {0};
    for (int i = 0; i < count; i++)
        lanes[i % 256] += terms[i];
    for (int half = 128; half > 0; half /= 2)
        for (int t = 0; t < half; t++)
            lanes[t] += lanes[t + half];
    return lanes[0];
}

static void a_sum_has_the_same_bits_on_every_device(void **state) {
    (void)state;
    double partials[5], sum = 0;
    for (int b = 0; b < 5; b++)
        partials[b] = sum_in_stated_order(host_x + 2048 * b, b < 4 ? 2048 : COUNT - 4 * 2048);
    reduce(&sum_values, COUNT, &sum, sizeof sum);
    assert_near(sum, sum_in_stated_order(partials, 5), 0);
}

static void reductions_take_a_struct_and_a_function(void **state) {
    (void)state;
    int64_t want = 0;
    for (int64_t i = 0; i < COUNT; i++)
        want = host_x[i] < host_x[want] ? i : want;
    place least;
    reduce(&find_least, COUNT, &least, sizeof least);
    assert_int_equal(least.index, want);
    assert_near(least.value, host_x[want], 0);
}

static void atomics_lose_no_update(void **state) {
    (void)state;
    const tally_args args = {test_alloc(HR_MEMORY_DEVICE, sizeof(tally))};
    const int64_t last = COUNT - 1;
    tally got;
    assert_hr(hr_fill(test_stream, args.totals, 0, sizeof got));
    assert_hr(hr_launch(test_stream, &use_atomics, COUNT, &args, sizeof args));
    test_copy(&got, args.totals, sizeof got);
    assert_true(got.add32 == -COUNT && got.min32 == 5 - last && got.max32 == last - 5);
    assert_true(got.add_unsigned == 2 * COUNT && got.max_unsigned == 0x7fffff00U + last);
    assert_true(got.add64 == -((COUNT * last / 2) << 32) && got.min64 == -(last << 32));
    assert_true(got.max_unsigned64 == (uint64_t)last << 50 && got.swapped == 77);
    assert_true(got.add_double == 0.5 * COUNT && got.add_float == 0.25F * COUNT);
    assert_int_equal(got.winners, 1);
    hr_free(test_device, args.totals);
}

static void blocks_share_memory_between_phases(void **state) {
    (void)state;
    int32_t *in = test_alloc(HR_MEMORY_MAPPED, SCANNED * sizeof *in), bins[HISTOGRAM_BINS] = {0};
    int32_t *out = test_alloc(HR_MEMORY_MANAGED, SCANNED * sizeof *out);
    for (uint64_t i = 0; i < SCANNED; i++) {
        in[i] = (int32_t)(random_bits(3, i) % 1000);
        bins[in[i] % HISTOGRAM_BINS]++;
    }
    const scan_args args = {in, out};
    assert_hr(hr_launch(test_stream, &scan_blocks, BLOCKS, &args, sizeof args));
    assert_hr(hr_stream_wait(test_stream));
    for (int32_t i = 0, sum = 0; i < SCANNED; i++) {
        sum = (i % SCAN_THREADS ? sum : 0) + in[i];
        assert_int_equal(out[i], sum);
    }
    assert_hr(hr_fill(test_stream, out, 0, sizeof bins));
    assert_hr(hr_launch(test_stream, &histogram, BLOCKS, &args, sizeof args));
    assert_hr(hr_stream_wait(test_stream));
    assert_memory_equal(out, bins, sizeof bins);
    hr_free(test_device, in);
    hr_free(test_device, out);
}

static void bytes_survive_every_kind_of_memory(void **state) {
    (void)state;
    enum { BYTES = (2 << 20) + 3 };
    static uint8_t sent[BYTES], back[BYTES];
    uint8_t *chain[5] = {[4] = back}, *from = sent;
    for (uint64_t i = 0; i < BYTES; i++)
        sent[i] = (uint8_t)random_bits(4, i);
    for (int kind = 0; kind < 5; from = chain[kind++]) {
        if (kind < 4)
            chain[kind] = test_alloc((hr_memory_kind)kind, BYTES);
        assert_true(kind == 4 || (uintptr_t)chain[kind] % 256 == 0);
        assert_hr(hr_copy(test_stream, chain[kind], from, BYTES));
        if (kind == HR_MEMORY_DEVICE)
            assert_hr(hr_fill(test_stream, chain[kind] + 5, 9, BYTES / 2 + 11));
    }
    assert_hr(hr_stream_wait(test_stream));
    memset(sent + 5, 9, BYTES / 2 + 11);
    assert_memory_equal(back, sent, BYTES);
    for (int kind = 0; kind < 4; kind++)
        hr_free(test_device, chain[kind]);
}

static void events_order_two_streams_and_time_them(void **state) {
    (void)state;
    hr_stream *other = NULL;
    hr_event *start = NULL, *done = NULL;
    double seconds = -1;
    assert_hr(hr_stream_create(test_device, &other));
    assert_hr(hr_event_create(test_device, &start));
    assert_hr(hr_event_create(test_device, &done));
    assert_int_equal(hr_event_seconds(start, done, &seconds), HR_ERROR_ARGUMENT);
    assert_hr(hr_event_record(start, other));
    for (int i = 0; i < 20; i++)
        launch(other, &fused, COUNT);
    assert_hr(hr_event_record(done, other));
    assert_hr(hr_stream_after(test_stream, done));
    launch(test_stream, &fused, COUNT);
    expect_fused(COUNT, 21);
    assert_hr(hr_event_seconds(start, done, &seconds));
    assert_true(seconds > 0);
    hr_event_destroy(start);
    hr_event_destroy(done);
    hr_stream_destroy(other);
}

static void graphs_run_only_when_launched(void **state) {
    (void)state;
    hr_stream *stream = NULL;
    hr_graph *graph = NULL;
    int64_t *sum = test_alloc(HR_MEMORY_MAPPED, sizeof *sum);
    assert_hr(hr_stream_create(test_device, &stream));
    assert_hr(hr_graph_begin(stream));
    launch(stream, &fused, COUNT);
    assert_hr(hr_reduce(stream, &sum_indices, COUNT, &vectors, sizeof vectors, sum, sizeof *sum));
    assert_int_equal(hr_stream_wait(stream), HR_ERROR_ARGUMENT);
    assert_hr(hr_graph_end(stream, &graph));
    assert_hr(hr_stream_wait(stream));
    expect_fused(COUNT, 0);
    for (int i = 0; i < 3; i++)
        assert_hr(hr_graph_launch(graph));
    hr_graph_destroy(graph);
    hr_stream_destroy(stream);
    expect_fused(COUNT, 3);
    assert_int_equal(*sum, COUNT * (COUNT - 1) / 2);
    hr_free(test_device, sum);
}

static void *update_half(void *half) {
    const int64_t first = *(const int *)half * (COUNT / 2);
    const vector_args own = {vectors.x + first, vectors.y + first, vectors.a, 0};
    hr_stream *stream = NULL;
    hr_status status = hr_stream_create(test_device, &stream);
    for (int i = 0; i < 10 && status == HR_OK; i++)
        status = hr_launch(stream, &fused, COUNT / 2, &own, sizeof own);
    hr_stream_destroy(stream);
    return status == HR_OK ? NULL : half;
}

static void two_threads_share_a_device(void **state) {
    (void)state;
    pthread_t threads[2];
    int halves[2] = {0, 1};
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, update_half, &halves[i]), 0);
    for (int i = 0; i < 2; i++) {
        void *failed = halves;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    expect_fused(COUNT / 2 * 2, 10);
}

static void wrong_calls_are_refused_by_name(void **state) {
    (void)state;
    void *memory = &memory;
    assert_int_equal(hr_launch(test_stream, &fused, 1, &vectors, 8), HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "fused takes 32 bytes");
    assert_int_equal(hr_launch(test_stream, &fused, -1, &vectors, sizeof vectors),
                     HR_ERROR_ARGUMENT);
    assert_int_equal(hr_launch(test_stream, &sum_values, 1, &vectors, sizeof vectors),
                     HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "hr_reduce");
    assert_int_equal(hr_reduce(test_stream, &sum_values, 1, &vectors, sizeof vectors, vectors.y, 4),
                     HR_ERROR_ARGUMENT);
    assert_int_equal(hr_copy(test_stream, vectors.y + 1, vectors.y, 16), HR_ERROR_ARGUMENT);
    assert_int_equal(hr_copy(test_stream, NULL, vectors.y, 8), HR_ERROR_ARGUMENT);
    for (int kind = HR_MEMORY_DEVICE; kind <= HR_MEMORY_MANAGED; kind++)
        assert_int_equal(hr_alloc(test_device, (hr_memory_kind)kind, 1ULL << 50, &memory),
                         HR_ERROR_MEMORY);
    assert_ptr_equal(memory, &memory);
    assert_null(test_alloc(HR_MEMORY_DEVICE, 0));
}

static void an_older_callers_shorter_struct_is_respected(void **state) {
    (void)state;
    hr_device_info info = {.size = offsetof(hr_device_info, memory_total), .memory_total = 7};
    assert_hr(hr_device_describe(test_device, &info));
    assert_contains(info.name, test_device_name);
    assert_int_equal(info.memory_total, 7);
    info.size = sizeof info;
    assert_hr(hr_device_describe(test_device, &info));
    assert_true(info.units > 0 && info.memory_free > 0 && info.memory_free <= info.memory_total);
}

/* It comes last, since the context stays current. */
static void a_device_that_is_made_current_still_works(void **state) {
    assert_hr(hr_device_make_current(test_device));
    assert_hr(hr_device_make_current(test_device));
    bytes_survive_every_kind_of_memory(state);
}

#define WITH_VECTORS(test) cmocka_unit_test_setup_teardown(test, fill_vectors, free_vectors)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        WITH_VECTORS(index_kernels_cover_exactly_their_count),
        WITH_VECTORS(nothing_is_contracted_unasked),
        WITH_VECTORS(kernels_read_constant_tables),
        WITH_VECTORS(reductions_match_the_closed_form),
        WITH_VECTORS(a_sum_has_the_same_bits_on_every_device),
        WITH_VECTORS(reductions_take_a_struct_and_a_function),
        cmocka_unit_test(atomics_lose_no_update),
        cmocka_unit_test(blocks_share_memory_between_phases),
        cmocka_unit_test(bytes_survive_every_kind_of_memory),
        WITH_VECTORS(events_order_two_streams_and_time_them),
        WITH_VECTORS(graphs_run_only_when_launched),
        WITH_VECTORS(two_threads_share_a_device),
        WITH_VECTORS(wrong_calls_are_refused_by_name),
        cmocka_unit_test(an_older_callers_shorter_struct_is_respected),
        cmocka_unit_test(a_device_that_is_made_current_still_works),
    };
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
