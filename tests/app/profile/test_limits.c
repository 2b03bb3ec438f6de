/* Which saved figures stand for a device, and the nominal ones beside NVIDIA's data sheet. */
#include "profile/limits.h"
#include "support/check.h"
#include "support/text.h"

#include <unistd.h>

static const trace_device H100 = {.model = "H100",
                                  .pci_address = "ffff:ff:1f.0",
                                  .uuid = {[15] = 1},
                                  .major = 9,
                                  .units = 132,
                                  .clock_khz = 1980000,
                                  .memory_clock_khz = 2619000,
                                  .memory_bus_bits = 5120};

typedef struct saved_figure {
    const char *host; /* NULL for this one */
    const char *model;
    int card, units, day;
    const char *name;
    double value;
    const char *more; /* members of the record */
} saved_figure;

static profile_limits *load(const saved_figure *figures, size_t count) {
    char path[] = "/tmp/headroom-limits-XXXXXX", here[256] = "";
    gethostname(here, sizeof here - 1);
    FILE *out = fdopen(mkstemp(path), "w");
    require(out, "no temporary file");
    for (const saved_figure *f = figures; f < figures + count; f++)
        fprintf(out,
                "{\"schema\": 1, \"context\": {\"host\": \"%s\", \"rank\": 0, \"time\": "
                "\"2026-01-0%dT00:00:00Z\", "
                "\"devices\": [{\"name\": \"cuda:0\", \"kind\": \"cuda\", \"model\": \"%s\", "
                "\"units\": %d, "
                "\"uuid\": \"GPU-00000000-0000-0000-0000-00000000000%d\"}]}}\n"
                "{\"name\": \"%s\", \"host\": \"%s\", \"rank\": 0, \"device\": \"cuda:0\", "
                "\"status\": \"ok\", "
                "\"unit\": \"1\", \"headline\": \"x\", \"value\": %g%s}\n",
                f->host ? f->host : here, f->day, f->model, f->units, f->card, f->name,
                f->host ? f->host : here, f->value, f->more);
    fclose(out);
    profile_limits *limits = NULL;
    assert_ok(limits_load(path, &limits));
    unlink(path);
    return limits;
}

static void nominal_limits_match_the_data_sheet(void **state) {
    (void)state;
    profile_limits *limits = NULL;
    assert_ok(limits_load(NULL, &limits));
    assert_near(limits_find(limits, &H100, "memory.triad", NULL).value, 3.35e12, 1e10);
    assert_near(limits_find(limits, &H100, "compute.fp32", NULL).value, 67e12, 5e11);
    assert_near(limits_find(limits, &H100, "matrix.fp64", NULL).value, 67e12, 5e11);
    assert_string_equal(limits_find(limits, &H100, "compute.fp64", NULL).kind, "hardware");
    assert_true(limits_find(limits, &H100, "cache.bandwidth", "L1").value > 3e13);
    assert_true(limits_find(limits, &H100, "cache.bandwidth", "L2").value == 0);
    assert_true(limits_find(limits, &H100, "launch.graph", NULL).value == 0);
    assert_true(limits_find(limits, NULL, "memory.triad", NULL).value == 0);
    assert_null(limits_warning(limits, &H100));
    limits_destroy(limits);
    assert_int_equal(limits_load("/nonexistent", &limits), OUTCOME_BAD_INPUT);
}

/* Each stands for the card better than those after it, though they are later. */
static void the_nearest_device_stands_in(void **state) {
    (void)state;
    static const saved_figure figures[] = {{"far", "H100", 1, 132, 2, "memory.triad", 1, ""},
                                           {"far", "H100", 1, 132, 1, "memory.triad", 2, ""},
                                           {NULL, "H100", 2, 132, 3, "memory.triad", 3, ""},
                                           {"far", "H100", 3, 132, 4, "memory.triad", 4, ""},
                                           {NULL, "H100", 4, 16, 5, "memory.triad", 5, ""},
                                           {NULL, "A100", 5, 132, 6, "memory.triad", 6, ""}};
    for (size_t first = 0; first < COUNT_OF(figures); first++) {
        profile_limits *limits = load(figures + first, COUNT_OF(figures) - first);
        const limit found = limits_find(limits, &H100, "memory.triad", NULL);
        const bool stands = first < 4;
        assert_string_equal(found.kind, stands ? "measured" : "hardware");
        assert_true(!stands || found.value == figures[first].value);
        assert_int_equal(limits_measured(limits, &H100).count, stands);
        assert_contains(limits_warning(limits, &H100),
                        stands ? "probe compute cache matrix launch transfer`"
                               : "no figures of H100");
        limits_destroy(limits);
    }
}

static void a_variant_is_not_taken_for_another(void **state) {
    (void)state;
    static const saved_figure figures[] = {
        {"a", "H100", 1, 132, 1, "cache.bandwidth", 7, ", \"params\": {\"level\": \"L2\"}"},
        {"b", "H100", 2, 132, 1, "launch.graph", 8, ""}};
    profile_limits *limits = load(figures, COUNT_OF(figures));
    assert_true(limits_find(limits, &H100, "cache.bandwidth", "L2").value == 7);
    assert_string_equal(limits_find(limits, &H100, "cache.bandwidth", "L1").kind, "hardware");
    assert_contains(limits_find(limits, &H100, "launch.graph", NULL).basis, "a like card of b");
    limits_destroy(limits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nominal_limits_match_the_data_sheet),
        cmocka_unit_test(the_nearest_device_stands_in),
        cmocka_unit_test(a_variant_is_not_taken_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
