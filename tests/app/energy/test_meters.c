/* RAPL on a made-up tree, and the profile's watch on that and on tests/fake/libnvidia-ml.c. */
#include "fake/nvml.h"
#include "machine/meter.h"
#include "profile/energy_watch.h"
#include "support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RANGE = 1000000000, RANKS = 2 };

static phrase root;

static void put(const char *zone, const char *name, const char *text) {
    const phrase draft = text_format("%s/draft", root.text);
    FILE *file = fopen(draft.text, "w");
    require(file, "cannot write in %s", root.text);
    fprintf(file, "%s\n", text);
    fclose(file);
    assert_int_equal(rename(draft.text, text_format("%s/%s/%s", root.text, zone, name).text), 0);
}

static void set_joules(const char *zone, double joules) {
    put(zone, "energy_uj", text_format("%.0f", 1e6 * joules).text);
}

static void add_zone(const char *zone, const char *name, double joules) {
    assert_int_equal(mkdir(text_format("%s/%s", root.text, zone).text, 0700), 0);
    put(zone, "name", name);
    put(zone, "max_energy_range_uj", text_format("%d", RANGE).text);
    set_joules(zone, joules);
}

static int make_root(void **state) {
    (void)state;
    root = text_format("%s/headroom-rapl-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return !mkdtemp(root.text) || setenv("HEADROOM_POWERCAP", root.text, 1);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    unsetenv("FAKE_NVML");
    return nftw(root.text, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static double joules_of(energy_meter *meter) {
    double joules = -1;
    assert_ok(meter_read(meter, &joules));
    return joules;
}

static void packages_and_memory_count_once(void **state) {
    (void)state;
    static const char *const zones[][2] = {
        {"intel-rapl:0", "package-0"},      {"intel-rapl:0:0", "core"},
        {"intel-rapl:0:1", "dram"},         {"intel-rapl:1", "package-1-die-0"},
        {"intel-rapl-mmio:0", "package-0"}, {"intel-rapl:2", "psys"}};
    energy_meter *meter = NULL;
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        add_zone(zones[i][0], zones[i][1], 100);
    assert_ok(meter_open_cpus(&meter));
    assert_near(joules_of(meter), 0, 0);
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        set_joules(zones[i][0], 100 + (1 << i));
    assert_near(joules_of(meter), 1 + 4 + 8, 1e-9);
    meter_close(meter);
}

static void each_zone_wraps_round_on_its_own(void **state) {
    (void)state;
    energy_meter *meter = NULL;
    add_zone("intel-rapl:0", "package-0", 900);
    add_zone("intel-rapl:1", "package-1", 0);
    assert_ok(meter_open_cpus(&meter));
    for (int turn = 1; turn <= 9; turn++) {
        set_joules("intel-rapl:0", (900 + 400 * turn) % 1000);
        set_joules("intel-rapl:1", 700 * turn % 1000);
        assert_near(joules_of(meter), 1100 * turn, 1e-9);
    }
    meter_close(meter);
}

static void expect_no_cpus(const char *words) {
    energy_meter *meter = NULL;
    assert_int_equal(meter_open_cpus(&meter), OUTCOME_UNAVAILABLE);
    assert_contains(failure_message(), words);
    assert_null(meter);
}

static void a_tree_that_cannot_serve_says_why(void **state) {
    (void)state;
    expect_no_cpus("has no RAPL zones");
    add_zone("intel-rapl:0", "psys", 1);
    expect_no_cpus("has no RAPL zones");
    add_zone("intel-rapl:1", "package-0", 1);
    put("intel-rapl:1", "energy_uj", "none");
    expect_no_cpus("intel-rapl:1/energy_uj holds no number");
    unlink(text_format("%s/intel-rapl:1/energy_uj", root.text).text);
    expect_no_cpus("intel-rapl:1/energy_uj: No such file");
}

/* By rank, and by device, with the CPUs last. */
static struct heard {
    double joules, seconds;
    int64_t end;
    int count;
} sums[RANKS][3];

static void hear(void *state, const watched_process *process, const trace_event *event) {
    (void)state;
    require(process->rank >= 0 && process->rank < RANKS, "rank %d heard", process->rank);
    struct heard *sum = &sums[process->rank][event->device == ON_HOST ? 2 : event->device];
    assert_int_equal(event->kind, EVENT_ENERGY);
    assert_true(event->end > event->start && (sum->count == 0 || event->start == sum->end));
    sum->joules += event->amount;
    sum->seconds += 1e-9 * (double)(event->end - event->start);
    sum->end = event->end;
    sum->count++;
}

#define GPU(number, address)                                                                       \
    { .ordinal = (number), .pci_address = address } /* NOLINT(bugprone-macro-parentheses) */

/* Rank 0 has two processes on one card, and rank 1 sees that card under another number. */
static const watched_process processes[] = {
    {.rank = 0, .device_count = 1, .devices = {GPU(0, "0000:01:00.0")}},
    {.rank = 0, .device_count = 1, .devices = {GPU(0, "0000:01:00.0")}},
    {.rank = 1, .device_count = 2, .devices = {GPU(0, "1000:02:00.0"), GPU(1, "0000:01:00.0")}},
    {.rank = -1}};

static energy_watch *start_watch(void) {
    static const observer listener = {.event = hear};
    energy_watch *meters = NULL;
    memset(sums, 0, sizeof sums);
    assert_ok(energy_watch_create(&listener, &meters));
    return meters;
}

static void poll_until(energy_watch *meters, const struct heard *awaited, int count) {
    for (int turn = 0; turn < 6000 && awaited->count < count; turn++, usleep(10000))
        for (size_t i = 0; i < COUNT_OF(processes); i++)
            energy_watch_poll(meters, &processes[i]);
    assert_true(awaited->count >= count);
}

static void each_rank_gets_each_of_its_meters_once(void **state) {
    (void)state;
    add_zone("intel-rapl:0", "package-0", 990);
    energy_watch *meters = start_watch();
    poll_until(meters, &sums[1][0], 4);
    set_joules("intel-rapl:0", 32);
    for (size_t i = 0; i < COUNT_OF(processes); i++)
        energy_watch_last(meters, &processes[i]);
    energy_watch_destroy(meters);
    assert_near(sums[0][2].joules, 42, 1e-9);
    assert_near(sums[1][2].joules, 42, 1e-9);
    assert_near(sums[0][0].joules / sums[0][0].seconds, 200, 30);
    assert_near(sums[1][0].joules / sums[1][0].seconds, 300, 45);
    assert_near(sums[1][1].joules / sums[1][1].seconds, 200, 30);
    assert_int_equal(sums[0][1].count, 0);
    assert_true(sums[1][0].count <= 2 * sums[1][0].seconds + 3);
}

/* If polls waited for this meter, a hundred would take over a minute and hear from it. */
static void a_slow_meter_holds_up_no_poll(void **state) {
    (void)state;
    setenv("FAKE_NVML", "slow", 1);
    energy_watch *meters = start_watch();
    for (int turn = 0; turn < 100; turn++)
        energy_watch_poll(meters, processes);
    energy_watch_destroy(meters);
    assert_int_equal(sums[0][0].count, 0);
}

static void a_device_without_a_counter_gets_no_events(void **state) {
    (void)state;
    setenv("FAKE_NVML", "no_counter", 1);
    add_zone("intel-rapl:0", "package-0", 0);
    energy_watch *meters = start_watch();
    poll_until(meters, &sums[0][2], 2);
    energy_watch_last(meters, processes);
    energy_watch_destroy(meters);
    assert_int_equal(sums[0][0].count, 0);
}

#define IN_A_TREE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    load_fake_nvml();
    const struct CMUnitTest tests[] = {IN_A_TREE(packages_and_memory_count_once),
                                       IN_A_TREE(each_zone_wraps_round_on_its_own),
                                       IN_A_TREE(a_tree_that_cannot_serve_says_why),
                                       IN_A_TREE(each_rank_gets_each_of_its_meters_once),
                                       IN_A_TREE(a_slow_meter_holds_up_no_poll),
                                       IN_A_TREE(a_device_without_a_counter_gets_no_events)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
