/* The fixed-point scatter-add, against 128-bit integers on the host. */
#include "../../app/support/random.h"
#include "support/devices.h"

#include <headroom/sum.h>

enum { BINS = 23, MOST = 50000 };

__extension__ typedef __int128 int128;

static struct problem {
    hr_bin bins[BINS];
    int64_t index[MOST], faults[2]; /* of adding, and of reading */
    double values[MOST], totals[BINS];
} host;

static void scatter(int32_t scale, int64_t count) {
    struct problem *there = test_alloc(HR_MEMORY_DEVICE, sizeof host);
    hr_stream *stream = strcmp(test_device_name, "cpu") == 0 && count % 2 ? NULL : test_stream;
    memset(host.bins, 0, sizeof host.bins);
    memset(host.faults, 0, sizeof host.faults);
    test_copy(there, &host, sizeof host);
    assert_hr(hr_bins_add(stream, there->bins, BINS, scale, there->index, there->values, count,
                          &there->faults[0]));
    assert_hr(hr_bins_read(stream, there->bins, BINS, scale, there->totals, &there->faults[1]));
    test_copy(&host, there, sizeof host);
    hr_free(test_device, there);
}

static void totals_are_those_of_the_rounded_terms(void **state) {
    (void)state;
    const int32_t scales[] = {32, 0, -960, 960, 45};
    for (uint64_t s = 0; s < 5; s++) {
        int128 units[BINS] = {0};
        for (uint64_t i = 0; i < MOST - s; i++) {
            const double in_units =
                i % 5 ? ldexp(random_unit(s, i) - 0.5, (int)(i % 120) - 64) : (double)(i % 9) - 4.5;
            host.index[i] = (int64_t)(random_bits(s + 9, i) % BINS);
            host.values[i] = ldexp(in_units, -scales[s]);
            units[host.index[i]] += (int128)nearbyint(ldexp(host.values[i], scales[s]));
        }
        scatter(scales[s], MOST - (int64_t)s);
        assert_true(host.faults[0] == 0 && host.faults[1] == 0);
        for (int b = 0; b < BINS; b++)
            assert_near(host.totals[b], ldexp((double)units[b], -scales[s]), 0);
    }
}

static void overflow_is_reported_only_where_the_total_or_a_term_does_not_fit(void **state) {
    (void)state;
    static const struct {
        int64_t bin;
        double value;
    } terms[] = {{0, 0x1p62}, {0, 0x1p62},  {0, 0x1p62},  {0, -0x1p62},   {0, -0x1p62}, /* a passing
                                                                                           excess */
                 {1, 0x1p62}, {1, 0x1p62},  {2, -0x1p63}, {3, -0x1p63},   {3, -1},      {4, 0x1p62},
                 {4, 0x1p62}, {4, 0x1p62},  {4, 0x1p62}, /* wraps right round to zero */
                 {5, 0x1p63}, {5, -0x1p63}, {6, NAN},     {7, -INFINITY}, {8, 1e300},   {-1, 1},
                 {BINS, 1}};
    const int64_t count = sizeof terms / sizeof terms[0];
    for (int64_t i = 0; i < count; i++) {
        host.index[i] = terms[i].bin;
        host.values[i] = terms[i].value;
    }
    scatter(0, count);
    assert_true(host.totals[0] == 0x1p62 && host.totals[2] == -0x1p63 && host.totals[9] == 0);
    for (int b = 1; b <= 8; b++)
        assert_true(b == 2 || isnan(host.totals[b]));
    assert_int_equal(host.faults[0], 2);
    assert_int_equal(host.faults[1], 7);
    assert_int_equal(hr_bins_read(NULL, host.bins, BINS, 961, host.totals, host.faults),
                     HR_ERROR_ARGUMENT);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_those_of_the_rounded_terms),
        cmocka_unit_test(overflow_is_reported_only_where_the_total_or_a_term_does_not_fit),
    };
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
