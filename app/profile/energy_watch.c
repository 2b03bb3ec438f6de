#include "profile/energy_watch.h"

#include "machine/meter.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_METERS = 1 + 2 * MAX_TRACED_DEVICES };

/* A whole number of NVML's steps, so that every interval holds as many. */
static const int64_t interval = 500000000;

typedef struct reading {
    int64_t time; /* 0 before the first */
    double joules;
} reading;

typedef struct rank_mark {
    int32_t rank;
    reading passed_on;
} rank_mark;

typedef struct watched_meter {
    char address[sizeof((trace_device){0}).pci_address]; /* "" for the CPUs */
    pthread_mutex_t in_use;                              /* held while `meter` is read */
    energy_meter *meter;
    bool tried;
    reading latest; /* under the watch's lock */
    LIST_OF(rank_mark) marks;
} watched_meter;

struct energy_watch {
    const observer *listener;
    pool memory;
    bool started, seen_ranks;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool stopping;
    size_t count;
    watched_meter items[MAX_METERS];
};

outcome energy_watch_create(const observer *listener, energy_watch **made) {
    energy_watch *meters = calloc(1, sizeof *meters);
    if (!meters)
        return OUT_OF_MEMORY();
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&meters->woken, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&meters->lock, NULL);
    meters->listener = listener;
    *made = meters;
    return OUTCOME_OK;
}

void energy_watch_destroy(energy_watch *meters) {
    if (!meters)
        return;
    pthread_mutex_lock(&meters->lock);
    meters->stopping = true;
    pthread_cond_signal(&meters->woken);
    pthread_mutex_unlock(&meters->lock);
    if (meters->started)
        pthread_join(meters->thread, NULL);
    for (size_t i = 0; i < meters->count; i++) {
        meter_close(meters->items[i].meter);
        pthread_mutex_destroy(&meters->items[i].in_use);
    }
    pthread_cond_destroy(&meters->woken);
    pthread_mutex_destroy(&meters->lock);
    pool_destroy(&meters->memory);
    free(meters);
}

static void take_reading(energy_watch *meters, watched_meter *item) {
    double joules = 0;
    pthread_mutex_lock(&item->in_use);
    if (item->meter && meter_read(item->meter, &joules) == OUTCOME_OK) {
        pthread_mutex_lock(&meters->lock);
        item->latest = (reading){trace_now(), joules};
        pthread_mutex_unlock(&meters->lock);
    }
    pthread_mutex_unlock(&item->in_use);
}

/* Starting NVML can take a second, so no lock is held meanwhile. */
static void open_meter(watched_meter *item) {
    energy_meter *opened = NULL;
    item->tried = true;
    if (item->address[0] ? meter_open_gpu(nvml_find(item->address), &opened)
                         : meter_open_cpus(&opened))
        return;
    pthread_mutex_lock(&item->in_use);
    item->meter = opened;
    pthread_mutex_unlock(&item->in_use);
}

/* Until `due`, or until there are more meters than `known`. Gives how many, or 0 to stop. */
static size_t rest(energy_watch *meters, int64_t due, size_t known) {
    const struct timespec until = {due / 1000000000, due % 1000000000};
    pthread_mutex_lock(&meters->lock);
    while (!meters->stopping && meters->count == known && trace_now() < due)
        pthread_cond_timedwait(&meters->woken, &meters->lock, &until);
    const size_t count = meters->stopping ? 0 : meters->count;
    pthread_mutex_unlock(&meters->lock);
    return count;
}

static void *keep_reading(void *state) {
    energy_watch *meters = state;
    int64_t due = trace_now() + interval;
    for (size_t count = rest(meters, due, 0); count > 0; count = rest(meters, due, count)) {
        const bool is_due = trace_now() >= due;
        for (watched_meter *item = meters->items; item < meters->items + count; item++) {
            const bool is_new = !item->tried;
            if (is_new)
                open_meter(item);
            if (is_new || is_due)
                take_reading(meters, item);
        }
        while (is_due && due <= trace_now())
            due += interval;
    }
    return NULL;
}

static void start_thread(energy_watch *meters) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    meters->started = pthread_create(&meters->thread, NULL, keep_reading, meters) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static watched_meter *find_or_add(energy_watch *meters, const char *address) {
    watched_meter *item = meters->items;
    for (; item < meters->items + meters->count; item++)
        if (strncmp(item->address, address, sizeof item->address - 1) == 0)
            return item;
    if (meters->count == MAX_METERS)
        return NULL;
    memcpy(item->address, address, strnlen(address, sizeof item->address - 1));
    pthread_mutex_init(&item->in_use, NULL);
    pthread_mutex_lock(&meters->lock);
    meters->count++;
    pthread_cond_signal(&meters->woken);
    pthread_mutex_unlock(&meters->lock);
    if (!meters->started)
        start_thread(meters);
    return item;
}

static reading *mark_of(energy_watch *meters, watched_meter *item, int32_t rank) {
    for (size_t i = 0; i < item->marks.count; i++)
        if (item->marks.items[i].rank == rank)
            return &item->marks.items[i].passed_on;
    LIST_ADD(&meters->memory, item->marks, (rank_mark){.rank = rank});
    return &item->marks.items[item->marks.count - 1].passed_on;
}

static void pass_on(energy_watch *meters, const watched_process *process, watched_meter *item,
                    uint8_t device) {
    reading *mark = mark_of(meters, item, process->rank);
    pthread_mutex_lock(&meters->lock);
    const reading latest = item->latest;
    pthread_mutex_unlock(&meters->lock);
    const trace_event used = {.kind = EVENT_ENERGY,
                              .device = device,
                              .start = mark->time,
                              .end = latest.time,
                              .amount = latest.joules - mark->joules};
    *mark = latest;
    if (used.start > 0 && used.end > used.start && used.amount >= 0)
        meters->listener->event(meters->listener->state, process, &used);
}

static void serve(energy_watch *meters, const watched_process *process, const char *address,
                  uint8_t device, bool afresh) {
    watched_meter *item = find_or_add(meters, address);
    if (item && afresh)
        take_reading(meters, item);
    if (item)
        pass_on(meters, process, item, device);
}

/* Once there are ranks, mpirun itself gets nothing. */
static void serve_process(energy_watch *meters, const watched_process *process, bool afresh) {
    meters->seen_ranks |= process->rank >= 0;
    if (meters->seen_ranks && process->rank < 0)
        return;
    serve(meters, process, "", ON_HOST, afresh);
    for (uint32_t i = 0; i < process->device_count; i++)
        if (process->devices[i].pci_address[0])
            serve(meters, process, process->devices[i].pci_address,
                  (uint8_t)process->devices[i].ordinal, afresh);
}

void energy_watch_poll(energy_watch *meters, const watched_process *process) {
    serve_process(meters, process, false);
}

void energy_watch_last(energy_watch *meters, const watched_process *process) {
    serve_process(meters, process, true);
}
