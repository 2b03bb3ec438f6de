/* A table of texts. Its first column names the rows. */
#ifndef APP_ANALYSIS_PROFILE_SHEET_H
#define APP_ANALYSIS_PROFILE_SHEET_H

#include "analysis/profile/merged.h"

enum { MOST_COLUMNS = 16 };

typedef enum column_flags {
    COLUMN_WORDS = 1, /* and not numbers */
    COLUMN_PAGE = 2,  /* the terminal has no room for it */
    COLUMN_SHARE = 4, /* gives the row's `share` */
    COLUMN_PLACE = 8  /* in the user's code; it is shown under the row's name */
} column_flags;

typedef struct sheet_column {
    const char *heading;
    unsigned flags;
} sheet_column;

typedef struct sheet_row {
    const char *cells[MOST_COLUMNS]; /* NULL is empty */
    size_t filled;
    double share;
    size_t depth; /* in a tree */
    bool brief;   /* the short report has it */
} sheet_row;

typedef struct sheet {
    pool *memory;
    const char *title, *legend;
    const sheet_column *columns; /* up to one without a heading */
    size_t brief_rows;           /* how many of the first rows are brief */
    LIST_OF(sheet_row *) rows;
    double least_seconds; /* a row that takes less is not brief */
} sheet;

/* Starts a row, whose cells the calls below then fill from left to right. */
void sheet_add_row(sheet *table, const char *name);
void sheet_text(sheet *table, const char *text);

/* Each leaves its cell empty unless the number is finite and above zero. */
void sheet_value(sheet *table, double value, const char *unit);
void sheet_count(sheet *table, double count);
void sheet_size(sheet *table, double bytes);
void sheet_percent(sheet *table, double fraction);

/* Three cells, under TIME_COLUMNS: the mean rank's seconds, their share of `whole`, and the range
 * over several ranks. */
void sheet_time(sheet *table, const merged *all, double whole);
#define TIME_COLUMNS(heading)                                                                      \
    {heading, 0}, {"Share", COLUMN_SHARE}, {                                                       \
        "Over ranks", 0                                                                            \
    }

/* Whether any row has something in that column. */
bool sheet_uses(const sheet *table, size_t index);

#endif
