#include "../../../app/support/random.h"
#include "support/devices.h"
#include "team.h"

#include <fenv.h>
#include <float.h>
#include <mpfr.h>

enum { COUNT = 3001, BYTES = COUNT * sizeof(double), TEAMS = 5 };

static const char *const teams[TEAMS] = {"x", "xx", "cxx", "xdc", "xxcxx"};
static double rows[MOST_IN_A_TEAM][COUNT], got[MOST_IN_A_TEAM][COUNT];

/* Leaves the copy queued: the share's calls must come after it. */
static void *upload(const team *t, int32_t d, const void *from, uint64_t bytes) {
    void *memory = NULL;
    assert_hr(hr_alloc(t->devices[d], HR_MEMORY_DEVICE, bytes, &memory));
    assert_hr(hr_copy(t->streams[d], memory, from, bytes));
    return memory;
}

static void download_and_free(const team *t, int32_t d, void *memory, void *to, uint64_t bytes) {
    assert_hr(hr_copy(t->streams[d], to, memory, bytes));
    assert_hr(hr_stream_wait(t->streams[d]));
    hr_free(t->devices[d], memory);
}

/* Columns take turns: values alike, far apart, of any bits, and at the edges of the format. */
static void fill_rows(uint64_t seed) {
    const double edges[] = {DBL_MAX, DBL_MIN,  0x1p-1074, 0,       1,
                            0x1p-53, 0x1p-200, 0x1p970,   INFINITY};
    for (uint64_t d = 0; d < MOST_IN_A_TEAM; d++)
        for (uint64_t i = 0; i < COUNT; i++) {
            const uint64_t bits = random_bits(seed, i * 8 + d);
            const double unit = random_unit(seed + 100, i * 8 + d);
            double *value = &rows[d][i];
            *value = i % 4 == 3 ? edges[bits % 9] : ldexp(unit, i % 4 ? (int)(bits % 150) : 0);
            *value = bits >> 63 ? -*value : *value;
            if (i % 4 == 2)
                memcpy(value, &bits, sizeof bits);
        }
}

static void a_broadcast_reaches_all_from_any_root(void **state) {
    (void)state;
    fill_rows(1);
    for (size_t i = 0; i < TEAMS; i++) {
        team t = team_open(teams[i], test_device_name);
        for (int32_t root = 0; root < t.count; root++) {
            void *data[MOST_IN_A_TEAM];
            for (int32_t d = 0; d < t.count; d++)
                data[d] = upload(&t, d, rows[d], BYTES);
            assert_hr(hr_share_broadcast(t.share, root, data, BYTES));
            for (int32_t d = 0; d < t.count; d++) {
                download_and_free(&t, d, data[d], got[d], BYTES);
                assert_memory_equal(got[d], rows[root], BYTES);
            }
        }
        team_close(&t);
    }
}

static void gather_at(const team *t, int32_t root) {
    const uint64_t bytes[MOST_IN_A_TEAM] = {1001, 8, 3000, 0, 77};
    const void *parts[MOST_IN_A_TEAM];
    void *whole = upload(t, root, got[1], BYTES);
    uint64_t at = 0;
    for (int32_t d = 0; d < t->count; at += bytes[d++])
        parts[d] = upload(t, d, (const char *)rows + at, bytes[d]);
    assert_hr(hr_share_gather(t->share, root, parts, bytes, whole));
    download_and_free(t, root, whole, got[0], BYTES);
    assert_memory_equal(got[0], rows[0], at);
    assert_memory_equal((char *)got[0] + at, (char *)got[1] + at, BYTES - at);
    for (int32_t d = 0; d < t->count; d++)
        hr_free(t->devices[d], (void *)parts[d]);
}

static void a_gather_joins_unequal_parts(void **state) {
    (void)state;
    fill_rows(2);
    for (size_t i = 0; i < TEAMS; i++) {
        team t = team_open(teams[i], test_device_name);
        for (int32_t root = 0; root < t.count; root++)
            gather_at(&t, root);
        team_close(&t);
    }
}

static double true_sum(int32_t devices, int64_t i) {
    mpfr_t sum;
    mpfr_init2(sum, 2200);
    mpfr_set_zero(sum, 1);
    for (int32_t d = 0; d < devices; d++)
        mpfr_add_d(sum, sum, rows[d][i], MPFR_RNDN);
    const double rounded = mpfr_get_d(sum, MPFR_RNDN);
    mpfr_clear(sum);
    return isnan(rounded) ? NAN : rounded;
}

static void expect_true_sums(const team *t, int64_t count, int rounding) {
    double *data[MOST_IN_A_TEAM];
    for (int32_t d = 0; d < t->count; d++)
        data[d] = upload(t, d, rows[d], BYTES);
    fesetround(rounding);
    const hr_status status = hr_share_allreduce(t->share, data, count);
    fesetround(FE_TONEAREST);
    assert_hr(status);
    for (int32_t d = 0; d < t->count; d++)
        download_and_free(t, d, data[d], got[d], BYTES);
    for (int64_t i = 0; i < COUNT; i++) {
        const double sum = true_sum(t->count, i);
        for (int32_t d = 0; d < t->count; d++)
            assert_memory_equal(&got[d][i], i < count ? &sum : &rows[d][i], sizeof sum);
    }
}

static void an_allreduce_is_rounded_once(void **state) {
    (void)state;
    for (size_t i = 0; i < TEAMS; i++) {
        team t = team_open(teams[i], test_device_name);
        fill_rows(3 + i);
        expect_true_sums(&t, 0, FE_TONEAREST);
        expect_true_sums(&t, 2, FE_TONEAREST);
        expect_true_sums(&t, COUNT, FE_TONEAREST);
        expect_true_sums(&t, COUNT - 1, i % 2 ? FE_UPWARD : FE_TOWARDZERO);
        team_close(&t);
    }
}

static void a_long_one_goes_in_stretches(void **state) {
    (void)state;
    enum { LONG = 9000001 };
    if (strcmp(test_device_name, "debug") == 0)
        skip();
    team t = team_open("xc", test_device_name);
    double *host = malloc(LONG * sizeof *host);
    require(host, "out of memory");
    for (int64_t i = 0; i < LONG; i++)
        host[i] = (double)i;
    double *const data[] = {upload(&t, 0, host, LONG * sizeof *host), host};
    assert_hr(hr_share_allreduce(t.share, data, LONG));
    for (int64_t i = 0; i < LONG; i++)
        require(host[i] == 2 * (double)i, "element %ld is %g", (long)i, host[i]);
    hr_free(t.devices[0], data[0]);
    free(host);
    team_close(&t);
}

static void wrong_calls_are_refused(void **state) {
    (void)state;
    team t = team_open("cx", test_device_name);
    assert_int_equal(hr_share_broadcast(t.share, 2, (void *[]){got, got}, 8), HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "the root is 2");
    assert_int_equal(hr_share_allreduce(t.share, (double *[]){got[0], NULL}, 1), HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "device 1's memory is NULL");
    assert_int_equal(hr_share_allreduce(t.share, (double *[]){NULL, NULL}, -1), HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "the count is -1");
    team_close(&t);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broadcast_reaches_all_from_any_root),
        cmocka_unit_test(a_gather_joins_unequal_parts),
        cmocka_unit_test(an_allreduce_is_rounded_once),
        cmocka_unit_test(a_long_one_goes_in_stretches),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
