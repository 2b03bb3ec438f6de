/* The process's room for tallies, and the threads that share it out. */
#include "ranges.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROOM_STEP_BYTES = 16 << 10,
    LONG_NANOSECONDS = 100000,       /* an interval of this length always has a span */
    SPAN_NANOSECONDS = 200000,       /* a thread earns one span for a shorter one in this time */
    CALIBRATION_NANOSECONDS = 10000, /* enough for those two, which need not be exact */
};

tally_settings tallying;
_Thread_local tally_thread *own_tallies;

static _Thread_local tally_thread *before_fork __attribute__((tls_model("initial-exec")));
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tally_thread *idle;
static size_t room_bytes;
static bool prepared;

/* Holds the window where the file has no space, so that every tally is a passing one. */
static tally_room no_room;

void tally_lock(void) {
    pthread_mutex_lock(&lock);
}

void tally_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* Whether the counter ticks steadily and alike on all cores. AArch64 promises that. On x86-64 the
 * kernel checks it, and offers the counter as a clock only if it passes. */
static bool counter_is_sound(void) {
#if defined(__x86_64__)
    char clocks[256] = " ";
    const int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, clocks + 1, sizeof clocks - 2);
    close(file);
    return length > 0 && strstr(clocks, " tsc ");
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

/* Edges that are given in nanoseconds are kept by the clock that counts those. */
static tally_clock choose_clock(void) {
    const bool timed = trace_session->from > trace_now() || trace_session->until != INT64_MAX;
    const bool by_counter =
        !timed && counter_is_sound() && (uint64_t)read_ticks(true) < MOST_TICKS / 2;
    return (tally_clock){.by_counter = by_counter,
                         .by_range = trace_window_range() != NULL,
                         .from = timed ? trace_session->from : 0,
                         .until = trace_session->until,
                         .origin = read_instant(by_counter)};
}

static double measure_tick(const tally_clock *clock) {
    instant now;
    do
        now = read_instant(clock->by_counter);
    while (now.nanoseconds - clock->origin.nanoseconds < CALIBRATION_NANOSECONDS);
    return tick_length(clock->origin, now);
}

static void prepare(void) {
    tally_room *room = trace_tally_room(ROOM_STEP_BYTES);
    room_bytes = room ? ROOM_STEP_BYTES : 0;
    room = room ? room : &no_room;
    room->clock = choose_clock();
    atomic_store(&room->window, 0);
    atomic_store(&room->ready, true);
    const double tick = measure_tick(&room->clock);
    tallying = (tally_settings){.room = room,
                                .by_counter = room->clock.by_counter,
                                .windowed = room->clock.by_range || room->clock.from != 0,
                                .long_ticks = (int64_t)(LONG_NANOSECONDS / tick),
                                .span_ticks = (int64_t)(SPAN_NANOSECONDS / tick)};
    prepared = true;
}

static bool room_holds(size_t slots) {
    if (room_bytes == 0 || slots > MAX_TALLY_SLOTS)
        return false;
    if (sizeof(tally_room) + slots * sizeof(tally_slot) <= room_bytes)
        return true;
    const bool grown = trace_tally_room(room_bytes + ROOM_STEP_BYTES) != NULL;
    room_bytes = grown ? room_bytes + ROOM_STEP_BYTES : 0;
    return grown;
}

tally_slot *tally_slot_create(const tally_slot *model) {
    tally_room *room = tallying.room;
    tally_slot *slot = NULL;
    tally_lock();
    const uint32_t count = PEEK(room->slot_count);
    if (room_holds(count + 1)) {
        slot = memcpy(&room->slots[count], model, sizeof *model);
        atomic_store_explicit(&room->slot_count, count + 1, memory_order_release);
    }
    tally_unlock();
    return slot;
}

static void release_thread(void *unused) {
    (void)unused;
    tally_thread *thread = own_tallies;
    if (!thread)
        return;
    ranges_end_all(thread);
    own_tallies = NULL;
    tally_lock();
    thread->next_idle = idle;
    idle = thread;
    tally_unlock();
}

/* A key's destructor, unlike the hook for a thread's end, runs again if another destructor opens a
 * range after it. */
static void release_when_thread_ends(tally_thread *thread) {
    static pthread_key_t key;
    static bool has_key;
    has_key = has_key || pthread_key_create(&key, release_thread) == 0;
    if (has_key)
        pthread_setspecific(key, thread);
}

static tally_thread *take_thread(void) {
    tally_thread *thread = before_fork;
    before_fork = NULL;
    if (!thread && idle) {
        thread = idle;
        idle = thread->next_idle;
    } else if (!thread && (thread = calloc(1, sizeof *thread))) {
        thread->top = thread->frames;
    }
    return thread;
}

tally_thread *tally_thread_adopt(void) {
    if (!hr_trace_active())
        return NULL;
    const int kept_errno = errno;
    tally_lock();
    if (!prepared)
        prepare();
    own_tallies = take_thread();
    release_when_thread_ends(own_tallies);
    tally_unlock();
    errno = kept_errno;
    return own_tallies;
}

/* The parent's tallies are left where they lie: to free them would copy their pages. */
static void forget_parent(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    idle = NULL;
    prepared = false;
    tallying.room = &no_room;
    ranges_forked();
    tally_thread *thread = own_tallies;
    if (!thread)
        return;
    for (range_frame *frame = thread->top; frame > thread->frames; frame--)
        frame->time.inherited = true;
    thread->call.inherited = true;
    thread->tally_count = 0;
    thread->next_span = 0;
    memset(thread->table, 0, sizeof thread->table);
    before_fork = thread;
    own_tallies = NULL;
}

const trace_part tallies_part = {.forked = forget_parent};
