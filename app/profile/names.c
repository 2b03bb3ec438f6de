#include "profile/names.h"

#include <stdbool.h>
#include <string.h>

void names_destroy(name_table *names) {
    pool_destroy(&names->memory);
    *names = (name_table){0};
}

static const name_entry *entry_of(const name_table *names, uint32_t number) {
    return number > 0 && number <= names->entries.count ? names->entries.items[number - 1] : NULL;
}

/* 0 for a new text, unless it `may_add`. */
static uint32_t number_of(name_table *names, const char *text, uint32_t parent, bool may_add) {
    struct {
        uint32_t parent;
        char text[LONGEST_NAME + 1];
    } key;
    const size_t length = strnlen(text, LONGEST_NAME);
    key.parent = parent;
    memcpy(key.text, text, length);
    key.text[length] = '\0';
    const size_t bytes = sizeof key.parent + length + 1;
    if (!may_add && !pool_find(&names->memory, &key, bytes))
        return 0;
    const char *kept = pool_intern(&names->memory, &key, bytes);
    void **slot = POOL_SLOT(&names->memory, kept);
    if (!*slot) {
        name_entry *made = *slot = pool_alloc(&names->memory, sizeof *made);
        *made = (name_entry){kept + sizeof key.parent, parent, (uint32_t)names->entries.count + 1};
        LIST_ADD(&names->memory, names->entries, made);
    }
    return ((const name_entry *)*slot)->number;
}

uint32_t names_number(name_table *names, const char *text, uint32_t parent) {
    const uint32_t number = number_of(names, text, parent, names->entries.count < MAX_NAMES);
    names->refused += number == 0;
    return number ? number : number_of(names, "(others)", 0, true);
}

const char *names_text(const name_table *names, uint32_t number) {
    const name_entry *found = entry_of(names, number);
    return found ? found->text : NULL;
}

uint32_t names_parent(const name_table *names, uint32_t number) {
    const name_entry *found = entry_of(names, number);
    return found ? found->parent : 0;
}
