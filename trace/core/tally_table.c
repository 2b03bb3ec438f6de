/* New tallies, and the work that is declared for them. */
#include "tally.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TWINS = 64 };

typedef struct passing_tally {
    tally head;
    double operations[ARITHMETICS];
    tally_slot slot;
} passing_tally;

static int shown_length(const label *name) {
    return name->length < LONGEST_TRACED_NAME ? (int)name->length : LONGEST_TRACED_NAME;
}

/* --range may name a range with its domain or without. */
static bool is_selected(const tally_key *key, const char *whole) {
    const char *wanted = trace_window_range();
    if (!wanted || key->type == SPAN_MPI)
        return false;
    return strcmp(wanted, whole) == 0 || label_of(wanted, strlen(wanted)).hash == key->name.hash;
}

/* Fills in all but the slot, and gives a model for that. */
static tally_slot name_tally(tally *made, const tally_key *key) {
    static const label unnamed = {.text = "(unnamed)", .length = sizeof "(unnamed)" - 1};
    const label *name = key->name.length ? &key->name : &unnamed, *domain = key->domain;
    char whole[LONGEST_TRACED_NAME + 1];
    snprintf(whole, sizeof whole, "%.*s%s%.*s", domain ? shown_length(domain) : 0,
             domain ? domain->text : "", domain ? ": " : "", shown_length(name), name->text);
    *made = (tally){.hash = tally_hash(key),
                    .name = hr_trace_name(whole, key->parent),
                    .selects = is_selected(key, whole)};
    memcpy(made->excerpt, whole, strnlen(whole, sizeof made->excerpt - 1));
    return (tally_slot){.lane = hr_trace_thread.id,
                        .name = made->name,
                        .range = key->parent,
                        .type = key->type,
                        .flags = key->flags};
}

tally *tally_create_passing(const tally_key *key) {
    passing_tally *made = aligned_alloc(_Alignof(passing_tally), sizeof *made);
    if (!made) {
        hr_trace_notice(NOTICE_DROPPED, "ranges and MPI calls, for want of memory", 1);
        return NULL;
    }
    const tally_slot model = name_tally(&made->head, key);
    memcpy(&made->slot, &model, sizeof model);
    memset(made->operations, 0, sizeof made->operations);
    made->head.slot = &made->slot;
    made->head.passing = true;
    return &made->head;
}

static tally *create_kept(tally_thread *thread, const tally_key *key) {
    tally *made = thread->tally_count < MAX_THREAD_TALLIES ? malloc(sizeof *made) : NULL;
    if (!made)
        return NULL;
    const tally_slot model = name_tally(made, key);
    made->slot = tally_slot_create(&model);
    thread->tally_count = made->slot ? thread->tally_count + 1 : MAX_THREAD_TALLIES;
    if (made->slot)
        return made;
    free(made);
    return NULL;
}

tally *tally_create(tally_thread *thread, tally_key key) {
    const int kept_errno = errno;
    tally **place = tally_place(thread, tally_hash(&key)), *found = NULL;
    for (int twins = 0; !found && twins < MAX_TWINS; twins++) {
        if (!*place && !(*place = create_kept(thread, &key)))
            break;
        found = tally_in_use(*place) ? NULL : *place;
        place = &(*place)->twin;
    }
    found = found ? found : tally_create_passing(&key);
    errno = kept_errno;
    return found;
}

static trace_event tally_event(const tally_slot *slot, int64_t start, int64_t end) {
    return (trace_event){.kind = EVENT_TALLY,
                         .type = slot->type,
                         .flags = slot->flags,
                         .device = ON_HOST,
                         .lane = PEEK(slot->lane),
                         .start = start,
                         .end = end,
                         .name = slot->name,
                         .range = slot->range};
}

static void send_operations(trace_event event, int index, double operations) {
    event.arithmetic = (uint32_t)(COUNT_FP64 + index);
    event.tally.operations = operations;
    hr_trace_send(&event);
}

void tally_pass_on(tally *passing, int64_t start, int64_t end, int64_t nanoseconds,
                   uint8_t device) {
    const passing_tally *whole = (const passing_tally *)passing;
    const tally_slot *slot = passing->slot;
    trace_event event = tally_event(slot, start, end);
    event.device = device;
    for (int i = 0; i < ARITHMETICS; i++)
        if (whole->operations[i] > 0)
            send_operations(event, i, whole->operations[i]);
    event.tally.count = PEEK(slot->count);
    event.tally.nanoseconds = nanoseconds;
    event.tally.bytes = PEEK(slot->bytes);
    event.tally.operations = PEEK(slot->operations);
    if (event.tally.count > 0 || nanoseconds > 0 || event.tally.operations > 0)
        hr_trace_send(&event);
    if (PEEK(slot->unspanned) > 0)
        atomic_fetch_add(&tallying.room->unspanned, 1);
    free(passing);
}

/* Each kind of arithmetic has a slot of its own, which holds nothing else. */
static __attribute__((noinline)) void add_first_operations(tally *of, int index,
                                                           double operations) {
    if (of->passing) {
        ((passing_tally *)of)->operations[index] += operations;
        return;
    }
    const int kept_errno = errno;
    of->operations[index] = tally_slot_create(&(tally_slot){
        .operations = operations,
        .lane = hr_trace_thread.id,
        .name = of->name,
        .range = of->slot->range,
        .type = of->slot->type,
        .arithmetic = (uint8_t)(COUNT_FP64 + index),
    });
    if (!of->operations[index]) {
        const int64_t now = trace_now();
        send_operations(tally_event(of->slot, now, now), index, operations);
    }
    errno = kept_errno;
}

void tally_add_work(const interval *ended, double share) {
    tally *of = ended->of;
    ADD_TO(of->slot->bytes, share * ended->bytes);
    for (unsigned left = ended->declared & (DECLARED_BYTES - 1); left; left &= left - 1) {
        const int index = __builtin_ctz(left);
        tally_slot *slot = of->operations[index];
        if (slot) {
            POKE(slot->lane, hr_trace_thread.id);
            ADD_TO(slot->operations, share * ended->operations[index]);
        } else {
            add_first_operations(of, index, share * ended->operations[index]);
        }
    }
}
