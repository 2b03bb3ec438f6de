/* --counters: chooses a few launches of each kernel, and reads the GPU's counters around them. */
#include "cuda/counters.h"
#include "cuda/layer.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>  //EXP
#include <stdlib.h> //EXP
#include <string.h>

enum {
    LAUNCHES_OF_SHAPE = 2, /* a shape is a kernel with one grid and block */
    LAUNCHES_OF_KERNEL = 12,
    TALLY_SLOTS = 1 << 14,
    MAX_FAILURES = 3
};

/* Every kernel launched during a reading would be counted in it. So a launch holds this for
 * reading, and one that is counted for writing. */
static pthread_rwlock_t launching = PTHREAD_RWLOCK_INITIALIZER;

static pthread_mutex_t choosing = PTHREAD_MUTEX_INITIALIZER;
static struct tally {
    uint64_t key;
    int counted;
} tallies[TALLY_SLOTS];
static size_t tally_count;

static struct reader {
    CUcontext context;
    counters *counters;
} readers[MAX_TRACED_DEVICES];
static _Atomic int failures; /* in a row */

static _Thread_local struct {
    struct reader *reader; /* NULL unless this launch is counted */
    uint32_t kernel;
} current;

/* NULL once the table is half full. */
static struct tally *tally_of(uint64_t key) {
    size_t at = key % TALLY_SLOTS;
    while (tallies[at].key != 0 && tallies[at].key != key)
        at = (at + 1) % TALLY_SLOTS;
    if (tallies[at].key == 0 && 2 * tally_count >= TALLY_SLOTS)
        return NULL;
    tally_count += tallies[at].key == 0;
    tallies[at].key = key;
    return &tallies[at];
}

static bool take_turn(uint32_t kernel, uint64_t shape) {
    pthread_mutex_lock(&choosing);
    struct tally *of_kernel = tally_of(layer_mix(1, kernel) | 1);
    const bool room = of_kernel && of_kernel->counted < LAUNCHES_OF_KERNEL;
    struct tally *of_shape = room ? tally_of(layer_mix(shape, kernel) | 1) : NULL;
    const bool chosen = of_shape && of_shape->counted < LAUNCHES_OF_SHAPE;
    if (chosen) {
        of_kernel->counted++;
        of_shape->counted++;
    }
    pthread_mutex_unlock(&choosing);
    return chosen;
}

/* A kernel that talks to another GPU would hang if it ran twice. */
static bool communicates(const char *symbol) {
    return strstr(symbol, "nccl") || strstr(symbol, "nvshmem");
}

static void give_up(int weight) {
    layer_report(NOTICE_NO_COUNTERS, "the GPU's counters could not be read");
    failures += weight;
}

static struct reader *reader_for(CUcontext context) {
    uint32_t device = 0;
    if (cupti.GetDeviceId(context, &device) != CUPTI_SUCCESS || device >= MAX_TRACED_DEVICES)
        return NULL;
    struct reader *found = &readers[device];
    if (found->context != context) {
        counters_close(found->counters);
        *found = (struct reader){context, counters_open()};
        if (!found->counters)
            give_up(MAX_FAILURES);
    }
    return found->counters ? found : NULL;
}

static bool begin_reading(CUcontext context) {
    int64_t t0 = trace_now(); // EXP
    current.reader = reader_for(context);
    if (getenv("EXP_OFF"))
        cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL); // EXP
    if (current.reader && !counters_begin(current.reader->counters)) {
        give_up(1);
        current.reader = NULL;
    }
    if (getenv("EXP_LOG"))
        fprintf(stderr, "begin %.1f ms at %.1f\n", 1e-6 * (double)(trace_now() - t0),
                1e-6 * (double)trace_now()); // EXP
    return current.reader != NULL;
}

void replay_before(const CUpti_CallbackData *call, uint64_t shape) {
    current.reader = NULL;
    const char *symbol = getenv("EXP_GRAPH") && shape == 1 ? "graph" : // EXP
                             shape && failures < MAX_FAILURES ? call->symbolName
                                                              : NULL;
    current.kernel = symbol && !communicates(symbol) ? hr_trace_name(symbol, 0) : 0;
    /* Earlier work may need another thread's launch to finish, so it is waited for unlocked. */
    if (current.kernel && take_turn(current.kernel, shape) &&
        driver.CtxSynchronize() == CUDA_SUCCESS) {
        pthread_rwlock_wrlock(&launching);
        begin_reading(call->context);
    } else {
        pthread_rwlock_rdlock(&launching);
    }
}

static void send_counts(const kernel_counts *counts, uint32_t correlation) {
    trace_event event = {.kind = EVENT_COUNT,
                         .device = (uint8_t)(current.reader - readers),
                         .name = current.kernel,
                         .correlation = correlation};
    event.start = event.end = trace_now();
    for (event.type = 0; event.type < COUNT_KINDS; event.type++) {
        event.amount = counts->of[event.type];
        if (isfinite(event.amount))
            hr_trace_send(&event);
    }
}

bool replay_after(const CUpti_CallbackData *call, bool launched) {
    kernel_counts counts;
    int64_t t0 = trace_now(); // EXP
    if (current.reader && counters_end(current.reader->counters, &counts)) {
        send_counts(&counts, call->correlationId);
        failures = 0;
    } else if (current.reader && launched) {
        give_up(1);
    }
    if (current.reader && getenv("EXP_OFF"))
        cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL); // EXP
    if (current.reader && getenv("EXP_LOG"))
        fprintf(stderr, "end %.1f ms at %.1f\n", 1e-6 * (double)(trace_now() - t0),
                1e-6 * (double)trace_now()); // EXP
    pthread_rwlock_unlock(&launching);
    return current.reader != NULL;
}

void replay_forget(CUcontext context) {
    for (struct reader *r = readers; r < readers + MAX_TRACED_DEVICES; r++) {
        if (r->context != context)
            continue;
        counters_close(r->counters);
        *r = (struct reader){0};
    }
}
