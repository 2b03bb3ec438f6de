/* Several GPUs, from the stand-in for the driver. */
#include "team.h"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>

static const int *links, *sleeps;

static void each_gpu_is_linked_once_to_every_other(void **state) {
    (void)state;
    const char *const names[] = {"cuda:0", "cuda:1", "cuda:2", "cuda:3", "cpu"};
    team t = {.count = 5};
    int values[5] = {0, 0, 7, 0, 0};
    void *const data[] = {values, values + 1, values + 2, values + 3, values + 4};
    for (int32_t d = 0; d < t.count; d++) {
        assert_hr(hr_device_open(names[d], NULL, &t.devices[d]));
        assert_hr(hr_stream_create(t.devices[d], &t.streams[d]));
    }
    /* The second share finds them linked already. */
    for (int32_t shares = 1; shares <= 2; shares++) {
        hr_share_destroy(t.share);
        assert_hr(hr_share_create(t.streams, t.count, &t.share));
        assert_hr(hr_share_broadcast(t.share, 2, data, sizeof(int)));
        assert_hr(hr_share_broadcast(t.share, 0, data, sizeof(int)));
        assert_int_equal(*links, 12 * shares);
    }
    assert_memory_equal(values, ((int[]){7, 7, 7, 7, 7}), sizeof values);
    team_close(&t);
}

static void count_threads(const void *args, const hr_span_ *span) {
    if (span->first == 0)
        **(int *const *)args = omp_get_num_threads();
}

static hr_status launch_counter(hr_stream *stream, int *threads) {
    hr_kernel kernel = {.name = "counter", .shape = HR_SHAPE_INDEX_, .args_bytes = sizeof threads};
    for (size_t i = 0; i < sizeof kernel.host / sizeof kernel.host[0]; i++)
        kernel.host[i] = count_threads;
    return hr_launch(stream, &kernel, 1 << 20, &threads, sizeof threads);
}

/* The GPU fails, so that the CPU is sure of a tile. */
static hr_status count_on_cpu(void *context, const hr_tile *tile) {
    return tile->device == 0 ? HR_ERROR_DEVICE : launch_counter(tile->stream, context);
}

static void the_cpu_leaves_a_core_to_a_gpu_during_a_run(void **state) {
    (void)state;
    const int cores = omp_get_num_procs();
    if (cores < 2)
        skip();
    omp_set_num_threads(cores);
    team t = team_open("xc", "cuda:0");
    int threads = 0;
    int32_t failures = 0;
    const hr_work work = {sizeof work, 1, &threads, .queue = count_on_cpu};
    assert_hr(hr_share_run(t.share, &work, &failures));
    assert_int_equal(threads, cores - 1);
    assert_hr(launch_counter(t.streams[1], &threads));
    assert_int_equal(threads, cores);
    team_close(&t);
}

static hr_status count_cores(void *context, const hr_tile *tile) {
    cpu_set_t cores;
    if (tile->device == 0 && sched_getaffinity(0, sizeof cores, &cores) == 0)
        *(int *)context = CPU_COUNT(&cores);
    return HR_OK;
}

/* CMake runs this program under OMP_PROC_BIND too. */
static void a_gpus_thread_sleeps_and_may_use_any_core(void **state) {
    (void)state;
    team t = team_open("xc", "cuda:0");
    int cores = 0;
    const hr_work work = {sizeof work, 1, &cores, .queue = count_cores};
    const int before = *sleeps;
    setenv("FAKE_CUDA", "late", 1);
    assert_hr(hr_share_run(t.share, &work, NULL));
    setenv("FAKE_CUDA", "four", 1);
    assert_int_equal(*sleeps, before + 1);
    assert_int_equal(cores, omp_get_num_procs());
    team_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gpu_is_linked_once_to_every_other),
        cmocka_unit_test(the_cpu_leaves_a_core_to_a_gpu_during_a_run),
        cmocka_unit_test(a_gpus_thread_sleeps_and_may_use_any_core),
    };
    int32_t gpus = 0;
    setenv("FAKE_CUDA", "four", 1);
    void *driver = dlopen(FAKE_DRIVER, RTLD_NOW);
    links = driver ? dlsym(driver, "fake_peer_links") : NULL;
    sleeps = driver ? dlsym(driver, "fake_sleeps") : NULL;
    if (!links || hr_device_count(HR_DEVICE_CUDA, &gpus) != HR_OK) {
        fprintf(stderr, "%s\n", links ? hr_error_message() : dlerror());
        return links ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
