#include "story.h"

#include "analysis/wording.h"
#include "machine/machine.h"
#include "measure/job.h"
#include "support/random.h"

#include <unistd.h>

static const int64_t epoch = INT64_C(5000000000);

static const trace_device card = {.model = "Card",
                                  .pci_address = "0000:ff:1f.7",
                                  .uuid = {1},
                                  .major = 7,
                                  .units = UNITS,
                                  .clock_khz = 1000000,
                                  .unit_threads = 2048,
                                  .unit_blocks = 32,
                                  .unit_registers = 65536,
                                  .unit_shared_bytes = 200 << 10};

static int64_t nanoseconds(double microseconds) {
    return llround(1e3 * microseconds);
}

int story_begin(void **state) {
    story *s = *state = calloc(1, sizeof *s);
    require(s, "out of memory");
    job_keep_off_mpi(0);
    story_cast(s, 0, -1, 0, true);
    return 0;
}

int story_end(void **state) {
    story *s = *state;
    names_destroy(&s->names);
    pool_destroy(&s->memory);
    results_destroy(s->read);
    free(s->text);
    free(s);
    return 0;
}

void story_cast(story *s, int actor, int rank, int ranks, bool has_gpu) {
    s->actors[actor] = (watched_process){.number = (uint32_t)actor,
                                         .rank = rank,
                                         .ranks = ranks,
                                         .start = epoch,
                                         .ended_cleanly = true,
                                         .device_count = has_gpu,
                                         .devices = {card}};
    s->actor = actor;
    s->actor_count = actor < s->actor_count ? s->actor_count : actor + 1;
}

uint32_t story_name(story *s, const char *text) {
    return names_number(&s->names, text, 0);
}

trace_event *tell(story *s, event_kind kind, int type, double start, double length) {
    const told_event told = {{(uint8_t)kind, (uint8_t)type, .lane = MAIN_THREAD,
                              .start = epoch + nanoseconds(start),
                              .end = epoch + nanoseconds(start + length)},
                             s->actor};
    LIST_ADD(&s->memory, s->events, told);
    s->end = fmax(s->end, start + length);
    return &s->events.items[s->events.count - 1].event;
}

trace_event *tell_call(story *s, call_type type, const char *name, double start, double length) {
    trace_event *call = tell(s, EVENT_CALL, (int)type, start, length);
    call->name = story_name(s, name);
    call->device = ON_HOST;
    call->range = s->range;
    call->correlation = ++s->correlation;
    return call;
}

trace_event *tell_sample(story *s, const char *function, double time, double period) {
    trace_event *sample = tell(s, EVENT_SAMPLE, IN_PROGRAM, time, 0);
    sample->name = sample->sample.owner = story_name(s, function);
    sample->sample.nanoseconds = nanoseconds(period);
    return sample;
}

trace_event *tell_tally(story *s, span_type type, uint32_t name, double start, double length) {
    trace_event *tally = tell(s, EVENT_TALLY, (int)type, start, length);
    tally->name = name;
    tally->tally.count = 1;
    tally->tally.nanoseconds = nanoseconds(length);
    return tally;
}

void tell_mpi(story *s, const char *function, double start, double length) {
    tell_tally(s, SPAN_MPI, story_name(s, function), start, length);
    tell(s, EVENT_SPAN, SPAN_MPI, start, length)->name = story_name(s, function);
}

void tell_count(story *s, count_kind kind, double amount) {
    trace_event *count = tell(s, EVENT_COUNT, (int)kind, s->end, 0);
    count->correlation = s->correlation;
    count->amount = amount;
}

trace_event *tell_kernel(story *s, const char *name, uint32_t grid, double start, double length) {
    trace_event *kernel = tell(s, EVENT_KERNEL, 0, start, length);
    kernel->name = story_name(s, name);
    kernel->lane = STREAM;
    kernel->correlation = s->correlation;
    memcpy(kernel->kernel.grid, (uint32_t[]){grid, 1, 1}, sizeof kernel->kernel.grid);
    memcpy(kernel->kernel.block, (uint16_t[]){256, 1, 1}, sizeof kernel->kernel.block);
    kernel->kernel.registers = 32;
    return kernel;
}

trace_event *tell_copy(story *s, copy_type type, uint64_t bytes, double start, double length) {
    trace_event *copy = tell(s, EVENT_COPY, (int)type, start, length);
    copy->lane = STREAM;
    copy->correlation = s->correlation;
    copy->memory.bytes = bytes;
    return copy;
}

trace_event *tell_launch(story *s, const char *name, uint32_t grid, double called, double start,
                         double length) {
    tell_call(s, CALL_LAUNCH, "cuLaunchKernel", called, 2);
    return tell_kernel(s, name, grid, start, length);
}

static void put_roof(FILE *out, const char *device, const char *name, const char *params,
                     double value) {
    fprintf(out,
            "{\"name\":\"%s\",\"host\":\"h\",\"rank\":0,\"device\":\"%s\",\"params\":{%s},"
            "\"status\":\"ok\",\"unit\":\"B/s\",\"value\":%g,\"headline\":\"x\"}\n",
            name, device, params, value);
}

static void put_roofs(FILE *out) {
    machine node = {0};
    assert_ok(machine_load(&node));
    fprintf(
        out,
        "{\"schema\":1,\"context\":{\"host\":\"h\",\"rank\":0,\"time\":\"2026-01-01T00:00:00Z\","
        "\"devices\":[{\"name\":\"cuda:0\",\"kind\":\"cuda\",\"model\":\"Card\",\"units\":%d},"
        "{\"name\":\"cpu\",\"kind\":\"cpu\",\"model\":\"%s\",\"units\":1}]}}\n",
        UNITS, machine_cpu_fact(&node, "CPUModel"));
    machine_release(&node);
    put_roof(out, "cuda:0", "memory.triad", "", MEMORY_ROOF);
    put_roof(out, "cuda:0", "compute.fp64", "", FP64_ROOF);
    put_roof(out, "cuda:0", "transfer.to_device", "\"memory\":\"pinned\"", PINNED_RATE);
    put_roof(out, "cuda:0", "transfer.to_host", "\"memory\":\"pinned\"", PINNED_RATE);
    put_roof(out, "cuda:0", "energy.term", "\"name\":\"base\"", BASE_WATTS);
    put_roof(out, "cuda:0", "energy.term", "\"name\":\"active\"", 0);
    put_roof(out, "cuda:0", "energy.term", "\"name\":\"dram_read\"", JOULES_A_BYTE);
    put_roof(out, "cpu", "memory.triad", "", CPU_MEMORY_ROOF);
}

static profile_limits *load_roofs(void) {
    profile_limits *limits = NULL;
    FILE *file = tmpfile();
    require(file, "no temporary file");
    put_roofs(file);
    fflush(file);
    assert_ok(limits_load(text_format("/proc/self/fd/%d", fileno(file)).text, &limits));
    fclose(file);
    return limits;
}

static void shuffle(story *s) {
    for (size_t i = s->events.count; s->shuffle && i > 1; i--) {
        told_event *last = &s->events.items[i - 1],
                   *other = &s->events.items[random_bits(s->shuffle, i) % i];
        const told_event kept = *last;
        *last = *other;
        *other = kept;
    }
}

static void read_back(story *s, sink *lines) {
    size_t bytes = 0;
    const char *text = sink_text(lines, &bytes);
    free(s->text);
    results_destroy(s->read);
    s->text = strndup(text, bytes);
    s->read = results_create();
    FILE *in = fmemopen(s->text, bytes, "r");
    assert_ok(results_read_stream(s->read, in, "the ledger"));
    fclose(in);
    assert_int_equal(s->read->replaced_count, 0);
}

void story_close(story *s) {
    profile_limits *limits = load_roofs();
    ledger *books = NULL;
    sink *lines = NULL;
    const watch_result result = {epoch, epoch + nanoseconds(s->end), 0};
    shuffle(s);
    assert_ok(ledger_create(&s->request, &s->names, limits, &books));
    ledger_begin(books, epoch);
    for (const told_event *told = s->events.items; told && told < s->events.items + s->events.count;
         told++)
        ledger_event(books, &s->actors[told->actor], &told->event);
    for (int i = 0; i < s->actor_count; i++) {
        s->actors[i].end = result.end;
        ledger_process_ended(books, &s->actors[i]);
    }
    assert_ok(sink_create(&lines));
    assert_ok(ledger_write(books, &result, lines));
    read_back(s, lines);
    sink_destroy(lines);
    ledger_destroy(books);
    limits_destroy(limits);
}

static bool matches(const figure *entry, const char *name, const char *parameter) {
    bool found = !parameter;
    for (size_t i = 0; i < entry->params->count; i++)
        found |= same_text(entry->params->items[i].text, parameter);
    return found && same_text(entry->name, name);
}

const figure *story_find(const story *s, const char *name, const char *parameter) {
    for (size_t i = 0; i < s->read->figures.count; i++)
        if (matches(s->read->figures.items[i], name, parameter))
            return s->read->figures.items[i];
    return NULL;
}

const figure *story_record(const story *s, const char *name, const char *parameter) {
    const figure *found = story_find(s, name, parameter);
    require(found, "no %s of %s in\n%.4000s", name, parameter ? parameter : "any", s->text);
    return found;
}

double story_detail(const story *s, const char *name, const char *parameter, const char *key) {
    return fmax(fields_number(story_record(s, name, parameter)->details, key), 0);
}

double story_time(const story *s, const char *name, const char *parameter) {
    return 1e6 * story_record(s, name, parameter)->value;
}

double story_loss(const story *s, const char *cause) {
    double sum = 0;
    for (size_t i = 0; i < s->read->figures.count; i++)
        if (matches(s->read->figures.items[i], "profile.loss", cause))
            sum += 1e6 * s->read->figures.items[i]->value;
    return sum;
}
