/* What survey, probe and workload have in common: from chosen entries to a printed table. */
#ifndef APP_CLI_MEASURING_H
#define APP_CLI_MEASURING_H

#include "measure/entry.h"
#include "measure/targets.h"

extern const option_spec measuring_options[];

typedef struct measuring {
    bool chosen[MAX_ENTRIES]; /* by index into `entries` */
    const options *given;
    const options *for_entries; /* what their `prepare` sees */
    default_targets fallback;
    const char *folder; /* a survey's, for results.jsonl and report.html; otherwise NULL */
} measuring;

outcome measure_and_report(const measuring *request);

/* Accepts the options of every entry of `kind` that the arguments name. */
void measuring_accept_named(options *given, int argc, char **argv, entry_kind kind);

/* The help of the entries that were named, or if none was, a list of them all. */
void measuring_print_help(const options *given, entry_kind kind, FILE *out);

#endif
