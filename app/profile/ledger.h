/* Sums a profile's events in bounded memory, and turns them into records, rank by rank. */
#ifndef APP_PROFILE_LEDGER_H
#define APP_PROFILE_LEDGER_H

#include "profile/limits.h"
#include "profile/watch.h"
#include "results/sink.h"

typedef struct ledger ledger;

/* The three arguments outlive it. Events outside the request's window are left out. */
outcome ledger_create(const watch_request *request, name_table *names, profile_limits *limits,
                      ledger **made);
void ledger_destroy(ledger *books);

/* These are an observer's calls, with the ledger as their state. */
void ledger_begin(void *state, int64_t start);
void ledger_event(void *state, const watched_process *process, const trace_event *event);
void ledger_process_ended(void *state, const watched_process *process);

/* For each rank: its context line, its records and its run.duration. No event may follow. */
outcome ledger_write(ledger *books, const watch_result *result, sink *lines);

/* The loss to imbalance, from the records of all ranks. A new reference, or NULL for no loss. */
json_t *ledger_imbalance(const results *merged);

#endif
