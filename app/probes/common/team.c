#include "probes/common/team.h"

#include <headroom_private.h>
#include <omp.h>

/* The first CPU, within the mask, of the core that `thread` is given. */
static unsigned cpu_of(const machine *node, int thread, int threads) {
    const int depth = hwloc_get_type_or_below_depth(node->topology, HWLOC_OBJ_CORE);
    hwloc_obj_t core = NULL;
    for (int64_t i = 0; i <= (int64_t)thread * node->cores / threads; i++)
        core = hwloc_get_next_obj_covering_cpuset_by_depth(node->topology, node->mask, depth, core);
    int cpu = core ? hwloc_bitmap_first(core->cpuset) : hwloc_bitmap_first(node->mask);
    while (core && !hwloc_bitmap_isset(node->mask, (unsigned)cpu))
        cpu = hwloc_bitmap_next(core->cpuset, cpu);
    return (unsigned)cpu;
}

/* Gives the number of threads that OpenMP really started. */
static int bind_threads(const machine *node, int threads, bool pinned) {
    int started = 0;
#pragma omp parallel num_threads(threads) reduction(+ : started)
    {
        hwloc_bitmap_t cpus = hwloc_bitmap_dup(node->mask);
        if (cpus && pinned)
            hwloc_bitmap_only(cpus, cpu_of(node, omp_get_thread_num(), threads));
        if (cpus && omp_get_proc_bind() == omp_proc_bind_false)
            hwloc_set_cpubind(node->topology, cpus, HWLOC_CPUBIND_THREAD);
        hwloc_bitmap_free(cpus);
        started++;
    }
    return started;
}

outcome team_run(task *work, int threads, outcome (*measure)(const team *crew, void *state),
                 void *state) {
    const hr_device_options wish = {.size = sizeof wish, .threads = threads};
    team crew = {.threads = threads, .machine = work->machine};
    hr_device *device = NULL;
    outcome result = from_library(hr_device_open("cpu", &wish, &device));
    result = result ? result : from_library(hr_stream_create(device, &crew.stream));
    const int started = bind_threads(work->machine, threads, true);
    if (result == OUTCOME_OK && started != threads)
        result =
            FAIL(OUTCOME_UNAVAILABLE, "OpenMP's settings give %d threads of %d", started, threads);
    result = result ? result : measure(&crew, state);
    bind_threads(work->machine, threads, false);
    hr_stream_destroy(crew.stream);
    hr_device_close(device);
    return result;
}

uint64_t team_cache_bytes(const machine *node, int threads, int level) {
    const hwloc_obj_type_t type = (hwloc_obj_type_t)(HWLOC_OBJ_L1CACHE + level - 1);
    uint64_t bytes = 0;
    hwloc_obj_t previous = NULL;
    for (int thread = 0; thread < threads; thread++) {
        hwloc_obj_t cpu =
            hwloc_get_pu_obj_by_os_index(node->topology, cpu_of(node, thread, threads));
        hwloc_obj_t cache = cpu ? hwloc_get_ancestor_obj_by_type(node->topology, type, cpu) : NULL;
        bytes += cache && cache != previous ? cache->attr->cache.size : 0;
        previous = cache;
    }
    return bytes;
}

/* Register plus register: some cores fold the addition of a constant away. */
#if defined(__x86_64__)
#define HUNDRED_ADDITIONS ".rept 100\n add %1, %0\n .endr"
#elif defined(__aarch64__)
#define HUNDRED_ADDITIONS ".rept 100\n add %0, %0, %1\n .endr"
#endif

double core_clock_hz(void) {
    double fastest = 0;
#ifdef HUNDRED_ADDITIONS
    enum { TRIES = 3, ROUNDS = 500 };
    uint64_t sum = 1, step = 3;
    __asm__ volatile("" : "+r"(step));
    /* The fastest try is the one that nothing interrupted. */
    for (int i = 0; i < TRIES; i++) {
        const double before = hr_clock_seconds(), start = hr_clock_seconds();
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(HUNDRED_ADDITIONS : "+r"(sum) : "r"(step));
        const double hertz = 100.0 * ROUNDS / (hr_clock_seconds() - start - (start - before));
        fastest = hertz > fastest ? hertz : fastest;
    }
#endif
    return fastest;
}
