#include "profile/ledger/table.h"

#include <stdlib.h>
#include <string.h>

/* Every table may have so many rows, whatever the others have taken. */
enum { FIRST_CAPACITY = 16, OWN_ROWS = 256 };

static void give_back_room(table *rows) {
    if (rows->room && rows->count > OWN_ROWS)
        *rows->room += rows->count - OWN_ROWS;
    rows->count = 0;
}

void table_destroy(table *rows) {
    give_back_room(rows);
    free(rows->rows);
    free(rows->slots);
    *rows = (table){.row_bytes = rows->row_bytes, .most = rows->most, .room = rows->room};
}

void table_succeed(table *rows, table *old) {
    rows->most = old->most;
    rows->room = old->room;
    table_destroy(old);
    const size_t shared = rows->count > OWN_ROWS ? rows->count - OWN_ROWS : 0;
    if (rows->room)
        *rows->room -= shared < *rows->room ? shared : *rows->room;
}

static row_key *key_at(const table *rows, size_t index) {
    return (row_key *)(rows->rows + index * rows->row_bytes);
}

static uint32_t *slot_of(const table *rows, const row_key *key) {
    uint64_t head;
    memcpy(&head, key, sizeof head);
    uint64_t hash = head * 0x9e3779b97f4a7c15U + key->detail;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9U;
    for (size_t at = hash >> 32;; at++) {
        uint32_t *slot = &rows->slots[at & (2 * rows->capacity - 1)];
        if (!*slot || memcmp(key_at(rows, *slot - 1), key, sizeof *key) == 0)
            return slot;
    }
}

/* In reverse order, so that no search meets a hole. */
void table_clear(table *rows) {
    if (rows->count > rows->capacity / 8)
        memset(rows->slots, 0, 2 * rows->capacity * sizeof *rows->slots);
    else
        for (size_t i = rows->count; i > 0; i--)
            *slot_of(rows, key_at(rows, i - 1)) = 0;
    give_back_room(rows);
}

static void index_rows(table *rows) {
    memset(rows->slots, 0, 2 * rows->capacity * sizeof *rows->slots);
    for (size_t i = 0; i < rows->count; i++)
        *slot_of(rows, key_at(rows, i)) = (uint32_t)i + 1;
}

static bool grow(table *rows) {
    const size_t capacity = rows->capacity ? 2 * rows->capacity : FIRST_CAPACITY;
    uint32_t *slots = malloc(2 * capacity * sizeof *slots);
    char *moved = slots ? realloc(rows->rows, capacity * rows->row_bytes) : NULL;
    if (!moved) {
        free(slots);
        return false;
    }
    free(rows->slots);
    rows->rows = moved;
    rows->slots = slots;
    rows->capacity = capacity;
    index_rows(rows);
    return true;
}

void *table_find(const table *rows, row_key key) {
    const uint32_t found = rows->count ? *slot_of(rows, &key) : 0;
    return found ? key_at(rows, found - 1) : NULL;
}

static void *add(table *rows, row_key key) {
    if (rows->count == rows->capacity && !grow(rows))
        return NULL;
    if (rows->room && *rows->room > 0 && rows->count >= OWN_ROWS)
        --*rows->room;
    row_key *row = memset(key_at(rows, rows->count), 0, rows->row_bytes);
    *row = key;
    *slot_of(rows, &key) = (uint32_t)++rows->count;
    return row;
}

void *table_row(table *rows, row_key key) {
    void *found = table_find(rows, key);
    const bool full =
        rows->count >= rows->most || (rows->room && *rows->room == 0 && rows->count >= OWN_ROWS);
    return found || full ? found : add(rows, key);
}

void *table_row_anyway(table *rows, row_key key) {
    void *found = table_find(rows, key);
    return found ? found : add(rows, key);
}

static int by_key(const void *left, const void *right) {
    const row_key *a = left, *b = right;
    const int head = memcmp(a, b, offsetof(row_key, name));
    if (head != 0)
        return head;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->detail > b->detail) - (a->detail < b->detail);
}

void table_sort(table *rows) {
    if (rows->count == 0)
        return;
    qsort(rows->rows, rows->count, rows->row_bytes, by_key);
    index_rows(rows);
}
