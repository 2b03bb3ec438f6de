/* Tallies of MPI calls, apart by function and by size class. */
#include "mpi_calls.h"

#include "tally.h"

static tally *find(tally_thread *thread, const char *name, bool collective, mpi_volume volume) {
    const uint64_t size_class =
        volume.is_message ? 65 - (volume.bytes ? (uint64_t)__builtin_clzll(volume.bytes) : 64) : 0;
    tally_key key = {.name = {name, 0, stir(stir(0, (uintptr_t)name), size_class)},
                     .type = SPAN_MPI,
                     .flags = collective ? FLAG_COLLECTIVE : 0};
    tally *found = *tally_place(thread, tally_hash(&key));
    if (!RARELY(!found || tally_in_use(found)))
        return found;
    key.name.length = strlen(name);
    return tally_create(thread, key);
}

static void add_volume(tally_slot *slot, mpi_volume volume) {
    ADD_TO(slot->bytes, (double)volume.bytes);
    ADD_TO(slot->operations, volume.is_message);
}

bool hr_trace_mpi_begin(const char *name, bool collective, mpi_volume volume) {
    tally_thread *thread = tally_thread_here();
    tally *of = thread ? find(thread, name, collective, volume) : NULL;
    if (RARELY(!of))
        return false;
    thread->state_before_call = hr_trace_thread.state;
    hr_trace_thread.state = IN_MPI;
    interval_begin(&thread->call, of);
    thread->call.bytes = (double)volume.bytes;
    if (thread->call.counted)
        add_volume(of->slot, volume);
    return true;
}

void hr_trace_mpi_end(void) {
    tally_thread *thread = tally_thread_here();
    if (RARELY(!thread))
        return;
    interval_end(thread, &thread->call, read_ticks(tallying.by_counter));
    hr_trace_thread.state = thread->state_before_call;
}

void hr_trace_mpi_message(const char *name, uint64_t bytes) {
    tally_thread *thread = own_tallies;
    const mpi_volume volume = {bytes, true};
    tally *of = thread && thread->call.counted ? find(thread, name, false, volume) : NULL;
    if (!of)
        return;
    thread->call.bytes += (double)bytes;
    POKE(of->slot->lane, hr_trace_thread.id);
    add_volume(of->slot, volume);
    if (of->passing) {
        const int64_t now = trace_now();
        tally_pass_on(of, now, now, 0, ON_HOST);
    }
}
