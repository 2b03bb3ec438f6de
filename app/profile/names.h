/* The texts of a profile, numbered alike for all its processes: kernels (demangled), functions,
 * call sites and ranges. 0 is no name. */
#ifndef APP_PROFILE_NAMES_H
#define APP_PROFILE_NAMES_H

#include "results/pool.h"

#include <stdint.h>

enum { MAX_NAMES = 1 << 16, LONGEST_NAME = 4096 };

typedef struct name_entry {
    const char *text;
    uint32_t parent, number;
} name_entry;

/* Zeroed, it is empty. */
typedef struct name_table {
    pool memory;
    LIST_OF(const name_entry *) entries;
    uint64_t refused; /* texts that came after MAX_NAMES, and share one number */
} name_table;

void names_destroy(name_table *names);

/* A longer text than LONGEST_NAME is cut. `parent` is 0 but for a range inside another. */
uint32_t names_number(name_table *names, const char *text, uint32_t parent);

/* NULL and 0 for 0, or for a number that was never given. */
const char *names_text(const name_table *names, uint32_t number);
uint32_t names_parent(const name_table *names, uint32_t number);

#endif
