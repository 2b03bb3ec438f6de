/* The recorder's loop: meets each process, reads it until it has gone, and says what was missed. */
#include "profile/watch.h"

#include "measure/job.h"
#include "profile/energy_watch.h"
#include "profile/inheritance.h"
#include "profile/intake.h"
#include "profile/supervisor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    TICK_NANOSECONDS = 20000000,
    GRACE_NANOSECONDS = 500000000, /* for helpers that end when they see their parent gone */
    PID_LIMIT = 1 << 22,
    RANK_LIMIT = 1 << 20
};

typedef struct member {
    intake in;
    uint32_t ticket;
    struct member *next;
} member;

typedef struct watch {
    const watch_request *request;
    watch_result *result;
    spool_folder spool;
    environment plan;
    supervisor_link link;
    intake_tools tools;
    energy_watch *meters;
    member *members, **last;
    member *leader; /* the command's last image once it has ended; it carries our own notices */
    uint32_t met, unread, untraced, outliving;
    int64_t last_roll_call;
    int32_t ranks, ranks_met;
    uint8_t is_rank_met[RANK_LIMIT / 8];
    uint8_t awaited[PID_LIMIT / 8]; /* those that called exec, and have not been heard of since */
} watch;

/* Whether it had the other value. */
static bool change_bit(uint8_t *bits, uint32_t index, bool value) {
    const bool changes = (bits[index / 8] >> index % 8 & 1) != value;
    bits[index / 8] ^= (uint8_t)((unsigned)changes << index % 8);
    return changes;
}

static void await_successor(watch *w, int32_t pid, bool awaited) {
    if (change_bit(w->awaited, (uint32_t)pid % PID_LIMIT, awaited))
        awaited ? w->untraced++ : w->untraced--;
}

static void meet(watch *w, uint32_t ticket) {
    spool_file *file = spool_map(&w->spool, ticket);
    member *m = file ? calloc(1, sizeof *m) : NULL;
    if (!m) {
        spool_release(&w->spool, ticket, file);
        w->unread++;
        return;
    }
    m->ticket = ticket;
    intake_open(&m->in, &w->tools, file, w->met++);
    if (!file->forked_from)
        await_successor(w, file->pid, false);
    *w->last = m;
    w->last = &m->next;
}

static void count_rank(watch *w, const watched_process *process) {
    if (process->rank >= 0 &&
        change_bit(w->is_rank_met, (uint32_t)process->rank % RANK_LIMIT, true))
        w->ranks_met++;
    w->ranks = process->ranks > w->ranks ? process->ranks : w->ranks;
}

static void dismiss(watch *w, member *m) {
    energy_watch_last(w->meters, &m->in.process);
    intake_close(&m->in);
    if (m->in.file)
        spool_release(&w->spool, m->ticket, m->in.file);
    free(m);
}

static bool has_successor(const member *m) {
    const member *later = m->next;
    while (later && later->in.process.pid != m->in.process.pid)
        later = later->next;
    return later != NULL;
}

static bool has_loaded_driver(const spool_file *file) {
    static const char driver[] = "/libcuda.so";
    return memmem(file->modules.paths, sizeof file->modules.paths, driver, strlen(driver)) != NULL;
}

/* Takes the member at `place` off the list. */
static void retire(watch *w, member **place, int64_t now, bool still_runs) {
    member *m = *place;
    const bool replaced = m->in.file->fate == FATE_REPLACED || has_successor(m);
    const bool leads = m->in.process.pid == w->link.command_pid && !replaced && !w->leader;
    intake_finish(&m->in, w->result->end && (leads || still_runs) ? w->result->end : now);
    m->in.process.ended_cleanly |= replaced || still_runs;
    count_rank(w, &m->in.process);
    if (w->plan.blind_to_gpus && has_loaded_driver(m->in.file))
        intake_notice(&m->in, NOTICE_NO_GPU_TRACE, w->plan.blind_to_gpus, 0);
    if (replaced && !has_successor(m))
        await_successor(w, m->in.process.pid, true);
    *place = m->next;
    w->last = m->next ? w->last : place;
    if (leads)
        w->leader = m;
    else
        dismiss(w, m);
}

static void attend(watch *w) {
    uint32_t tickets[MAX_ARRIVALS];
    const size_t arrivals = spool_take_arrivals(&w->spool, tickets);
    for (size_t i = 0; i < arrivals; i++)
        meet(w, tickets[i]);
    const int64_t now = trace_now();
    const bool roll_call =
        arrivals > 0 || w->result->end || now - w->last_roll_call >= TICK_NANOSECONDS;
    w->last_roll_call = roll_call ? now : w->last_roll_call;
    for (member **place = &w->members; *place;) {
        member *m = *place;
        if (roll_call && spool_abandoned(&w->spool, m->ticket, m->in.file)) {
            retire(w, place, trace_now(), false);
        } else {
            intake_read(&m->in, trace_now());
            energy_watch_poll(w->meters, &m->in.process);
            place = &m->next;
        }
    }
}

static void follow(watch *w) {
    while (!supervisor_has_ended(&w->link, w->result)) {
        attend(w);
        spool_sleep(&w->spool, TICK_NANOSECONDS);
    }
    const int64_t deadline = trace_now() + GRACE_NANOSECONDS;
    for (attend(w); w->members && trace_now() < deadline; attend(w))
        spool_sleep(&w->spool, TICK_NANOSECONDS / 4);
    for (; w->members; w->outliving++)
        retire(w, &w->members, trace_now(), true);
}

/* For a command whose last image we never met: all that is known of it is its time. */
static member *stand_in(watch *w) {
    const job *me = job_get();
    member *m = calloc(1, sizeof *m);
    if (!m)
        return NULL;
    m->in.tools = &w->tools;
    m->in.process = (watched_process){
        .number = w->met,
        .pid = w->link.command_pid,
        .rank = me->ranks > 1 ? me->rank : -1,
        .ranks = me->ranks > 1 ? me->ranks : 0,
        .program = names_number(w->tools.listener->names, basename(w->request->command[0]), 0),
        .start = w->result->start,
        .end = w->result->end,
        .ended_cleanly = WIFEXITED(w->result->wait_status)};
    return m;
}

static void warn_of(intake *in, uint32_t count, const char *noun, const char *rest) {
    if (count)
        intake_notice(in, NOTICE_WARNING,
                      text_format("%s %s", text_count(count, noun).text, rest).text, 0);
}

static void give_notices(watch *w, intake *in) {
    const uint32_t refused = w->spool.session->refused + w->unread;
    const uint32_t untraced = w->untraced + (w->met == 0);
    for (size_t i = 0; i < w->plan.notices.count; i++)
        intake_notice(in, NOTICE_WARNING, w->plan.notices.items[i], 0);
    warn_of(in, refused, "program",
            "went unrecorded, for want of a file for events; HEADROOM_TMPDIR names the folder for "
            "those.");
    warn_of(in, untraced > refused ? untraced - refused : 0, "program",
            "could not be traced. Nothing can be loaded into one that is linked statically, is "
            "setuid, or is started with its environment cleared.");
    warn_of(in, w->outliving, "program", "outlived the command, and went on unrecorded.");
    if (job_get()->ranks == 1 && w->ranks_met < w->ranks)
        intake_notice(
            in, NOTICE_WARNING,
            text_format("Only %d of %d ranks ran on this node and were recorded. For all of them, "
                        "put the launcher first: mpirun ... headroom profile -- PROGRAM.",
                        w->ranks_met, w->ranks)
                .text,
            0);
}

static outcome watch_run(watch *w) {
    const observer *listener = w->tools.listener;
    TRY(spool_create(w->request, &w->spool));
    TRY(environment_plan(w->spool.path, &w->plan));
    TRY(energy_watch_create(listener, &w->meters));
    TRY(symbols_create(listener->names, &w->tools.code));
    TRY(supervisor_start(w->request, &w->plan, &w->spool, &w->link, w->result));
    w->tools.session = w->spool.session;
    listener->begin(listener->state, w->result->start);
    /* A rank that is bound to one core should not have to share it with us. */
    inheritance_leave_cpus();
    follow(w);
    inheritance_restore_cpus();
    member *leader = w->leader ? w->leader : stand_in(w);
    if (leader) {
        give_notices(w, &leader->in);
        dismiss(w, leader);
    }
    return OUTCOME_OK;
}

outcome watch_command(const watch_request *request, const observer *listener,
                      watch_result *result) {
    watch *w = calloc(1, sizeof *w);
    if (!w)
        return OUT_OF_MEMORY();
    w->request = request;
    w->result = result;
    w->tools.listener = listener;
    w->last = &w->members;
    const outcome watched = watch_run(w);
    energy_watch_destroy(w->meters);
    symbols_destroy(w->tools.code);
    spool_destroy(&w->spool, w->outliving > 0);
    pool_destroy(&w->plan.memory);
    free(w);
    return watched;
}
