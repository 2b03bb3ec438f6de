/* Sums under keys. When their table is full, new names share an account with no name. */
#ifndef APP_PROFILE_LEDGER_ACCOUNTS_H
#define APP_PROFILE_LEDGER_ACCOUNTS_H

#include "profile/ledger/table.h"

/* Each comment gives the key's members, then what the sums other than `count`, `time` and `bytes`
 * stand for. */
typedef enum account_kind {
    /* Of the whole recording. */
    OF_KERNEL,   /* device, name. marked: in graphs; part_count, part_time: joined, and queued */
    OF_COPY,     /* type (a copy_type or FILL), device, name (1 if pageable). marked: in graphs */
    OF_PAGING,   /* type, device. operations: faults */
    OF_CALL,     /* type, name */
    OF_RANGE,    /* type, device, name. operations */
    OF_DECLARED, /* type (a count_kind), name. operations */
    OF_PASSES,   /* name (a region that declares work), detail (a thread) */
    OF_LAUNCHED, /* name (a range): the GPU's work */
    OF_REPLAYS,  /* name (a range): the time that its own thread spent reading counters */
    OF_MPI,      /* name. marked: collective */
    OF_MESSAGE,  /* type (0, or 1 + log2 of the size) */
    OF_FUNCTION, /* name. part_time: as the owner of a sample; marked: its module */
    OF_STATE,    /* type (a thread_state), name (a function) */
    OF_MEMORY,   /* type, device. bytes: in use; operations: the peak */
    OF_HOLDING,  /* type, device, detail (a process) */
    OF_QUICKEST, /* as OF_MEETING. time: of its shortest span */
    OF_NOTICE,   /* type, name. operations: the amount */

    /* Of a piece of the run. OF_KERNEL and OF_FUNCTION are kept by piece too. */
    OF_CLOCK,          /* type (a clock_type), device */
    OF_CRITICAL,       /* device, name (a kernel). time: on the critical path; part_time: claimed */
    OF_CRITICAL_RANGE, /* name. time: of its kernels; part_time: critical and not claimed */
    OF_LOSS,           /* type (a loss_cause), device, name (the subject). saved */
    OF_IDLE_SAMPLE,    /* type (a sample_source), name, detail (the thread, until the gap ends) */
    OF_MEETING,        /* name (a collective that waits for all), type (its size class) */
    OF_WALL_SAMPLE,    /* name: a function's share of the wall time */

    /* Added to a kind, for one site or range (the detail) of the account with that key. */
    AT_SITE = 0x40,
    IN_RANGE = 0x80
} account_kind;

typedef struct place {
    uint32_t name;
    double weight;
} place;

/* Times are nanoseconds. */
typedef struct account {
    row_key key;
    int64_t count, marked, part_count;
    double time, part_time, saved, bytes, operations;
    place site, range; /* the heaviest, once accounts_close has run */
} account;

typedef struct accounts {
    table rows;
    uint64_t unnamed; /* entries that went to an account with no name */
    account spare;    /* takes them if memory runs out */
} accounts;

/* The pointer holds until the next call that may add one. */
account *account_of(accounts *all, row_key key);

/* All zeros if there is none. */
const account *account_find(const accounts *all, row_key key);

/* Weighs a site and a range, either of which may be 0, for the account of `key`. */
void account_place(accounts *all, row_key key, uint32_t site, uint32_t range, double weight);

/* Each adds the sums of `from`. */
void account_sum(account *into, const account *from);
void account_add(accounts *all, row_key key, const account *from);

/* Moves each account to the piece that `new_piece` gives for its own. */
void accounts_refile(accounts *all, const uint8_t *new_piece);

/* Gives each account its site and range, and orders them by key. */
void accounts_close(accounts *all);

#define EACH_ACCOUNT(row, all, of_kind)                                                            \
    EACH_ROW(const account, row, &(all)->rows)                                                     \
        if ((row)->key.kind == (of_kind))

#endif
