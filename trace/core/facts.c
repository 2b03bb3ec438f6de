/* What the profiler asks of the process, and what the process says of itself. */
#include "internal.h"

#include <errno.h>

bool hr_trace_recording(int64_t now) {
    const spool_file *file = atomic_load_explicit(&trace_file, memory_order_acquire);
    return file && now >= trace_session->from && now <= trace_session->until &&
           (!trace_session->range[0] ||
            atomic_load_explicit(&file->inside, memory_order_relaxed) > 0);
}

bool hr_trace_is_over(int64_t now) {
    return !hr_trace_active() || now > trace_session->until;
}

bool hr_trace_wants_counters(void) {
    return hr_trace_active() && trace_session->counters;
}

const char *trace_window_range(void) {
    return hr_trace_active() && trace_session->range[0] ? trace_session->range : NULL;
}

static void send_window(bool entered, int64_t now) {
    hr_trace_send(&(trace_event){.kind = EVENT_WINDOW,
                                 .type = entered,
                                 .device = ON_HOST,
                                 .lane = hr_trace_thread.id,
                                 .start = now,
                                 .end = now});
}

void trace_enter_window(int64_t now) {
    spool_file *file = atomic_load(&trace_file);
    if (file && atomic_fetch_add(&file->inside, 1) == 0)
        send_window(true, now);
}

void trace_leave_window(int64_t now) {
    spool_file *file = atomic_load(&trace_file);
    int32_t open = file ? atomic_load(&file->inside) : 0;
    while (open > 0 && !atomic_compare_exchange_weak(&file->inside, &open, open - 1))
        continue;
    if (open == 1)
        send_window(false, now);
}

void *trace_tally_room(size_t bytes) {
    spool_file *file = hr_trace_active() ? atomic_load(&trace_file) : NULL;
    if (!file || bytes > TALLY_ROOM_BYTES)
        return NULL;
    const int error = errno;
    uint32_t had = atomic_load(&file->tally_bytes);
    const bool ready =
        bytes <= had || file_extend(offsetof(spool_file, tallies) + had, bytes - had);
    while (ready && had < bytes &&
           !atomic_compare_exchange_weak(&file->tally_bytes, &had, (uint32_t)bytes))
        continue;
    errno = error;
    return ready ? file->tallies : NULL;
}

void hr_trace_describe_device(const trace_device *device) {
    if (hr_trace_active())
        trace_put(RECORD_DEVICE, device, sizeof *device, NULL, 0, true);
}

void hr_trace_set_rank(int rank, int ranks) {
    spool_file *file = hr_trace_active() ? atomic_load(&trace_file) : NULL;
    if (!file)
        return;
    file->rank = rank;
    file->ranks = ranks;
}
