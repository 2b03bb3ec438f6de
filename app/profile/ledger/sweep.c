/* Moves along a rank's time axis. Each moment is shared out among the work that runs in it, so the
 * shares add up to the wall time, and work that hides behind other work gets none. */
#include "profile/ledger/book.h"

#include <math.h>

/* A gap cuts the run if it is this long, and so many times the longest since anything new. */
enum { SHORTEST_PAUSE = 10000000, PAUSE_RATIO = 4 };

/* The GPU's clock may be a little behind. Work is moved by doubling steps until its call is seen.
 */
enum { FIRST_RETRY_TIME = 1000, MAX_RETRIES = 9 };

/* Joining pieces moves every account. Past so many moves, each must be paid for by an event, and
 * a run of countless new kernels is cut more coarsely. */
enum { FREE_REFILES = 1 << 21 };

/* Below this fill, more blocks would surely help. */
static const double low_fill = 0.5;

typedef struct crowd {
    uint32_t kernels, communication, copies; /* each a bit for every GPU that has some */
    double fill[MAX_TRACED_DEVICES], all_fills, highest_fill;
    double copy_count, bulk_count;
    bool replayed;
    int64_t first_end;
} crowd;

static void join_crowd(crowd *all, const work *one) {
    const uint32_t gpu_bit = 1U << one->device;
    if (one->class == WORK_KERNEL) {
        all->fill[one->device] = (all->kernels & gpu_bit ? all->fill[one->device] : 0) + one->fill;
        all->highest_fill = fmax(all->highest_fill, all->fill[one->device]);
        all->all_fills += one->fill;
        all->kernels |= gpu_bit;
    } else if (one->class == WORK_COPY || one->class == WORK_READ_BACK) {
        all->copy_count++;
        all->bulk_count += one->bytes >= TINY_BYTES;
        all->copies |= gpu_bit;
    } else {
        all->communication |= one->class == WORK_COMMUNICATION ? gpu_bit : 0;
        all->replayed |= one->class == WORK_REPLAYED;
        all->bulk_count++;
    }
    all->first_end = one->end < all->first_end ? one->end : all->first_end;
}

static void count_crowd(const book *b, crowd *all) {
    all->kernels = all->communication = all->copies = 0;
    all->all_fills = all->highest_fill = all->copy_count = all->bulk_count = 0;
    all->replayed = false;
    all->first_end = INT64_MAX;
    for (size_t i = 0; i < b->running_count; i++)
        join_crowd(all, &b->running[i]);
}

static void clock_gpus(book *b, const crowd *all, double time) {
    const uint32_t busy = all->kernels | all->communication | all->copies;
    for (uint32_t left = busy; left; left &= left - 1) {
        const int device = __builtin_ctz(left);
        const clock_type type = all->kernels >> device & 1         ? CLOCK_KERNELS
                                : all->communication >> device & 1 ? CLOCK_COMMUNICATION
                                                                   : CLOCK_COPIES;
        book_clock(b, type, (uint8_t)device, time);
    }
    book_clock(b, CLOCK_ANY_GPU, 0, busy ? time : 0);
    if (!busy && !book_is_recording(b))
        return;
    pieces_add_time(&b->pieces, time);
    b->recorded_until = b->now + (int64_t)time;
}

/* A faster kernel would gain nothing while a copy or a message runs beside it. */
static void share_out(book *b, const crowd *all, double time) {
    const double stalled = fmin(fmax((double)(b->faults_until - b->now), 0), time);
    const bool has_room = all->highest_fill < low_fill && all->bulk_count == 0;
    for (work *one = b->running; one < b->running + b->running_count; one++) {
        if (one->class == WORK_KERNEL) {
            const double share = one->fill / all->all_fills;
            one->stalled += share * stalled;
            one->critical += share * (time - stalled);
            one->unfilled += has_room ? share * (time - stalled) * (1 - all->highest_fill) : 0;
        } else if (all->copy_count > 0 && !all->kernels && !all->communication) {
            one->critical += time / all->copy_count;
        }
    }
}

static void open_gap(book *b) {
    b->gap.number++;
    b->gap.start = b->now;
}

static void retire(book *b) {
    size_t kept = 0;
    for (size_t i = 0; i < b->running_count; i++) {
        if (b->running[i].end <= b->now)
            claim_work(b, &b->running[i]);
        else if (kept++ != i)
            b->running[kept - 1] = b->running[i];
    }
    b->running_count = kept;
    if (kept == 0)
        open_gap(b);
}

static void advance(book *b, int64_t time) {
    while (b->running_count > 0) {
        crowd all;
        count_crowd(b, &all);
        const int64_t until = all.first_end < time ? all.first_end : time;
        if (all.replayed) {
            book_clock(b, CLOCK_PROFILER, 0, (double)(until - b->now));
        } else if (until > b->now) {
            clock_gpus(b, &all, (double)(until - b->now));
            share_out(b, &all, (double)(until - b->now));
        }
        b->now = until;
        if (all.first_end > time)
            return;
        retire(b);
    }
    b->now = time;
}

static void cut(book *b, int64_t time, bool at_work) {
    uint8_t new_piece[MAX_PIECES];
    if (book_is_all_steady(b))
        return;
    claim_last_copy(b);
    claim_burst(b, true);
    if (b->pieces.last == MAX_PIECES - 1 && b->rows_refiled > FREE_REFILES + b->events_swept) {
        pieces_turn(&b->pieces, at_work);
        return;
    }
    if (!pieces_cut(&b->pieces, time, at_work, new_piece))
        return;
    b->rows_refiled += b->moments.rows.count;
    accounts_refile(&b->moments, new_piece);
    b->in_mpi = (piece_span){new_piece[b->in_mpi.first], new_piece[b->in_mpi.last]};
}

/* Ends the present gap at the present time, though no work follows. */
static void break_gap(book *b) {
    if (b->running_count > 0)
        return;
    gap_close(b, NULL, NULL);
    open_gap(b);
}

static bool is_new(book *b, const trace_event *event) {
    row_key key = {event->kind, event->type, event->device, .name = event->name};
    if (event->kind == EVENT_KERNEL)
        key.detail = (uint64_t)shape_of(event).threads << 32 | event->kernel.registers;
    else
        key.detail = (uint64_t)__builtin_clzll(event->memory.bytes | 1) << 8 |
                     (event->flags & FLAG_PAGEABLE);
    const size_t known = b->seen.count;
    table_row(&b->seen, key);
    return b->seen.count > known;
}

/* A gap before something new leads up to it, and so does a copy that is itself new. */
static void start_work(book *b, work *next, const submission *call, bool novel) {
    const bool idle = b->running_count == 0;
    const int64_t gap = idle ? b->now - b->gap.start : 0;
    const bool paused = gap > SHORTEST_PAUSE && gap > PAUSE_RATIO * b->gap.longest;
    const bool computes = next->class == WORK_KERNEL || next->class == WORK_COMMUNICATION;
    const bool at_work = !novel || computes;
    if ((novel || paused) && b->pieces.at_work && (idle || !at_work))
        cut(b, b->now - gap, false);
    if (idle)
        gap_close(b, next, call);
    if (at_work && (novel || !b->pieces.at_work))
        cut(b, b->now, true);
    b->gap.longest = novel ? 0 : gap > b->gap.longest ? gap : b->gap.longest;
    b->kernel_stream = next->class == WORK_KERNEL ? next->stream : b->kernel_stream;
    b->pieces.computes |= computes;
    b->worked |= next->class != WORK_FOREIGN;
    b->running[b->running_count++] = *next;
}

static work_class class_of(const book *b, const trace_event *event, const submission *call) {
    if (call && call->flags & FLAG_REPLAYED)
        return WORK_REPLAYED;
    if (event->kind == EVENT_KERNEL)
        return is_communication(b->all->names, event->name) ? WORK_COMMUNICATION : WORK_KERNEL;
    const bool reads_back = event->kind == EVENT_COPY && event->type == COPY_TO_HOST &&
                            event->memory.bytes < TINY_BYTES && b->after_kernel &&
                            !(event->flags & FLAG_IN_GRAPH);
    return reads_back ? WORK_READ_BACK : WORK_COPY;
}

static work work_of(book *b, const held_event *held, const submission *call) {
    const trace_event *event = &held->event;
    work made = {event->start,
                 event->end,
                 class_of(b, event, call),
                 .device = event->device,
                 .stream = event->lane,
                 .type = event->kind == EVENT_FILL ? FILL : event->type,
                 .flags = event->flags | (call ? call->flags : 0),
                 .from = call ? call->from : (origin){0}};
    b->after_kernel = event->kind == EVENT_KERNEL;
    if (event->kind == EVENT_KERNEL) {
        made.from.name = event->name;
        made.fill = shape_fill(shape_of(event), &b->gpus[event->device].facts);
        return made;
    }
    made.bytes = (double)event->memory.bytes;
    if (call && event->kind == EVENT_COPY)
        made.repeated = calls_repetition(b, held, call);
    return made;
}

static bool try_later(book *b, held_event held) {
    if (held.retries == MAX_RETRIES)
        return false;
    held.event.start += FIRST_RETRY_TIME << held.retries;
    held.event.end += FIRST_RETRY_TIME << held.retries++;
    return reorder_push(&b->queue, &held);
}

/* Without its call, work belongs to a window only if it came too late for that to be remembered. */
static bool belongs(const book *b, const trace_event *event, const submission *call) {
    const watch_request *asked = b->all->request;
    const double seconds = 1e-9 * (double)(event->start - b->all->start) - asked->delay;
    if (call || !book_has_window(b))
        return true;
    return event->start < b->now && !asked->range && seconds >= 0 &&
           (asked->duration == 0 || seconds < asked->duration);
}

static void on_work(book *b, const held_event *held, bool late) {
    const trace_event *event = &held->event;
    submission *call = calls_find(b, held->process, event->correlation);
    if (!call && !late && book_is_recording(b) && try_later(b, *held))
        return;
    const bool own = belongs(b, event, call);
    if (own)
        total_work(b, held, call);
    if (call && !call->answered)
        b->missing.graph_launches -= call->type == CALL_GRAPH_LAUNCH;
    if (call)
        call->answered = true;
    if (late || b->running_count == MAX_RUNNING) {
        b->missing.late_events += !late;
        b->missing.late_time += late ? (double)(event->end - event->start) : 0;
        return;
    }
    work next = work_of(b, held, call);
    next.class = own ? next.class : WORK_FOREIGN;
    start_work(b, &next, call, own && (is_new(b, event) || next.class == WORK_REPLAYED));
}

static void on_window(book *b, const trace_event *edge) {
    const bool before = book_is_recording(b), in_time = b->in_time;
    const int64_t depth = b->range_depth;
    if (before) {
        break_gap(b);
        b->recorded_until = b->now;
    }
    b->in_time = edge->kind == EVENT_CLOCK_WINDOW ? edge->type : in_time;
    if (edge->kind == EVENT_WINDOW)
        b->range_depth = edge->type ? depth + 1 : depth - (depth > 0);
    b->ever_in_range |= b->range_depth > 0;
    if (!before && b->running_count == 0)
        open_gap(b);
    if (!before && book_is_recording(b) && b->pieces.items[b->pieces.last].wall == 0)
        b->pieces.items[b->pieces.last].start = b->now;
}

/* With no GPU, the steady state is what lies between MPI_Init and MPI_Finalize. */
static void on_mpi_edge(book *b, const trace_event *edge) {
    if (b->worked || (edge->type == STARTUP) != (b->in_mpi.first == 0))
        return;
    break_gap(b);
    b->in_mpi.last = edge->type == FINISH ? b->pieces.last : 0;
    cut(b, b->now, false);
    b->in_mpi.first = edge->type == STARTUP ? b->pieces.last : b->in_mpi.first;
}

static void on_timely(book *b, const trace_event *event) {
    if (event->kind == EVENT_SPAN)
        calls_note_mpi(b, event);
    else if (event->kind == EVENT_SAMPLE)
        gap_note_sample(b, event);
    else if (event->kind == EVENT_PAGING)
        gap_note_paging(b, event);
    else if (event->kind == EVENT_MPI_EDGE)
        on_mpi_edge(b, event);
}

static bool needs_order(const trace_event *event) {
    return event->kind == EVENT_CALL || event->kind == EVENT_SAMPLE ||
           (event->kind >= EVENT_KERNEL && event->kind <= EVENT_PAGING);
}

static bool is_outside_window(const book *b, const trace_event *event) {
    return event->kind == EVENT_PAGING && !book_is_recording(b) &&
           (b->running_count == 0 || b->running[0].class == WORK_FOREIGN);
}

static void begin(book *b) {
    if (b->begun)
        return;
    b->begun = true;
    b->now = b->pieces.items[0].start = b->start;
    open_gap(b);
}

void sweep_event(book *b, const held_event *held) {
    const trace_event *event = &held->event;
    begin(b);
    b->events_swept++;
    /* A call is sent when it returns, and is of use as long as that is still to come. */
    const bool is_call = event->kind == EVENT_CALL || event->kind == EVENT_SPAN;
    const bool late = (is_call ? event->end : event->start) < b->now;
    b->missing.late_events += late && needs_order(event);
    if (event->start >= b->now)
        advance(b, event->start);
    if (event->kind >= EVENT_KERNEL && event->kind <= EVENT_FILL) {
        on_work(b, held, late);
        return;
    }
    if (is_outside_window(b, event))
        return;
    total_host_event(b, held);
    if (event->kind == EVENT_CALL)
        calls_note(b, held);
    else if (event->kind == EVENT_WINDOW || event->kind == EVENT_CLOCK_WINDOW)
        on_window(b, event);
    else if (!late)
        on_timely(b, event);
}

void sweep_finish(book *b) {
    begin(b);
    while (b->queue.count > 0) {
        const held_event held = reorder_pop(&b->queue);
        if (held.event.kind != EVENT_CLOCK_WINDOW || held.event.start < b->end)
            sweep_event(b, &held);
    }
    for (size_t i = 0; i < b->running_count; i++)
        b->end = b->running[i].end > b->end ? b->running[i].end : b->end;
    b->end = b->now > b->end ? b->now : b->end;
    advance(b, b->end);
    if (b->pieces.at_work)
        cut(b, b->gap.start, false);
    break_gap(b);
    claim_last_copy(b);
    claim_burst(b, true);
}
