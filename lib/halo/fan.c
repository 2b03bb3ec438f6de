/* Turns the links round, so that a reverse sum gathers into each cell and needs no atomics. */
#include "halo/pattern.h"

#include <stdlib.h>

typedef struct entry {
    int32_t domain, cell; /* the domain is an index among this rank's */
    halo_term term;
} entry;

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static int32_t digit_of_cell(const void *record, const void *shift) {
    return ((const entry *)record)->cell >> *(const int *)shift & (DIGITS - 1);
}

static int32_t domain_of(const void *record, const void *context) {
    (void)context;
    return ((const entry *)record)->domain;
}

/* The sorts are stable, and one domain's links are already in the order of their askers. */
static hr_status list_entries(const hr_pattern *pattern, hr_records *list) {
    const hr_links *end = &pattern->ends[HR_SOURCES];
    entry *entries = list->items = hr_new_array(end->entries, sizeof *entries);
    if (!entries)
        return HR_OUT_OF_MEMORY();
    int32_t bits = 0;
    for (int32_t i = 0; i < end->count; i++) {
        const hr_link *link = &end->links[i];
        const int32_t domain = (int32_t)(hr_pattern_part(pattern, link->from) - pattern->parts);
        for (int32_t place = 0; place < link->count; place++) {
            const int32_t cell = end->cells[link->first + place];
            entries[list->count++] = (entry){domain, cell, {i, place}};
            bits |= cell;
        }
    }
    for (int shift = 0; shift < 31 && bits >> shift != 0; shift += DIGIT_BITS)
        HR_TRY(hr_records_sort(list, digit_of_cell, &shift, DIGITS, NULL));
    return hr_records_sort(list, domain_of, NULL, pattern->count, NULL);
}

static hr_status gather(const entry *entries, int32_t count, int32_t domains, hr_fan *fan) {
    HR_TRY(HR_NEW_ARRAY(fan->domain_starts, (int64_t)domains + 1));
    HR_TRY(HR_NEW_ARRAY(fan->cells, count));
    HR_TRY(HR_NEW_ARRAY(fan->starts, (int64_t)count + 1));
    HR_TRY(HR_NEW_ARRAY(fan->terms, count));
    for (int32_t i = 0; i < count; i++) {
        const entry *e = &entries[i];
        if (i == 0 || e->domain != e[-1].domain || e->cell != e[-1].cell) {
            fan->domain_starts[e->domain + 1]++;
            fan->cells[fan->count++] = e->cell;
        }
        fan->starts[fan->count] = i + 1;
        fan->terms[i] = e->term;
    }
    for (int32_t d = 0; d < domains; d++)
        fan->domain_starts[d + 1] += fan->domain_starts[d];
    return HR_OK;
}

hr_status hr_pattern_make_fan(hr_pattern *pattern) {
    hr_records list = {.bytes = sizeof(entry)};
    hr_status status = list_entries(pattern, &list);
    if (status == HR_OK)
        status = gather(list.items, (int32_t)list.count, pattern->count, &pattern->fan);
    free(list.items);
    return status;
}
