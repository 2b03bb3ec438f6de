/* Totals of ranges and MPI calls, in the part of a process's file that is set aside for them.
 *
 * A slot has one writer at a time, who uses plain loads and stores. Every member only grows and
 * means something by itself, so the profiler may read at any moment, and a kill tears nothing. */
#ifndef TRACE_TALLY_ROOM_H
#define TRACE_TALLY_ROOM_H

#include "spool.h"

#define PEEK(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define POKE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* ---- Ticks: of the CPU's counter, or else nanoseconds ---- */

/* Low enough that a stopwatch's sums cannot overflow. */
#define MOST_TICKS (INT64_C(1) << 60)

static inline int64_t read_ticks(bool by_counter) {
#if defined(__x86_64__)
    if (by_counter)
        return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (by_counter) {
        int64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#else
    (void)by_counter;
#endif
    return trace_now();
}

/* One instant by both clocks. */
typedef struct instant {
    int64_t ticks, nanoseconds;
} instant;

/* Tries again if the thread was interrupted between the two. */
static inline instant read_instant(bool by_counter) {
    for (int64_t patience = 1024;; patience *= 2) {
        const int64_t before = read_ticks(by_counter), now = trace_now();
        const int64_t gap = read_ticks(by_counter) - before;
        if (!by_counter || gap < patience)
            return (instant){by_counter ? before + gap / 2 : now, now};
    }
}

/* In nanoseconds. */
static inline double tick_length(instant first, instant last) {
    const int64_t ticks = last.ticks - first.ticks;
    return ticks > 0 ? (double)(last.nanoseconds - first.nanoseconds) / (double)ticks : 1;
}

/* ---- A stopwatch is one word: twice its total, or while it runs, 2 (total - start) + 1 ---- */

static inline bool stopwatch_runs(int64_t watch) {
    return watch & 1;
}

static inline int64_t stopwatch_started(int64_t watch, int64_t now) {
    return watch - 2 * now + 1;
}

static inline int64_t stopwatch_stopped(int64_t watch, int64_t now) {
    return watch + 2 * now - 1;
}

static inline int64_t stopwatch_reading(int64_t watch, int64_t now) {
    return (stopwatch_runs(watch) ? stopwatch_stopped(watch, now) : watch) / 2;
}

/* ---- The room ---- */

typedef struct tally_slot {
    _Alignas(64) _Atomic int64_t watch; /* in recorded ticks */
    _Atomic int64_t since;              /* the tick at which it was last started */
    _Atomic uint64_t count, unspanned;  /* those begun, and those that ended with no EVENT_SPAN */
    _Atomic double bytes, operations;
    _Atomic uint32_t lane;
    uint32_t name, range;
    uint8_t type, flags, arithmetic;
} tally_slot;

typedef struct tally_clock {
    bool by_counter;
    bool by_range;       /* with --range */
    int64_t from, until; /* the ticks that --delay and --duration leave */
    instant origin;
} tally_clock;

typedef struct tally_room {
    _Atomic bool ready; /* `clock` is set */
    tally_clock clock;
    _Atomic int64_t window; /* a stopwatch that runs inside the range that --range names */
    _Atomic uint32_t slot_count;
    _Atomic uint64_t unspanned; /* of those that have no slot */
    _Atomic int64_t untimed;    /* regions on streams that have begun, and have no time yet */
    tally_slot slots[];
} tally_room;

enum { MAX_TALLY_SLOTS = (TALLY_ROOM_BYTES - sizeof(tally_room)) / sizeof(tally_slot) };

static inline int64_t clamp_ticks(const tally_clock *clock, int64_t now) {
    return now < clock->from ? clock->from : now > clock->until ? clock->until : now;
}

/* A clock that stands still while nothing is recorded. Slots keep time by it, so a range that
 * crosses an edge of --delay, --duration or --range is cut there exactly. */
static inline int64_t windowed_ticks(const tally_clock *clock, int64_t window, int64_t now) {
    const int64_t within = clamp_ticks(clock, now);
    return clock->by_range ? stopwatch_reading(window, within) : within;
}

static inline int64_t recorded_ticks(const tally_room *room, int64_t now) {
    return windowed_ticks(&room->clock, PEEK(room->window), now);
}

#endif
