/* Each fault that the debug device exists to show is planted, beside the same code without it. */
#include "debug_kernels.h"
#include "support/check.h"

#include <headroom/device.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static hr_device *device;
static hr_stream *stream;
static int32_t values[WIDTH], found[WIDTH];
static planted_args args;

static int32_t *allocate(hr_memory_kind kind) {
    void *memory = NULL;
    assert_hr(hr_alloc(device, kind, sizeof values, &memory));
    return memory;
}

static int set_up(void **state) {
    (void)state;
    assert_hr(hr_device_open("debug", NULL, &device));
    assert_hr(hr_stream_create(device, &stream));
    for (int32_t i = 0; i < WIDTH; i++)
        values[i] = i + 1;
    memset(found, 0, sizeof found);
    int32_t *in = allocate(HR_MEMORY_DEVICE);
    args = (planted_args){in, allocate(HR_MEMORY_DEVICE), 0};
    assert_hr(hr_copy(stream, in, values, sizeof values));
    assert_hr(hr_fill(stream, args.out, 0, sizeof values));
    assert_hr(hr_stream_wait(stream));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    hr_stream_destroy(stream);
    hr_free(device, (void *)args.in);
    hr_free(device, args.out);
    hr_device_close(device);
    return 0;
}

static hr_status run(const hr_kernel *kernel, int64_t count, planted_args given) {
    assert_hr(hr_launch(stream, kernel, count, &given, sizeof given));
    assert_hr(hr_copy(stream, found, args.out, sizeof found));
    return hr_stream_wait(stream);
}

static void expect_fault(const hr_kernel *kernel, int64_t count, planted_args given,
                         const char *words) {
    given.faulty = 1;
    assert_int_equal(run(kernel, count, given), HR_ERROR_DEVICE);
    assert_contains(hr_error_message(), kernel->name);
    assert_contains(hr_error_message(), words);
}

static void a_missing_copy_is_named(void **state) {
    (void)state;
    int32_t *never_written = allocate(HR_MEMORY_DEVICE);
    expect_fault(&copy_values, WIDTH, (planted_args){never_written, args.out, 0},
                 "nothing has written");
    assert_hr(hr_copy(stream, args.out, never_written, sizeof values));
    expect_fault(&copy_values, WIDTH, (planted_args){args.out, never_written, 0},
                 "nothing has written");
    assert_hr(hr_copy(stream, found, never_written, sizeof found));
    assert_hr(hr_stream_wait(stream));
    assert_int_equal(found[0], -1);
    hr_free(device, never_written);
}

static void host_memory_in_a_kernel_is_named(void **state) {
    (void)state;
    int32_t on_stack[WIDTH] = {0}, *pinned = allocate(HR_MEMORY_PINNED);
    expect_fault(&copy_values, WIDTH, (planted_args){values, args.out, 0}, "a host pointer");
    expect_fault(&copy_values, WIDTH, (planted_args){args.in, on_stack, 0}, "a host pointer");
    expect_fault(&copy_values, WIDTH, (planted_args){NULL, args.out, 0}, "a host pointer");
    expect_fault(&copy_values, WIDTH, (planted_args){pinned, args.out, 0}, "pinned");
    hr_free(device, pinned);
}

static void the_host_cannot_touch_device_memory(void **state) {
    (void)state;
    int status = 0;
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        _exit(*(const volatile int32_t *)args.in);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static void a_missing_wait_leaves_the_old_values(void **state) {
    (void)state;
    assert_hr(hr_copy(stream, found, args.in, sizeof found));
    assert_int_equal(found[3], 0);
    assert_hr(hr_stream_wait(stream));
    assert_int_equal(found[3], 4);
}

static void a_missing_event_between_streams_shows(void **state) {
    (void)state;
    hr_stream *producer = NULL;
    hr_event *ready = NULL;
    int32_t *late = allocate(HR_MEMORY_DEVICE);
    assert_hr(hr_stream_create(device, &producer));
    assert_hr(hr_event_create(device, &ready));
    assert_hr(hr_copy(producer, late, values, sizeof values));
    assert_hr(hr_event_record(ready, producer));
    assert_hr(hr_fill(producer, late, 0, sizeof values));
    expect_fault(&copy_values, WIDTH, (planted_args){late, args.out, 0}, "nothing has written");
    assert_hr(hr_stream_after(stream, ready));
    hr_event_destroy(ready);
    assert_hr(run(&copy_values, WIDTH, (planted_args){late, args.out, 0}));
    assert_memory_equal(found, values, sizeof found);
    hr_stream_destroy(producer);
    hr_free(device, late);
}

static void a_missing_atomic_is_a_race(void **state) {
    (void)state;
    assert_hr(run(&add_up, WIDTH, args));
    assert_int_equal(found[0], WIDTH * (WIDTH + 1) / 2);
    expect_fault(&add_up, WIDTH, args, "data race");
}

static void an_update_in_place_is_a_race(void **state) {
    (void)state;
    assert_hr(run(&shift_left, WIDTH, args));
    assert_int_equal(found[0], 2);
    expect_fault(&shift_left, WIDTH, args, "data race");
}

static void a_missing_barrier_is_a_race(void **state) {
    (void)state;
    assert_hr(run(&reverse_in_block, 1, args));
    assert_int_equal(found[0], WIDTH);
    expect_fault(&reverse_in_block, 1, args, "data race");
    assert_hr(run(&broadcast_in_block, 1, args));
    assert_int_equal(found[5], 6);
    expect_fault(&broadcast_in_block, 1, args, "data race");
}

static void two_blocks_with_one_output_race(void **state) {
    (void)state;
    assert_int_equal(run(&reverse_in_block, 2, args), HR_ERROR_DEVICE);
    assert_contains(hr_error_message(), "also writes");
}

static void memcpy_and_single_bytes_are_followed(void **state) {
    (void)state;
    assert_hr(run(&write_bytes, sizeof found, args));
    assert_int_equal(((const uint8_t *)found)[77], 77);
    assert_hr(run(&copy_by_memcpy, WIDTH / 8, args));
    assert_memory_equal(found, values, sizeof found);
    expect_fault(&copy_by_memcpy, WIDTH / 8, args, "data race");
}

static void overruns_and_late_uses_are_named(void **state) {
    (void)state;
    int32_t *gone = allocate(HR_MEMORY_MAPPED);
    expect_fault(&copy_values, WIDTH + 1, args, "index 64 reads out of bounds (byte 256 of 256)");
    expect_fault(&copy_values, 1, (planted_args){args.in, args.out - 1, 0}, "byte -4");
    hr_free(device, gone);
    expect_fault(&copy_values, 1, (planted_args){gone, args.out, 0}, "freed");
    assert_hr(hr_fill(stream, args.out + 1, 0, sizeof values));
    assert_int_equal(hr_stream_wait(stream), HR_ERROR_DEVICE);
    assert_contains(hr_error_message(), "hr_fill writes out of bounds");
}

static void threads_run_in_shuffled_order(void **state) {
    (void)state;
    int in_order = 0, sum = 0;
    assert_hr(run(&take_tickets, WIDTH - 1, args));
    for (int i = 1; i < WIDTH; sum += found[i++])
        in_order += found[i] == i - 1;
    assert_int_equal(sum, (WIDTH - 1) * (WIDTH - 2) / 2);
    assert_true(in_order < WIDTH / 4);
}

#define PLANT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        PLANT(a_missing_copy_is_named),
        PLANT(host_memory_in_a_kernel_is_named),
        PLANT(the_host_cannot_touch_device_memory),
        PLANT(a_missing_wait_leaves_the_old_values),
        PLANT(a_missing_event_between_streams_shows),
        PLANT(a_missing_atomic_is_a_race),
        PLANT(an_update_in_place_is_a_race),
        PLANT(a_missing_barrier_is_a_race),
        PLANT(two_blocks_with_one_output_race),
        PLANT(memcpy_and_single_bytes_are_followed),
        PLANT(overruns_and_late_uses_are_named),
        PLANT(threads_run_in_shuffled_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
