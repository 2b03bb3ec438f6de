/* A hash table of fixed-size rows, each of which begins with its key, up to a set number. */
#ifndef APP_PROFILE_LEDGER_TABLE_H
#define APP_PROFILE_LEDGER_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct row_key {
    uint8_t kind, type, device, piece;
    uint32_t name;
    uint64_t detail;
} row_key;

typedef struct table {
    size_t row_bytes, most;
    size_t *room; /* if set, rows left to all the tables that share it */
    size_t count, capacity;
    char *rows;      /* in the order added; adding one moves them */
    uint32_t *slots; /* twice the capacity, each 0 or 1 + a row's index */
} table;

#define TABLE_OF(type, most_rows, shared_room)                                                     \
    ((table){.row_bytes = sizeof(type), .most = (most_rows), .room = (shared_room)})

#define EACH_ROW(type, row, rows_of)                                                               \
    for (type *row = (type *)(rows_of)->rows; /* NOLINT(bugprone-macro-parentheses): a type */     \
         (row) && (row) < (type *)(rows_of)->rows + (rows_of)->count; (row)++)

void table_destroy(table *rows);
void table_clear(table *rows);

/* Destroys `old`, and puts a table that had no limits and has no more rows under its limits. */
void table_succeed(table *rows, table *old);

void *table_find(const table *rows, row_key key);

/* The row, added as zeros if it is new. NULL if there is no room. */
void *table_row(table *rows, row_key key);

/* The same past the table's limits, for keys of which there are few. NULL if memory ran out. */
void *table_row_anyway(table *rows, row_key key);

/* Orders the rows by key. */
void table_sort(table *rows);

#endif
