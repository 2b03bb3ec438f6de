#include "results/saved.h"
#include "support/check.h"
#include "support/random.h"
#include "support/text.h"

#define CONTEXT(time) "{\"schema\":1,\"context\":{\"host\":\"a\",\"rank\":0,\"time\":\"" time "\"}}"
#define RECORD(params, value)                                                                      \
    "{\"name\":\"x\",\"host\":\"a\",\"rank\":0,\"device\":\"cpu\",\"params\":{" params             \
    "},\"status\":\"ok\",\"unit\":\"µs\",\"value\":" value "}"
#define RUN(time, value) CONTEXT(time) "\n" RECORD("", value) "\n"

static int create(void **state) {
    *state = results_create();
    return *state == NULL;
}

static int destroy(void **state) {
    results_destroy(*state);
    return 0;
}

static outcome read_bytes(results *all, const char *text, size_t length) {
    FILE *stream = fmemopen((char *)text, length, "r");
    require(stream, "fmemopen failed");
    const outcome result = results_read_stream(all, stream, "in");
    fclose(stream);
    return result;
}

static outcome read_text(results *all, const char *text) {
    return read_bytes(all, text, strlen(text));
}

static void saved_forms_read_alike(void **state) {
    results *all = *state;
    assert_ok(read_text(all, "\xef\xbb\xbf" CONTEXT("1") "\r\n\r\n \t" RECORD("", "0.1") " \r\n"));
    assert_ok(read_text(all, CONTEXT("2") "\n" RECORD("", "0.1") CONTEXT("3") "\n" RECORD(
                                 "", "0.1,\"from_a_later_version\":[{}]")));
    assert_int_equal(all->runs.count, 3);
    assert_int_equal(all->figures.count, 3);
    assert_int_equal(all->warnings.count, 0);
    for (size_t i = 0; i < all->figures.count; i++)
        assert_true(all->figures.items[i]->value == 0.1);
}

/* Cut at every byte, alone or with another file after it, with or without a newline between. */
static void a_cut_off_line_loses_only_itself(void **state) {
    (void)state;
    static const char *const sequels[] = {"", "\n", RUN("2", "3"), "\n" RUN("2", "3")};
    static const char victim[] = RECORD("\"n\":1,\"on\":true,\"t\":\"\\u00e9\"", "-2.5e3");
    for (size_t cut = 1; cut < sizeof victim - 1; cut++) {
        for (size_t i = 0; i < COUNT_OF(sequels); i++) {
            char text[1024];
            snprintf(text, sizeof text, "%s%.*s%s", RUN("1", "1"), (int)cut, victim, sequels[i]);
            results *all = results_create();
            require(read_text(all, text) == OUTCOME_OK, "%s: %s", text, failure_message());
            assert_int_equal(all->figures.count, i < 2 ? 1 : 2);
            assert_int_equal(all->warnings.count, 1);
            assert_contains(all->warnings.items[0], "in:3: ");
            results_destroy(all);
        }
    }
}

static void bad_input_names_its_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {" \n\n", "in is empty"},
        {"[Molden Format]\n", "in:1: not Headroom results"},
        {"{\n  \"schema\": 1\n}\n", "in:1: not Headroom results"},
        {"{\"a\": 1}\n", "in:1: not a Headroom record: \"name\" is missing"},
        {"\n{\"schema\":2,\"context\":7}\n", "in:2: these results have schema 2"},
        {RECORD("", "1") "\n", "in:1: no context line"},
        {RUN("1", "1") "{\"name\":\n" RECORD("", "1") "\n", "in:3: bad JSON"},
        {RUN("1", "1") "srun: error\n" RUN("2", "1"), "in:3: bad JSON"},
        {RUN("1", "NaN") RUN("2", "1"), "in:2: bad JSON"},
        {RUN("1", "\"fast\""), "in:2: not a Headroom record: \"value\" must be a number"},
        {RUN("1", "null"), "\"value\" is missing"},
        {RUN("1", "1,\"status\":\"fine\""), "\"status\" must be ok, skipped or failed"},
        {RUN("1", "1,\"rank\":1e99"), "\"rank\" must be a whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        results *all = results_create();
        assert_int_equal(read_text(all, cases[i][0]), OUTCOME_BAD_INPUT);
        assert_contains(failure_message(), cases[i][1]);
        results_destroy(all);
    }
}

static void a_line_may_fill_the_limit_but_not_pass_it(void **state) {
    static char text[LONGEST_RESULTS_LINE + 1];
    memset(text, ' ', sizeof text);
    memcpy(text, CONTEXT("1"), sizeof CONTEXT("1") - 1);
    assert_ok(read_bytes(*state, text, sizeof text - 1));
    assert_int_equal(read_bytes(*state, text, sizeof text), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "in:1: not Headroom results: the line is longer than 1 MiB");
}

static void the_later_run_wins_in_any_order(void **state) {
    results *all = *state;
    assert_ok(read_text(all, CONTEXT("2") "\n" RECORD("\"a\":1,\"b\":\"x\"", "2") "\n"));
    assert_ok(read_text(all, CONTEXT("3") "\n" RECORD("\"b\":\"x\",\"a\":1.0", "3") "\n"));
    assert_ok(read_text(all, CONTEXT("1") "\n" RECORD("\"a\":1,\"b\":\"x\"", "1") "\n"));
    assert_ok(read_text(all, CONTEXT("1") "\n" RECORD("\"a\":2,\"b\":\"x\"", "4") "\n"));
    assert_int_equal(all->replaced_count, 2);
    for (size_t i = 0; i < all->figures.count; i++)
        assert_int_equal(all->figures.items[i]->replaced, all->figures.items[i]->value < 3);
}

static void a_pool_keeps_equal_values_once(void **state) {
    enum { KINDS = 5000 };
    static const char *first[KINDS];
    pool *memory = &((results *)*state)->memory;
    for (uint64_t i = 0; i < 10 * (uint64_t)KINDS; i++) {
        const int kind = (int)(random_bits(1, i) % KINDS);
        const phrase text = text_format("%*d", kind % 40, kind);
        const char *kept = pool_text(memory, text.text);
        assert_string_equal(kept, text.text);
        first[kind] = first[kind] ? first[kind] : kept;
        assert_ptr_equal(kept, first[kind]);
    }
}

#define READER_TEST(test) cmocka_unit_test_setup_teardown(test, create, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        READER_TEST(saved_forms_read_alike),
        READER_TEST(a_cut_off_line_loses_only_itself),
        READER_TEST(bad_input_names_its_line_and_cause),
        READER_TEST(a_line_may_fill_the_limit_but_not_pass_it),
        READER_TEST(the_later_run_wins_in_any_order),
        READER_TEST(a_pool_keeps_equal_values_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
