/* Keeps the CPU device's threads and those that feed GPUs off each other's cores. */
#include "share/share.h"

#include <omp.h>
#include <sched.h>
#include <sys/param.h>

int32_t hr_cores_for_cpu(int32_t threads, int32_t gpus) {
    return gpus == 0 ? threads : MAX(MIN(threads, omp_get_num_procs() - gpus), 1);
}

bool hr_cores_are_bound(void) {
    return omp_get_proc_bind() != omp_proc_bind_false;
}

/* Under OMP_PROC_BIND a new thread inherits the first place, where a kernel's first thread runs. */
void hr_cores_unbind_thread(void) {
    cpu_set_t all;
    int cores[CPU_SETSIZE];
    CPU_ZERO(&all);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return;
        omp_get_place_proc_ids(place, cores);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)cores[i], &all);
    }
    if (CPU_COUNT(&all) > 0)
        sched_setaffinity(0, sizeof all, &all);
}
