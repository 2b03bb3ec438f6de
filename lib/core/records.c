#include "core/records.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

void *hr_new_array(int64_t count, size_t bytes) {
    return calloc(count > 0 ? (size_t)count : 1, bytes);
}

static void replace_items(hr_records *records, void *items, int64_t count) {
    free(records->items);
    records->items = items;
    records->count = count;
}

hr_status hr_records_sort(hr_records *records, hr_record_key *key, const void *context,
                          int32_t keys, int64_t *ends) {
    const size_t bytes = records->bytes;
    const char *from = records->items;
    int64_t *next = hr_new_array((int64_t)keys + 1, sizeof *next);
    char *to = hr_new_array(records->count, bytes);
    if (!next || !to) {
        free(next), free(to);
        return HR_OUT_OF_MEMORY();
    }
    for (size_t i = 0; i < (size_t)records->count; i++)
        next[key(from + i * bytes, context) + 1]++;
    for (int32_t k = 0; k < keys; k++)
        next[k + 1] += next[k];
    for (size_t i = 0; i < (size_t)records->count; i++)
        memcpy(to + (size_t)next[key(from + i * bytes, context)]++ * bytes, from + i * bytes,
               bytes);
    if (ends)
        memcpy(ends, next, (size_t)keys * sizeof *ends);
    free(next);
    replace_items(records, to, records->count);
    return HR_OK;
}

/* Fills in a list's starts from its counts. */
static hr_status add_starts(int32_t *list, int32_t ranks, int64_t *total) {
    *total = 0;
    for (int32_t r = 0; r < ranks; r++) {
        list[ranks + r] = (int32_t)*total;
        *total += list[r];
        if (*total > INT32_MAX)
            return HR_FAIL(HR_ERROR_ARGUMENT, "a rank would handle over %d cells", INT32_MAX);
    }
    return HR_OK;
}

static hr_status sort_by_rank(hr_records *records, hr_record_key *key, const void *context,
                              int32_t ranks, int32_t *list) {
    if (records->count > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "a rank would handle over %d cells", INT32_MAX);
    int64_t *ends = NULL, total = 0;
    HR_TRY(HR_NEW_ARRAY(ends, ranks));
    const hr_status status = hr_records_sort(records, key, context, ranks, ends);
    for (int32_t r = 0; r < ranks; r++)
        list[r] = (int32_t)(ends[r] - (r > 0 ? ends[r - 1] : 0));
    free(ends);
    return status == HR_OK ? add_starts(list, ranks, &total) : status;
}

static hr_status trade_sorted(hr_comm *comm, hr_records *records, const int32_t *sent,
                              int32_t *received) {
    HR_TRY(comm->call->trade_counts(comm, sent, received));
    int64_t count = 0;
    hr_status status = add_starts(received, comm->ranks, &count);
    void *items = status == HR_OK ? hr_new_array(count, records->bytes) : NULL;
    status = hr_comm_agree(comm, status == HR_OK && !items ? HR_OUT_OF_MEMORY() : status);
    if (status == HR_OK)
        status = comm->call->trade(comm, records->bytes, records->items, sent, items, received);
    replace_items(records, items, status == HR_OK ? count : 0);
    return status;
}

hr_status hr_records_trade(hr_comm *comm, hr_status so_far, hr_records *records, hr_record_key *key,
                           const void *context) {
    if (comm->ranks == 1)
        return so_far;
    int32_t *lists = NULL;
    hr_status status = so_far == HR_OK ? HR_NEW_ARRAY(lists, 4 * (int64_t)comm->ranks) : so_far;
    if (status == HR_OK)
        status = sort_by_rank(records, key, context, comm->ranks, lists);
    status = hr_comm_agree(comm, status);
    if (status == HR_OK)
        status = trade_sorted(comm, records, lists, lists + 2 * (int64_t)comm->ranks);
    free(lists);
    return status;
}
