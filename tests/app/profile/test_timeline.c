/* The timeline's file, read back with Jansson, and the choice of what goes in it. */
#include "profile/excerpt.h"
#include "profile/timeline.h"
#include "support/check.h"
#include "support/random.h"
#include "support/text.h"

#include <jansson.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const int64_t START = 5000000000, US = 1000;
static const char HOSTILE[] = "a\"},{\\\n</script>\x1b[2J é";

typedef struct rig {
    phrase path;
    name_table names;
    watch_request request;
    watched_process process;
    timeline *line;
    json_t *file;
    uint64_t dropped;
} rig;

static void begin(rig *r, int64_t start) {
    r->path = (phrase){"/tmp/headroom-timeline-XXXXXX"};
    close(mkstemp(r->path.text));
    r->process.program = names_number(&r->names, "solver", 0);
    r->process.end = start + 1000 * US;
    assert_ok(timeline_create(r->path.text, &r->request, &r->names, &r->line));
    timeline_begin(r->line, start);
}

/* With times in microseconds from the start. */
static void send(rig *r, const char *name, int64_t start, int64_t end, trace_event event) {
    event.name = name ? names_number(&r->names, name, 0) : 0;
    event.start = START + start * US;
    event.end = START + end * US;
    timeline_event(r->line, &r->process, &event);
}

static void finish(rig *r) {
    timeline_process_ended(r->line, &r->process);
    assert_ok(timeline_finish(r->line, &r->dropped));
}

static const json_t *load(rig *r) {
    json_error_t error;
    json_decref(r->file);
    r->file = json_load_file(r->path.text, JSON_REJECT_DUPLICATES, &error);
    require(r->file, "line %d: %s", error.line, error.text);
    return json_object_get(r->file, "traceEvents");
}

static void end(rig *r) {
    unlink(r->path.text);
    json_decref(r->file);
    timeline_destroy(r->line);
    names_destroy(&r->names);
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key) {
    const char *found = json_string_value(json_object_get(object, key));
    return found ? found : "";
}

/* The `skip`th after the first of that name, or NULL. */
static const json_t *named(const json_t *events, const char *name, size_t skip) {
    for (size_t i = 0; i < json_array_size(events); i++)
        if (strcmp(text(json_array_get(events, i), "name"), name) == 0 && skip-- == 0)
            return json_array_get(events, i);
    return NULL;
}

static const json_t *args(const json_t *event) {
    return json_object_get(event, "args");
}

static void a_launch_leads_to_its_kernel(void **state) {
    (void)state;
    rig r = {.process = {.pid = 42, .rank = 3, .ranks = 4}};
    begin(&r, START);
    const uint32_t site = names_number(&r.names, "step (a.c:7)", 0);
    send(&r, "launch", 10, 14,
         (trace_event){.kind = EVENT_CALL, .lane = 42, .correlation = 9, .site = site});
    send(&r, "launch", 15, 16, (trace_event){.kind = EVENT_CALL, .lane = 42, .correlation = 10});
    send(&r, HOSTILE, 20, 25,
         (trace_event){
             .kind = EVENT_KERNEL, .lane = 7, .correlation = 9, .kernel = {.grid = {8, 2, 1}}});
    finish(&r);
    const json_t *events = load(&r), *launch = named(events, "launch", 0),
                 *kernel = named(events, HOSTILE, 0);
    assert_true(number(kernel, "ts") == 20 && number(kernel, "dur") == 5);
    assert_string_equal(text(args(kernel), "grid"), "8x2x1");
    assert_string_equal(text(args(launch), "site"), "step (a.c:7)");
    assert_true(json_object_get(launch, "flow_out") && json_object_get(kernel, "flow_in"));
    assert_string_equal(text(launch, "bind_id"), text(kernel, "bind_id"));
    assert_string_not_equal(text(named(events, "launch", 1), "bind_id"), text(kernel, "bind_id"));
    assert_string_equal(text(args(named(events, "process_name", 0)), "name"),
                        "rank 3: solver (pid 42)");
    assert_string_equal(text(args(named(events, "thread_name", 1)), "name"), "cuda:0 stream 7");
    assert_true(number(named(events, "thread_name", 1), "tid") == number(kernel, "tid"));
    end(&r);
}

static bool cross(const json_t *a, const json_t *b) {
    const double a_end = number(a, "ts") + number(a, "dur"),
                 b_end = number(b, "ts") + number(b, "dur");
    return number(a, "tid") == number(b, "tid") && number(a, "ts") < number(b, "ts") &&
           number(b, "ts") < a_end && a_end < b_end;
}

static void slices_of_a_track_never_cross(void **state) {
    (void)state;
    enum { COUNT = 300 };
    rig r = {0};
    begin(&r, START);
    for (uint64_t i = 0; i < COUNT; i++) {
        const int64_t start = (int64_t)(random_bits(1, i) % 900);
        send(&r, "x", start, start + (int64_t)(random_bits(2, i) % 50),
             (trace_event){.kind = i % 2 ? EVENT_SPAN : EVENT_KERNEL});
    }
    finish(&r);
    const json_t *events = load(&r);
    assert_true(r.dropped == 0 && named(events, "x", COUNT - 1));
    for (size_t i = 0; i < json_array_size(events); i++)
        for (size_t j = 0; j < json_array_size(events); j++)
            assert_false(cross(json_array_get(events, i), json_array_get(events, j)));
    end(&r);
}

static void counters_and_samples(void **state) {
    (void)state;
    rig r = {0};
    begin(&r, START);
    send(&r, NULL, 1, 1, (trace_event){.kind = EVENT_ALLOCATE, .memory.bytes = 300});
    send(&r, NULL, 2, 2, (trace_event){.kind = EVENT_ALLOCATE, .memory.bytes = 50});
    send(&r, NULL, 3, 3, (trace_event){.kind = EVENT_FREE, .memory.bytes = 300});
    send(&r, NULL, 0, 500, (trace_event){.kind = EVENT_ENERGY, .amount = 0.1});
    for (int64_t at = 100; at <= 400; at += 100)
        send(&r, at < 400 ? "f" : "g", at, at,
             (trace_event){.kind = EVENT_SAMPLE, .sample.nanoseconds = 100 * US});
    finish(&r);
    const json_t *events = load(&r);
    assert_true(number(args(named(events, "cuda:0 memory", 1)), "B") == 350);
    assert_true(number(args(named(events, "cuda:0 memory", 2)), "B") == 50);
    assert_near(number(args(named(events, "cuda:0 power", 0)), "W"), 200, 1e-6);
    assert_true(number(named(events, "f", 0), "dur") == 300 && !named(events, "f", 1));
    assert_true(number(named(events, "g", 0), "ts") == 300);
    end(&r);
}

static void only_the_requested_window_is_shown(void **state) {
    (void)state;
    rig r = {.request = {.delay = 100e-6, .duration = 200e-6, .range = "step"}};
    begin(&r, START);
    send(&r, "early", 10, 20, (trace_event){.kind = EVENT_SPAN});
    send(&r, "late", 310, 320, (trace_event){.kind = EVENT_SPAN});
    send(&r, "launch", 150, 160, (trace_event){.kind = EVENT_CALL, .correlation = 5});
    send(&r, "inside", 170, 180, (trace_event){.kind = EVENT_KERNEL, .correlation = 5});
    send(&r, "outside", 190, 200, (trace_event){.kind = EVENT_KERNEL, .correlation = 6});
    finish(&r);
    const json_t *events = load(&r);
    assert_non_null(named(events, "inside", 0));
    assert_false(named(events, "early", 0) || named(events, "late", 0) ||
                 named(events, "outside", 0));
    end(&r);
}

static void joined_parts_keep_apart_and_in_time(void **state) {
    (void)state;
    rig first = {0}, second = {0};
    begin(&first, START);
    begin(&second, START - 7000000 * US);
    send(&first, "a", 10, 20, (trace_event){.kind = EVENT_SPAN});
    send(&second, "b", 10, 20, (trace_event){.kind = EVENT_SPAN});
    finish(&first);
    finish(&second);
    const char *parts[] = {first.path.text, second.path.text};
    assert_ok(timeline_join(parts, 2, first.path.text, &first.dropped));
    const json_t *events = load(&first), *a = named(events, "a", 0), *b = named(events, "b", 0);
    assert_true(first.dropped == 0 && number(a, "pid") != number(b, "pid"));
    assert_near(number(a, "ts"), number(b, "ts"), 1e6);
    assert_int_equal(truncate(second.path.text, 200), 0);
    assert_int_equal(timeline_join(parts, 2, first.path.text, &first.dropped), OUTCOME_BAD_INPUT);
    end(&first);
    end(&second);
}

static void one_rank_of_many_writes_its_share(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    rig r = {.process.ranks = 1000};
    begin(&r, START);
    for (int64_t i = 0; i < COUNT; i++)
        send(&r, "k", 2 * i, 2 * i + 1, (trace_event){.kind = EVENT_KERNEL});
    finish(&r);
    struct stat status;
    assert_true(stat(r.path.text, &status) == 0 && status.st_size <= 2 << 20);
    const json_t *events = load(&r), *whole = named(events, "every event", 1);
    double slices = 0, within = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const double since = number(event, "ts") - number(whole, "ts");
        slices += strcmp(text(event, "name"), "k") == 0;
        within +=
            strcmp(text(event, "name"), "k") == 0 && since >= 0 && since <= number(whole, "dur");
    }
    assert_true(within > 100 && slices + (double)r.dropped == COUNT);
    assert_near(within, number(whole, "dur") / 2, 1);
    end(&r);
}

/* Calls come at once and their kernels in late batches, after a long and empty start-up. */
static void an_excerpt_spans_the_run(void **state) {
    (void)state;
    enum { COUNT = 1000000, BATCH = 500, ROOM = 40000, PARTS = 3 };
    excerpt kept;
    assert_true(excerpt_create(&kept, (uint64_t)ROOM * LEAST_EVENT_COST));
    for (int64_t i = 0; i < 2 * (int64_t)COUNT; i++) {
        const int64_t step = i / BATCH / 2 * BATCH + i % BATCH, start = START + step * US;
        const trace_event event = {.kind = i / BATCH % 2 ? EVENT_KERNEL : EVENT_CALL,
                                   .start = start,
                                   .end = start + (step % 10000 ? 1 : 1000 * US),
                                   .correlation = (uint32_t)step};
        excerpt_offer(&kept, &(kept_event){event, 0, LEAST_EVENT_COST});
    }
    size_t in_part[PARTS] = {0}, calls = 0, lasting = 0;
    for (const kept_event *each = kept.items; each < kept.items + kept.count; each++) {
        in_part[each->event.correlation * PARTS / COUNT]++;
        calls += each->event.kind == EVENT_CALL;
        lasting += each->event.correlation % 10000 == 0;
    }
    assert_true(kept.count <= ROOM && kept.count + kept.dropped == 2 * (uint64_t)COUNT);
    assert_int_equal(2 * calls, kept.count);
    assert_int_equal(lasting, 2 * COUNT / 10000);
    for (size_t i = 0; i < PARTS; i++)
        require(in_part[i] > ROOM / 12, "part %zu has %zu events", i, in_part[i]);
    excerpt_destroy(&kept);
}

static size_t heap_bytes(void) {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
    return (size_t)heap.uordblks + (size_t)heap.hblkhd;
}

static void processes_with_nothing_to_show_are_forgotten(void **state) {
    (void)state;
    enum { COUNT = 1000000, EVERY = 100000 };
    rig r = {.process = {.rank = -1}};
    begin(&r, START);
    const size_t before = heap_bytes();
    for (int32_t i = COUNT; i > 0; i--) {
        r.process.number = (uint32_t)(r.process.pid = i);
        if (i % EVERY == 0)
            send(&r, "work", 1, 2, (trace_event){.kind = EVENT_SPAN});
        timeline_process_ended(r.line, &r.process);
    }
    assert_true(heap_bytes() < before + COUNT);
    assert_ok(timeline_finish(r.line, &r.dropped));
    const json_t *events = load(&r);
    for (size_t i = 0; i < COUNT / EVERY; i++)
        assert_string_equal(text(args(named(events, "process_name", i)), "name"),
                            text_format("solver (pid %zu)", (i + 1) * EVERY).text);
    end(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_leads_to_its_kernel),
        cmocka_unit_test(slices_of_a_track_never_cross),
        cmocka_unit_test(counters_and_samples),
        cmocka_unit_test(only_the_requested_window_is_shown),
        cmocka_unit_test(joined_parts_keep_apart_and_in_time),
        cmocka_unit_test(one_rank_of_many_writes_its_share),
        cmocka_unit_test(processes_with_nothing_to_show_are_forgotten),
        cmocka_unit_test(an_excerpt_spans_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
