/* How much host memory this process may use: the kernel's estimate, cut down by every cgroup above
 * the process (versions 1 and 2) and by its address-space limit. */
#include "private/headroom_private.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define NO_VALUE UINT64_MAX

/* The number after `key` at the start of a line; "" takes the first line. */
static uint64_t read_number(const char *folder, const char *name, const char *key) {
    char path[2 * PATH_MAX], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NO_VALUE;
    uint64_t value = NO_VALUE;
    while (value == NO_VALUE && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *start = line + strlen(key), *end = NULL;
        const uint64_t number = strtoull(start, &end, 10);
        if (end != start)
            value = strstr(end, "kB") ? number * 1024 : number;
    }
    fclose(file);
    return value;
}

static uint64_t or_zero(uint64_t value) {
    return value == NO_VALUE ? 0 : value;
}

static void apply_limit(hr_host_memory *memory, uint64_t limit, uint64_t used) {
    const uint64_t left = limit > used ? limit - used : 0;
    if (limit < memory->total)
        memory->total = memory->limit = limit;
    if (left < memory->available)
        memory->available = left;
}

typedef struct cgroup_files {
    const char *mount, *limit, *usage, *inactive_cache, *active_cache;
} cgroup_files;

static const cgroup_files version_1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                       "memory.usage_in_bytes", "total_inactive_file ",
                                       "total_active_file "};
static const cgroup_files version_2 = {"/sys/fs/cgroup", "memory.max", "memory.current",
                                       "inactive_file ", "active_file "};

/* Walks up from `group`. Cached files count as free, since the kernel drops them on demand. */
static void apply_cgroups(hr_host_memory *memory, const char *root, const cgroup_files *files,
                          char *group) {
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = '\0';
        snprintf(folder, sizeof folder, "%s%s%s", root, files->mount, group);
        const uint64_t limit = read_number(folder, files->limit, "");
        if (limit == NO_VALUE)
            continue;
        const uint64_t used = or_zero(read_number(folder, files->usage, ""));
        const uint64_t cache = or_zero(read_number(folder, "memory.stat", files->inactive_cache)) +
                               or_zero(read_number(folder, "memory.stat", files->active_cache));
        apply_limit(memory, limit, used > cache ? used - cache : 0);
    }
}

static void apply_own_cgroups(hr_host_memory *memory, const char *root) {
    char line[PATH_MAX / 2];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        char *controller = strstr(line, ":memory:");
        if (controller)
            apply_cgroups(memory, root, &version_1, controller + strlen(":memory:"));
        else if (strncmp(line, "0::", 3) == 0)
            apply_cgroups(memory, root, &version_2, line + 3);
    }
    fclose(file);
}

hr_host_memory hr_host_memory_read(const char *root) {
    hr_host_memory memory = {.total = read_number(root, "proc/meminfo", "MemTotal:"),
                             .available = read_number(root, "proc/meminfo", "MemAvailable:")};
    apply_own_cgroups(&memory, root);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        apply_limit(&memory, space.rlim_cur,
                    or_zero(read_number(root, "proc/self/status", "VmSize:")));
    return memory;
}

uint64_t hr_host_huge_page_bytes(void) {
    return or_zero(read_number("/proc/self", "smaps_rollup", "AnonHugePages:"));
}
