#include "analysis/profile/sheet.h"

#include "analysis/wording.h"

#include <math.h>
#include <string.h>

void sheet_add_row(sheet *table, const char *name) {
    sheet_row *added = pool_alloc(table->memory, sizeof *added);
    added->brief = table->rows.count < table->brief_rows;
    LIST_ADD(table->memory, table->rows, added);
    sheet_text(table, name);
}

void sheet_text(sheet *table, const char *text) {
    sheet_row *last = table->rows.items[table->rows.count - 1];
    last->cells[last->filled++] = text && *text ? pool_text(table->memory, text) : NULL;
}

static bool is_amount(double value) {
    return value > 0 && isfinite(value);
}

void sheet_value(sheet *table, double value, const char *unit) {
    sheet_text(table, is_amount(value) ? say_value(value, unit).text : NULL);
}

void sheet_count(sheet *table, double count) {
    sheet_text(table, is_amount(count) ? say_number(round(count)).text : NULL);
}

void sheet_size(sheet *table, double bytes) {
    sheet_text(table, is_amount(bytes) ? say_size(bytes).text : NULL);
}

void sheet_percent(sheet *table, double fraction) {
    sheet_row *last = table->rows.items[table->rows.count - 1];
    if (table->columns[last->filled].flags & COLUMN_SHARE)
        last->share = is_amount(fraction) ? fmin(fraction, 1) : 0;
    sheet_text(table, is_amount(fraction) ? say_percent(fraction).text : NULL);
}

/* With one unit where both ends have the same: "1.20-1.45 s". */
static phrase say_range(double least, double most) {
    phrase low = least > 0 ? say_value(least, "s") : (phrase){"0"};
    const phrase high = say_value(most, "s");
    char *unit = strchr(low.text, ' ');
    if (same_text(low.text, high.text))
        return high;
    if (same_text(unit, strchr(high.text, ' ')))
        *unit = '\0';
    return say_joined(low.text, "–", high.text);
}

void sheet_time(sheet *table, const merged *all, double whole) {
    const bool several = all->ranks > 1 || all->least < all->most;
    table->rows.items[table->rows.count - 1]->brief &= all->mean >= table->least_seconds;
    sheet_value(table, all->mean, "s");
    sheet_percent(table, all->mean / whole);
    sheet_text(table, several ? say_range(all->least, all->most).text : NULL);
}

bool sheet_uses(const sheet *table, size_t index) {
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i]->cells[index])
            return true;
    return false;
}
