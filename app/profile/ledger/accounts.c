#include "profile/ledger/accounts.h"

enum { PLACE_KINDS = AT_SITE | IN_RANGE };

account *account_of(accounts *all, row_key key) {
    account *found = table_row(&all->rows, key);
    if (found)
        return found;
    if (key.kind & PLACE_KINDS)
        return &all->spare;
    const bool is_named = key.kind != OF_COPY && (key.name || key.detail);
    all->unnamed += is_named;
    key.name = is_named ? 0 : key.name;
    key.detail = 0;
    found = table_row_anyway(&all->rows, key);
    return found ? found : &all->spare;
}

const account *account_find(const accounts *all, row_key key) {
    static const account none;
    const account *found = table_find(&all->rows, key);
    return found ? found : &none;
}

static void weigh(accounts *all, row_key key, account_kind which, uint32_t name, double weight) {
    key.kind |= (uint8_t)which;
    key.detail = name;
    account_of(all, key)->time += weight;
}

/* Few calls carry a site, and the first, slow ones always do. So sites go by their number. */
void account_place(accounts *all, row_key key, uint32_t site, uint32_t range, double weight) {
    if (site)
        weigh(all, key, AT_SITE, site, 1);
    if (range)
        weigh(all, key, IN_RANGE, range, weight);
}

void account_sum(account *into, const account *from) {
    into->count += from->count;
    into->marked += from->marked;
    into->part_count += from->part_count;
    into->time += from->time;
    into->part_time += from->part_time;
    into->saved += from->saved;
    into->bytes += from->bytes;
    into->operations += from->operations;
}

void account_add(accounts *all, row_key key, const account *from) {
    account_sum(account_of(all, key), from);
}

/* There are no more accounts afterwards than before, so the limits need not hold meanwhile. */
void accounts_refile(accounts *all, const uint8_t *new_piece) {
    table before = all->rows;
    all->rows = TABLE_OF(account, SIZE_MAX, NULL);
    EACH_ROW(const account, row, &before) {
        row_key key = row->key;
        key.piece = new_piece[key.piece];
        account_add(all, key, row);
    }
    table_succeed(&all->rows, &before);
}

void accounts_close(accounts *all) {
    table_sort(&all->rows);
    EACH_ROW(const account, row, &all->rows) {
        row_key key = row->key;
        key.kind &= (uint8_t)~PLACE_KINDS;
        key.detail = 0;
        account *owner = key.kind != row->key.kind ? table_find(&all->rows, key) : NULL;
        place *best = !owner ? NULL : row->key.kind & AT_SITE ? &owner->site : &owner->range;
        if (best && row->time > best->weight)
            *best = (place){(uint32_t)row->key.detail, row->time};
    }
}
