#include "nvtx_overlaps.h"

#include "ranges.h"

enum { MAX_OVERLAPS = 1 << 14 };

/* An id is a multiple of MAX_OVERLAPS, plus the index of its entry. */
typedef struct overlap {
    uint64_t id; /* 0 while the entry is free */
    struct overlap *next_free;
    interval time;
} overlap;

static overlap entries[MAX_OVERLAPS], *first_free;
static uint64_t ever_used, ever_started;

static overlap *take_entry(void) {
    tally_lock();
    overlap *entry = first_free;
    if (entry)
        first_free = entry->next_free;
    else if (ever_used < MAX_OVERLAPS)
        entry = &entries[ever_used++];
    if (entry)
        entry->id = ++ever_started * MAX_OVERLAPS + (uint64_t)(entry - entries);
    tally_unlock();
    return entry;
}

/* Frees the entry, and gives whether the id was that of an open range. */
static bool give_back(uint64_t id, interval *time) {
    overlap *entry = &entries[id % MAX_OVERLAPS];
    tally_lock();
    const bool open = entry->id == id;
    if (open) {
        *time = entry->time;
        *entry = (overlap){.next_free = first_free};
        first_free = entry;
    }
    tally_unlock();
    return open;
}

uint64_t overlap_start(const tally_key *key) {
    tally_thread *thread = tally_thread_here();
    overlap *entry = thread ? take_entry() : NULL;
    if (!entry) {
        hr_trace_notice(NOTICE_DROPPED, "NVTX ranges that started while too many were open", 1);
        return 0;
    }
    tally *of = tally_find(thread, key);
    if (of)
        interval_begin(&entry->time, of);
    else
        entry->time.inherited = true;
    return entry->id;
}

void overlap_end(uint64_t id) {
    tally_thread *thread = tally_thread_here();
    interval time;
    if (!thread || id == 0)
        return;
    const int64_t now = read_ticks(tallying.by_counter);
    if (give_back(id, &time))
        interval_end_fully(thread, &time, now);
    else
        range_complain(&default_domain, "An nvtxRangeEnd was ignored: its range had not started, "
                                        "or had ended already.");
}

void overlaps_forked(void) {
    for (uint64_t i = 0; i < ever_used; i++)
        entries[i].time.inherited = true;
}
