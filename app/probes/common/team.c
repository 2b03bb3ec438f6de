#include "probes/common/team.h"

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

static outcome open_team(task *crew, int threads) {
    const hr_device_options wish = {.size = sizeof wish, .threads = threads};
    TRY_HR(hr_device_open("cpu", &wish, &crew->device));
    TRY_HR(hr_stream_create(crew->device, &crew->stream));
    TRY_HR(hr_event_create(crew->device, &crew->start));
    TRY_HR(hr_event_create(crew->device, &crew->stop));
    const int started = bind_threads(crew->machine, threads, true);
    if (started != threads)
        return FAIL(OUTCOME_UNAVAILABLE, "OpenMP's settings give %d threads of %d", started,
                    threads);
    crew->info.units = threads;
    return OUTCOME_OK;
}

outcome team_run(task *work, int threads, outcome (*measure)(task *work, void *state),
                 void *state) {
    if (work->on_gpu)
        return measure(work, state);
    const task before = *work;
    work->device = NULL;
    work->stream = NULL;
    work->start = work->stop = NULL;
    outcome result = open_team(work, threads);
    result = result ? result : measure(work, state);
    bind_threads(work->machine, threads, false);
    hr_event_destroy(work->start);
    hr_event_destroy(work->stop);
    hr_stream_destroy(work->stream);
    hr_device_close(work->device);
    work->device = before.device;
    work->stream = before.stream;
    work->start = before.start;
    work->stop = before.stop;
    work->info.units = before.info.units;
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
