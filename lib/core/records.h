/* Lists of plain records: sorting them in linear time, and sending each to a rank. */
#ifndef LIB_CORE_RECORDS_H
#define LIB_CORE_RECORDS_H

#include "core/comm.h"

/* The owner frees `items`, after a failure too. */
typedef struct hr_records {
    void *items;
    int64_t count;
    size_t bytes; /* of one */
} hr_records;

typedef int32_t hr_record_key(const void *record, const void *context);

/* Gives zeroed room for `count` things, never NULL but for lack of memory. */
void *hr_new_array(int64_t count, size_t bytes);

#define HR_NEW_ARRAY(pointer, count)                                                               \
    (((pointer) = hr_new_array(count, sizeof *(pointer))) ? HR_OK : HR_OUT_OF_MEMORY())

/* A stable sort by keys from 0 to `keys` - 1. `ends` may be NULL, or gets each key's end. */
hr_status hr_records_sort(hr_records *records, hr_record_key *key, const void *context,
                          int32_t keys, int64_t *ends);

/* Sends each record to the rank that `key` gives, and replaces the list with those that come, in
 * order of rank and then as they were. Collective, and fails on all ranks if `so_far` has on any.
 */
hr_status hr_records_trade(hr_comm *comm, hr_status so_far, hr_records *records, hr_record_key *key,
                           const void *context);

#endif
