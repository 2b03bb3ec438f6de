/* The records of the latest profile in some results, with those of its ranks merged. */
#ifndef APP_ANALYSIS_PROFILE_MERGED_H
#define APP_ANALYSIS_PROFILE_MERGED_H

#include "analysis/analysis.h"

/* The records of one name and parameters. A rank's value is the sum over its devices, and 0 if it
 * has no such record. */
typedef struct merged {
    figure_list figures;   /* by rank */
    const figure *largest; /* speaks for them all */
    double total, mean, least, most;
    size_t ranks; /* that have it */
} merged;

typedef LIST_OF(merged *) merged_list;

/* Adds the profile's runs to `frame`, by rank, and merges their records, but for those that were
 * skipped or failed. Gives how many runs of other profiles it passed over. */
size_t merge_profile(analysis *frame, figure_list *unmeasured);

/* Those of one name, largest first. */
merged_list merged_named(analysis *frame, const char *name);

/* The same, with the detail `key` in the place of the value. Those that have the same text for the
 * detail `fold` become one. */
merged_list merged_by_detail(analysis *frame, const char *name, const char *key, const char *fold);

/* The one of that name whose parameter `key` has `text`, or NULL. */
const merged *merged_find(analysis *frame, const char *name, const char *key, const char *text);

/* The one of that name with the same parameters as `other`, or NULL. */
const merged *merged_beside(analysis *frame, const merged *other, const char *name);

/* The record from the same rank and device as `other`, or NULL. `all` may be NULL. */
const figure *merged_of_rank(const merged *all, const figure *other);

/* Sums over all ranks. A detail that is left out is 0, and so is everything of NULL. */
double merged_detail(const merged *all, const char *key);
double merged_list_detail(merged_list list, const char *key);
double merged_list_total(merged_list list);

/* "" if it has none. */
const char *merged_param(const merged *all, const char *key);

/* 0 if it is left out. */
double detail_of(const figure *entry, const char *key);

/* Of a profile.counts. Shared memory is the same hardware as L1, and has the same roof. */
double l1_bytes_of(const figure *counts);

#endif
