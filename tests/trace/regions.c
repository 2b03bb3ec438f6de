/* regions SCENE [DEVICE]: programs with known regions, for test_regions.py. */
#include "scenes.h"

#include <dlfcn.h>
#include <headroom/device.h>
#include <headroom/region.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *device_name;

static void pass(const char *name) {
    hr_region_begin(name);
    hr_region_end(name);
}

static void marked_nap(const char *name, int milliseconds) {
    mark("before");
    hr_region_begin(name);
    mark("first");
    nap(milliseconds);
    mark("last");
    hr_region_end(name);
    mark("after");
}

static void nested(void) {
    printf("profiling %d\n", hr_profiling());
    hr_region_begin("step");
    for (int i = 0; i < 3000000; i++) {
        hr_region_begin("triad");
        hr_region_work(24, 2, HR_FP32);
        hr_region_end("triad");
    }
    hr_region_begin("mixed");
    hr_region_work(10, 1, HR_FP64);
    hr_region_work(20, 2, HR_MATRIX_BF16);
    pass("triad");
    hr_region_work(0, 4, HR_FP64);
    hr_region_end("mixed");
    marked_nap("nap", 70);
    hr_region_end("step");
}

/* Names of each length up to 40 that differ in one letter, at each place, in one buffer. */
static void names(void) {
    void (*volatile begin)(const char *) = hr_region_begin;
    char name[48];
    for (size_t length = 1; length <= 40; length++)
        for (size_t at = 0; at < length; at++) {
            memset(name, 'a', length);
            name[length] = '\0';
            name[at] = 'b';
            begin(name);
            hr_region_end(name);
        }
    pass(NULL);
    pass("<b>\"%s\"\n");
}

static void *count_to(void *limit) {
    for (int i = 0; i < *(int *)limit; i++)
        pass("on a thread");
    return NULL;
}

static void threads(void) {
    on_threads(4, count_to, &(int){500000});
    for (int i = 0; i < 1000; i++)
        on_threads(2, count_to, &(int){3});
}

static void *use_names(void *count) {
    char name[32];
    for (int i = 0; i < 2 * *(int *)count; i++) {
        snprintf(name, sizeof name, "name %d", i % *(int *)count);
        hr_region_begin(name);
        hr_region_work(8, 3, HR_FP16);
        hr_region_end(name);
    }
    return NULL;
}

static void many_names(void) {
    use_names(&(int){6000});
    marked_nap("nap", 30);
}

static pthread_barrier_t all_alive;

static void *use_names_together(void *count) {
    use_names(count);
    pthread_barrier_wait(&all_alive);
    return NULL;
}

/* Each name takes two slots, so nine threads need more than the room has. */
static void full_room(void) {
    int count = 4000;
    pthread_barrier_init(&all_alive, NULL, 8);
    use_names(&count);
    on_threads(8, use_names_together, &count);
}

static void killed(void) {
    mark("before");
    hr_region_begin("open");
    mark("first");
    count_to(&(int){123456});
    nap(50);
    mark("last");
    raise(SIGKILL);
}

static void forks(void) {
    hr_region_begin("parent");
    pass("both");
    const pid_t child = fork();
    pass("both");
    hr_region_end("parent");
    if (child > 0)
        waitpid(child, NULL, 0);
}

static void *backward(void *unused) {
    pass("backward");
    return unused;
}

static void windows(void) {
    hr_region_begin("all");
    for (int i = 0; i < 2; i++) {
        pass("outside");
        on_threads(1, backward, NULL);
        nap(30);
        mark("before");
        hr_region_begin("chosen");
        mark("first");
        pass("chosen");
        on_threads(1, backward, NULL);
        nap(20);
        mark("last");
        hr_region_end("chosen");
        mark("after");
    }
    hr_region_end("all");
}

static void long_running(void) {
    mark("before");
    hr_region_begin("all");
    hr_region_work(1e9, 0, HR_FP64);
    mark("first");
    for (int i = 0; i < 120; i++) {
        mark("tick");
        pass("tick");
        mark("tock");
        nap(10);
    }
    mark("last");
    hr_region_end("all");
    mark("after");
}

/* The first release's view of the profiler, spelt out so that no later header can change it. */
typedef struct first_calls {
    void (*begin)(const char *, size_t);
    void (*end)(const char *, size_t);
    void (*work)(double, double, int32_t);
    bool (*begin_timed)(const char *, size_t, int32_t, void (*)(void *, void *), void *);
    void (*timed)(void *, double, const char *);
} first_calls;

static void took_two_seconds(void *calls, void *ticket) {
    ((const first_calls *)calls)->timed(ticket, 2, NULL);
}

static void first_release(void) {
    first_calls *(*find)(void);
    *(void **)&find = dlsym(RTLD_DEFAULT, "hr_trace_regions_v1");
    first_calls *calls = find();
    calls->begin("hostess", 4);
    REQUIRE(calls->begin_timed("gpu", 3, 1, took_two_seconds, calls));
    calls->work(6, 7, 4);
    calls->end("gpu", 3);
    calls->end("host", 4);
}

/* ---- Faults ---- */

static void stray_end(void) {
    for (int i = 0; i < 3; i++) {
        hr_region_end("stray");
        pass("sound");
    }
}

static void wrong_name(void) {
    hr_region_begin("solve");
    hr_region_end("slove");
    hr_region_end("solve");
    pass("sound");
}

static void missing_end(void) {
    hr_region_begin("outer");
    hr_region_begin("inner");
    hr_region_end("outer");
    pass("sound");
}

static void missing_end_in_loop(void) {
    hr_region_begin("outer");
    for (int i = 0; i < 1000; i++)
        hr_region_begin("r");
    hr_region_end("outer");
    pass("sound");
}

static void left_open(void) {
    pass("sound");
    hr_region_begin("open");
    nap(20);
}

static void *leave_open(void *unused) {
    hr_region_begin("open");
    return unused;
}

static void left_open_by_thread(void) {
    on_threads(1, leave_open, NULL);
    on_threads(1, count_to, &(int){1});
    pass("sound");
}

static void too_deep(void) {
    for (int i = 0; i < 1000; i++)
        hr_region_begin("r");
    for (int i = 0; i < 1000; i++)
        hr_region_end("r");
    pass("sound");
}

static void bad_work(void) {
    hr_region_begin("sound");
    hr_region_work(NAN, 1, HR_FP64);
    hr_region_work(1, -1, HR_FP64);
    hr_region_work(1, 1, (hr_arithmetic)9);
    hr_region_end("sound");
    hr_region_work(1, 1, HR_FP64);
}

/* ---- Streams ---- */

enum { FILL_BYTES = 32 << 20 };

static hr_device *device;
static hr_stream *stream;
static void *memory;

static void open_stream(void) {
    REQUIRE(hr_device_open(device_name, NULL, &device) == HR_OK);
    REQUIRE(hr_stream_create(device, &stream) == HR_OK);
    REQUIRE(hr_alloc(device, HR_MEMORY_DEVICE, FILL_BYTES, &memory) == HR_OK);
}

static void close_stream(void) {
    hr_stream_destroy(stream);
    hr_free(device, memory);
    hr_device_close(device);
}

static void fill(const char *name, uint64_t bytes) {
    hr_region_begin_on(stream, name);
    REQUIRE(hr_fill(stream, memory, 1, bytes) == HR_OK);
    hr_region_work((double)bytes, 5, HR_FP32);
    hr_region_end(name);
}

/* Prints the stream's time, by events of its own, inside the region and around it. */
static void on_stream(void) {
    hr_event *marks[4];
    double inner = 0, outer = 0;
    open_stream();
    for (int i = 0; i < 4; i++)
        REQUIRE(hr_event_create(device, &marks[i]) == HR_OK);
    hr_region_begin("host");
    hr_event_record(marks[0], stream);
    hr_region_begin_on(stream, "all");
    hr_event_record(marks[1], stream);
    for (int i = 0; i < 3; i++)
        fill("fill", FILL_BYTES);
    hr_event_record(marks[2], stream);
    hr_region_end("all");
    hr_event_record(marks[3], stream);
    hr_region_end("host");
    REQUIRE(hr_event_seconds(marks[1], marks[2], &inner) == HR_OK);
    REQUIRE(hr_event_seconds(marks[0], marks[3], &outer) == HR_OK);
    printf("inner %.0f\nouter %.0f\n", 1e9 * inner, 1e9 * outer);
    for (int i = 0; i < 20000; i++) {
        fill("small", 8);
        REQUIRE(i % 1000 || hr_stream_wait(stream) == HR_OK);
    }
    for (int i = 0; i < 4; i++)
        hr_event_destroy(marks[i]);
    close_stream();
}

/* The debug device does a copy only when it is waited for. */
static void never_waits(void) {
    char *seen = NULL;
    open_stream();
    REQUIRE(hr_alloc(device, HR_MEMORY_PINNED, 1, (void **)&seen) == HR_OK);
    *seen = 0;
    fill("fill", 8);
    REQUIRE(hr_copy(stream, seen, memory, 1) == HR_OK);
    for (int i = 0; i < 9999; i++)
        fill("fill", 8);
    REQUIRE(*seen == 0 && hr_stream_wait(stream) == HR_OK && *seen == 1);
    hr_free(device, seen);
    close_stream();
}

static void in_graph(void) {
    hr_graph *graph = NULL;
    open_stream();
    REQUIRE(hr_graph_begin(stream) == HR_OK);
    fill("recorded", 8);
    REQUIRE(hr_graph_end(stream, &graph) == HR_OK);
    hr_region_begin_on(stream, "launch");
    REQUIRE(hr_graph_launch(graph) == HR_OK);
    hr_region_end("launch");
    hr_graph_destroy(graph);
    close_stream();
}

/* The program captures one stream itself, in CUDA's strictest mode, while it uses another. */
static void in_own_capture(void) {
    int (*begin)(void *stream, int mode), (*end)(void *stream, void **graph);
    hr_stream *captured = NULL;
    void *graph = NULL;
    open_stream();
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    *(void **)&begin = dlsym(driver, "cuStreamBeginCapture_v2");
    *(void **)&end = dlsym(driver, "cuStreamEndCapture");
    REQUIRE(hr_stream_create(device, &captured) == HR_OK);
    fill("beside", FILL_BYTES);
    REQUIRE(begin(hr_stream_native(captured), 0) == 0);
    hr_region_begin_on(captured, "recorded");
    for (int i = 0; i < 99; i++)
        fill("beside", 8);
    hr_region_end("recorded");
    REQUIRE(end(hr_stream_native(captured), &graph) == 0);
    hr_stream_destroy(captured);
    close_stream();
}

static void forks_with_stream(void) {
    int status = 0;
    open_stream();
    fill("fill", 8);
    const pid_t child = fork();
    close_stream();
    REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

static void outlives_stream(void) {
    open_stream();
    hr_region_begin_on(stream, "late");
    close_stream();
    hr_region_end("late");
}

int main(int argc, char **argv) {
    static const scene scenes[] = {SCENE(nested),
                                   SCENE(names),
                                   SCENE(threads),
                                   SCENE(many_names),
                                   SCENE(full_room),
                                   SCENE(killed),
                                   SCENE(forks),
                                   SCENE(windows),
                                   SCENE(long_running),
                                   SCENE(stray_end),
                                   SCENE(wrong_name),
                                   SCENE(missing_end),
                                   SCENE(left_open),
                                   SCENE(left_open_by_thread),
                                   SCENE(too_deep),
                                   SCENE(bad_work),
                                   SCENE(on_stream),
                                   SCENE(never_waits),
                                   SCENE(in_graph),
                                   SCENE(in_own_capture),
                                   SCENE(outlives_stream),
                                   SCENE(forks_with_stream),
                                   SCENE(first_release),
                                   SCENE(missing_end_in_loop),
                                   {0}};
    device_name = argv[argc - 1];
    return play_scene(scenes, argv[1]);
}
