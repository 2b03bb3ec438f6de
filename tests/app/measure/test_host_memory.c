/* Memory limits, read from made-up /proc and /sys trees. */
#include "support/check.h"
#include "support/output_file.h"
#include "support/text.h"

#include <ftw.h>
#include <headroom_private.h>

static char root[32];

static void put(const char *folder, const char *name, const char *text) {
    assert_ok(make_folders(text_format("%s/%s", root, folder).text));
    FILE *file = fopen(text_format("%s/%s/%s", root, folder, name).text, "w");
    require(file, "cannot write %s", name);
    fputs(text, file);
    fclose(file);
}

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "/tmp/headroom-XXXXXX");
    assert_non_null(mkdtemp(root));
    put("proc", "meminfo", "MemTotal:    1000 kB\nMemFree:  1 kB\nMemAvailable:   800 kB\n");
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static void expect(uint64_t total, uint64_t available, uint64_t limit) {
    const hr_host_memory memory = hr_host_memory_read(root);
    assert_int_equal(memory.total, total);
    assert_int_equal(memory.available, available);
    assert_int_equal(memory.limit, limit);
}

static void the_tightest_ancestor_binds_in_version_2(void **state) {
    (void)state;
    put("proc/self", "cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step", "memory.max", "max\n");
    expect(1024000, 819200, 0);
    put("sys/fs/cgroup/job", "memory.max", "500000\n");
    put("sys/fs/cgroup/job", "memory.current", "300000\n");
    put("sys/fs/cgroup/job", "memory.stat", "anon 9\ninactive_file 70000\nactive_file 30000\n");
    expect(500000, 300000, 500000);
}

static void version_1_and_a_containers_root_are_read(void **state) {
    (void)state;
    put("proc/self", "cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/memory", "memory.limit_in_bytes", "9223372036854771712\n");
    expect(1024000, 819200, 0);
    put("sys/fs/cgroup/memory", "memory.limit_in_bytes", "400000\n");
    put("sys/fs/cgroup/memory", "memory.usage_in_bytes", "450000\n");
    expect(400000, 0, 400000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_ancestor_binds_in_version_2, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(version_1_and_a_containers_root_are_read, make_root,
                                        remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
