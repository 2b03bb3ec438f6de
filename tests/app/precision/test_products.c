/* The device's conversions against the host's, and that a wrong product is caught. */
#include "support/devices.h"
#include "support/test_task.h"
#include "workloads/precision/predict.h"
#include "workloads/precision/records.h"
#include "workloads/precision/verify.h"

enum { LINES = 5, K = 37 };

typedef struct fixture {
    factors pair;
    product_sample sample;
    resident on;
    outcome (*body)(struct fixture *);
} fixture;

static outcome set_up_and_run(task *work, void *state) {
    fixture *f = state;
    TRY(factors_make(LINES, K, &f->pair));
    TRY(sample_create(work, &f->pair, 1e6, &f->sample));
    TRY(resident_create(work, &f->sample, &f->on));
    return f->body(f);
}

/* Gives the records, which the caller releases. */
static json_t *run_with(outcome (*body)(fixture *), outcome expected) {
    fixture f = {.body = body};
    json_t *lines = NULL;
    require(run_as_task(test_device_name, set_up_and_run, &f, &lines) == expected, "%s",
            failure_message());
    sample_destroy(&f.sample);
    factors_destroy(&f.pair);
    return lines;
}

static double decoded(encoding type, const char *stored, int64_t index) {
    const int64_t bytes = encoding_describe(type).bytes;
    uint64_t bits = 0;
    memcpy(&bits, stored + index * bytes, (size_t)bytes);
    return type == ENCODING_INT8 ? (int8_t)bits
                                 : format_decode((number_format)type, (uint32_t)bits);
}

static outcome compare_part(fixture *f, const product_form *form, int side, int32_t part) {
    const encoding type = form->types[side];
    const int64_t k = f->on.k, count = f->on.lines[side] * k;
    char stored[16 * 48 * sizeof(float)];
    TRY(task_copy(f->on.work, stored, resident_part(&f->on, form, side, part),
                  (uint64_t)(count * encoding_describe(type).bytes)));
    for (int64_t i = 0; i < count; i++) {
        const int64_t element = side == SIDE_A ? i / k * LINES : i / k;
        const bool inside = i / k < LINES && i % k < K;
        const double want = inside ? sample_part(&f->sample, side, element, part)[i % k] : 0;
        assert_near(decoded(type, stored, i), want, 0);
    }
    return OUTCOME_OK;
}

static outcome compare_conversions(fixture *f) {
    for (const product_form *form = product_forms + 1; form < product_forms + FORM_COUNT; form++) {
        TRY(resident_convert(&f->on, form));
        sample_split(&f->sample, form);
        for (int32_t part = 0; part < form->parts; part++) {
            TRY(compare_part(f, form, SIDE_A, part));
            TRY(compare_part(f, form, SIDE_B, part));
        }
    }
    return OUTCOME_OK;
}

static void the_device_converts_as_the_host_does(void **state) {
    (void)state;
    json_decref(run_with(compare_conversions, OUTCOME_OK));
}

static outcome fetch_unwritten(fixture *f) {
    for (const product_form *form = product_forms; form < product_forms + FORM_COUNT; form++) {
        int64_t spoilt = 0;
        TRY(resident_spoil(&f->on, form));
        TRY(resident_fetch(&f->on, form, &spoilt));
        assert_int_equal(spoilt, CUBLAS_MULTIPLE * CUBLAS_MULTIPLE);
    }
    return OUTCOME_OK;
}

static void a_product_never_written_is_seen(void **state) {
    (void)state;
    json_decref(run_with(fetch_unwritten, OUTCOME_OK));
}

/* The last element loses its largest term. */
static void drop_a_term(fixture *f, const product_form *form) {
    const int64_t last = f->sample.count - 1;
    const double *a = sample_inputs(&f->sample, SIDE_A, last);
    const double *b = sample_inputs(&f->sample, SIDE_B, last);
    double largest = 0;
    for (int64_t i = 0; i < K; i++)
        largest = fmax(largest, fabs(a[i] * b[i]));
    f->sample.results[last] -= largest * form_scale(form, SIDE_A, f->pair.side[SIDE_A].largest) *
                               form_scale(form, SIDE_B, f->pair.side[SIDE_B].largest);
}

static outcome record_wrong_products(fixture *f) {
    ledger book = {.work = f->on.work, .sample = &f->sample, .tolerance = 1e9};
    const form_speed speed = {{.seconds = {1}, .count = 1, .median = 1}, 2};
    for (const product_form *form = product_forms; form < product_forms + FORM_COUNT; form++) {
        sample_split(&f->sample, form);
        predict_results(&f->sample, CARD_H100, form);
        assert_ok(verify_product(&f->sample, form));
        drop_a_term(f, form);
        TRY(ledger_add(&book, form, verify_product(&f->sample, form), &speed));
    }
    assert_int_equal(book.count, 0);
    return OUTCOME_OK;
}

static void a_wrong_product_gets_no_speed(void **state) {
    (void)state;
    json_t *lines = run_with(record_wrong_products, OUTCOME_WRONG_ANSWER);
    assert_int_equal(json_array_size(lines), FORM_COUNT + 1);
    for (size_t i = 0; i < FORM_COUNT; i++)
        assert_contains(json_string_value(json_object_get(json_array_get(lines, i), "reason")),
                        "wrong answer: C[4, 4]");
    json_decref(lines);
}

/* Coarser forms are made faster, and slower to convert. Of those within 1e-3, fp16-scaled is last.
 */
static outcome record_made_up_speeds(fixture *f) {
    ledger book = {.work = f->on.work, .sample = &f->sample, .tolerance = 1e-3};
    for (int i = 0; i < FORM_COUNT; i++) {
        const form_speed speed = {{.seconds = {20 - i}, .count = 1, .median = 20 - i}, 20 + i};
        sample_split(&f->sample, &product_forms[i]);
        predict_results(&f->sample, CARD_H100, &product_forms[i]);
        TRY(ledger_add(&book, &product_forms[i], OUTCOME_OK, &speed));
    }
    return ledger_record_choice(&book);
}

static void the_fastest_within_the_tolerance_is_chosen(void **state) {
    (void)state;
    json_t *lines = run_with(record_made_up_speeds, OUTCOME_OK);
    const json_t *choice = json_object_get(json_array_get(lines, 2 * FORM_COUNT), "details");
    assert_string_equal(json_string_value(json_object_get(choice, "fastest")), "fp16-scaled");
    assert_string_equal(json_string_value(json_object_get(choice, "fastest_with_conversion")),
                        "fp64");
    json_decref(lines);
}

static outcome record_on_an_h100(fixture *f) {
    static const hardware h100 = {.units = 132,
                                  .max_clock_hz = 1.98e9,
                                  .per_clock = {[FP32] = 256},
                                  .matrix_per_clock = {256, 2048, 4096, 4096, 8192, 8192}};
    f->on.work->hardware = &h100;
    return record_made_up_speeds(f);
}

/* TFLOP/s at 1.98 GHz. NVIDIA's sheet has 67 and 67, and at 1.83 GHz 494.7, 989.5 and 1979. */
static void each_speed_is_held_against_its_formats_peak(void **state) {
    (void)state;
    static const double peaks[FORM_COUNT] = {66.9,       66.9,  535.3 / 3, 1070.5 / 6, 1070.5 / 3,
                                             1070.5 / 3, 535.3, 1070.5,    1070.5,     1070.5,
                                             2141,       2141,  2141,      2141,       2141};
    json_t *lines = run_with(record_on_an_h100, OUTCOME_OK);
    for (size_t i = 0; i < FORM_COUNT; i++) {
        const json_t *most = json_object_get(json_array_get(lines, 2 * i + 1), "limit");
        assert_near(json_number_value(json_object_get(most, "value")) / 1e12, peaks[i], 0.1);
    }
    json_decref(lines);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_converts_as_the_host_does),
        cmocka_unit_test(a_product_never_written_is_seen),
        cmocka_unit_test(a_wrong_product_gets_no_speed),
        cmocka_unit_test(the_fastest_within_the_tolerance_is_chosen),
        cmocka_unit_test(each_speed_is_held_against_its_formats_peak)};
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
