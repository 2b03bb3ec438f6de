#include "profile/intake.h"

#include "peak.h"
#include "support/demangle.h"

#include <stdlib.h>

enum { LOOK_EVERY_NANOSECONDS = 100000000 };

static void tell(intake *in, const trace_event *event) {
    const observer *listener = in->tools->listener;
    listener->event(listener->state, &in->process, event);
}

/* False for a number that the process has not explained. */
static bool renumber(const intake *in, uint32_t *number) {
    if (*number == 0)
        return true;
    *number = *number < in->number_count ? in->numbers[*number] : 0;
    return *number != 0;
}

static bool make_room_for(intake *in, uint32_t number) {
    if (number < in->number_count)
        return true;
    const size_t count = 2 * (size_t)number;
    uint32_t *grown = realloc(in->numbers, count * sizeof *grown);
    if (!grown)
        return false;
    memset(grown + in->number_count, 0, (count - in->number_count) * sizeof *grown);
    in->numbers = grown;
    in->number_count = count;
    return true;
}

static bool take_name(intake *in, const void *body, size_t bytes) {
    name_record name;
    char text[LONGEST_TRACED_NAME + 1];
    if (bytes <= sizeof name || bytes > sizeof name + sizeof text)
        return false;
    memcpy(&name, body, sizeof name);
    memcpy(text, (const char *)body + sizeof name, bytes - sizeof name);
    text[bytes - sizeof name - 1] = '\0';
    if (name.number == 0 || name.number > MAX_TRACED_NAMES || !renumber(in, &name.parent) ||
        !make_room_for(in, name.number))
        return false;
    char *declared = demangle(text);
    in->numbers[name.number] =
        names_number(in->tools->listener->names, declared ? declared : text, name.parent);
    free(declared);
    return true;
}

static bool take_device(intake *in, const void *body, size_t bytes) {
    watched_process *process = &in->process;
    trace_device device;
    if (bytes != sizeof device)
        return false;
    memcpy(&device, body, sizeof device);
    device.model[sizeof device.model - 1] = device.pci_address[sizeof device.pci_address - 1] = 0;
    uint32_t i = 0;
    while (i < process->device_count && process->devices[i].ordinal != device.ordinal)
        i++;
    if (i == MAX_TRACED_DEVICES || device.ordinal < 0 || device.ordinal >= ON_HOST)
        return false;
    process->devices[i] = device;
    process->device_count += i == process->device_count;
    return true;
}

/* Takes an event in the process's own numbers. */
static bool deliver(intake *in, trace_event event, const void *stack, size_t stack_bytes) {
    if (event.kind >= EVENT_KIND_COUNT || !renumber(in, &event.name) ||
        !renumber(in, &event.range) || !renumber(in, &event.site))
        return false;
    if (stack_bytes && in->code)
        symbols_locate(in->code, &event, stack, stack_bytes);
    tell(in, &event);
    return true;
}

static bool take_event(intake *in, const void *body, size_t bytes) {
    const trace_event *event = body;
    return bytes >= sizeof *event && deliver(in, *event, event + 1, bytes - sizeof *event);
}

static void take_record(void *state, record_type type, const void *body, size_t bytes) {
    intake *in = state;
    in->damaged += !(type == RECORD_EVENT    ? take_event(in, body, bytes)
                     : type == RECORD_NAME   ? take_name(in, body, bytes)
                     : type == RECORD_DEVICE ? take_device(in, body, bytes)
                                             : false);
}

static bool take_tally(void *state, const trace_event *event) {
    return deliver(state, *event, NULL, 0);
}

static void finish_tallies(intake *in, int64_t end) {
    const tally_losses lost = tallies_finish(&in->tallies, end);
    in->damaged += lost.slots;
    if (lost.spans)
        intake_notice(in, NOTICE_DROPPED, "timeline spans of short ranges and MPI calls",
                      (double)lost.spans);
    if (lost.untimed)
        intake_notice(in, NOTICE_DROPPED, "times of regions on streams", (double)lost.untimed);
}

static void note_rank(intake *in) {
    const int32_t ranks = in->file->ranks, rank = in->file->rank;
    const bool placed = rank >= 0 && rank < ranks;
    in->process.rank = placed ? rank : -1;
    in->process.ranks = placed ? ranks : 0;
}

/* The ring is resident in the process, but is no part of what the program needs. */
static void note_peak(intake *in, uint64_t bytes) {
    const uint64_t written = in->reader.position, most = ring_bytes(&in->file->ring);
    const uint64_t ours = written < most ? written : most;
    if (bytes > ours + in->process.peak_host_bytes)
        in->process.peak_host_bytes = bytes - ours;
}

/* A process that is killed never says how much memory it had. */
static void look_at_memory(intake *in) {
    const uint64_t bytes = peak_host_bytes(text_format("/proc/%d/status", in->process.pid).text);
    if (in->file->fate == FATE_RUNNING)
        note_peak(in, bytes);
}

void intake_open(intake *in, const intake_tools *tools, spool_file *file, uint32_t number) {
    const phrase program = text_format("%.*s", (int)sizeof file->program - 1, file->program);
    *in = (intake){.tools = tools, .file = file, .last_look = file->start};
    in->code = symbols_open_process(tools->code, file->pid, &file->modules);
    in->tallies = (tally_reader){.file = file, .deliver = take_tally, .state = in};
    in->process =
        (watched_process){.number = number,
                          .pid = file->pid,
                          .parent_pid = file->parent_pid,
                          .program = names_number(tools->listener->names, program.text, 0),
                          .start = file->start};
    note_rank(in);
}

void intake_read(intake *in, int64_t now) {
    note_rank(in);
    ring_read(&in->reader, in->file, false, take_record, in);
    tallies_read(&in->tallies, now);
    if (now - in->last_look >= LOOK_EVERY_NANOSECONDS) {
        in->last_look = now;
        look_at_memory(in);
    }
}

void intake_finish(intake *in, int64_t end) {
    spool_file *file = in->file;
    note_rank(in);
    ring_read(&in->reader, file, true, take_record, in);
    end = file->end ? file->end : end;
    finish_tallies(in, end);
    note_peak(in, file->peak_host_bytes);
    if (file->unsent)
        intake_notice(in, NOTICE_DROPPED, "samples", (double)file->unsent);
    if (in->reader.passed_over + in->damaged)
        intake_notice(in, NOTICE_DROPPED, "unfinished or damaged events",
                      (double)(in->reader.passed_over + in->damaged));
    in->process.end = end > in->process.start ? end : in->process.start;
    in->process.ended_cleanly = file->fate != FATE_RUNNING;
}

void intake_notice(intake *in, notice_type type, const char *text, double amount) {
    const int64_t now = in->process.end ? in->process.end : trace_now();
    tell(in, &(trace_event){.kind = EVENT_NOTICE,
                            .type = (uint8_t)type,
                            .device = ON_HOST,
                            .start = now,
                            .end = now,
                            .name = names_number(in->tools->listener->names, text, 0),
                            .amount = amount});
}

void intake_close(intake *in) {
    const observer *listener = in->tools->listener;
    listener->process_ended(listener->state, &in->process);
    symbols_close_process(in->code);
    free(in->numbers);
}
