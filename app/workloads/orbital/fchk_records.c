#include "workloads/orbital/fchk_records.h"

#include "workloads/orbital/angular.h"
#include "workloads/orbital/fchk.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PRIMITIVES ((int64_t)MAX_FUNCTIONS * MAX_CONTRACTION)
#define MAX_COEFFICIENTS ((int64_t)MAX_FUNCTIONS * MAX_FUNCTIONS)
#define ANY_REAL false, -MAX_FILE_NUMBER, MAX_FILE_NUMBER

static const struct {
    const char *name;
    int64_t longest;
    bool whole;
    double least, most;
} kinds[FCHK_KEYS] = {
    [FCHK_ALPHA_ELECTRONS] = {"Number of alpha electrons", 1, true, 0, MAX_FUNCTIONS},
    [FCHK_BETA_ELECTRONS] = {"Number of beta electrons", 1, true, 0, MAX_FUNCTIONS},
    [FCHK_FUNCTIONS] = {"Number of basis functions", 1, true, 1, MAX_FUNCTIONS},
    [FCHK_ELEMENTS] = {"Atomic numbers", MAX_ATOMS, true, 0, MAX_ATOMIC_NUMBER},
    [FCHK_CHARGES] = {"Nuclear charges", MAX_ATOMS, false, -MAX_ATOMIC_NUMBER, MAX_ATOMIC_NUMBER},
    [FCHK_COORDINATES] = {"Current cartesian coordinates", INT64_C(3) * MAX_ATOMS, false,
                          -MAX_COORDINATE, MAX_COORDINATE},
    [FCHK_SHELL_TYPES] = {"Shell types", MAX_FUNCTIONS, true, -MAX_L, MAX_L},
    [FCHK_SHELL_LENGTHS] = {"Number of primitives per shell", MAX_FUNCTIONS, true, 1,
                            MAX_CONTRACTION},
    [FCHK_SHELL_ATOMS] = {"Shell to atom map", MAX_FUNCTIONS, true, 1, MAX_ATOMS},
    [FCHK_EXPONENTS] = {"Primitive exponents", MAX_PRIMITIVES, false, MIN_GAUSSIAN_EXPONENT,
                        MAX_GAUSSIAN_EXPONENT},
    [FCHK_WEIGHTS] = {"Contraction coefficients", MAX_PRIMITIVES, ANY_REAL},
    [FCHK_SP_WEIGHTS] = {"P(S=P) Contraction coefficients", MAX_PRIMITIVES, ANY_REAL},
    [FCHK_ALPHA_ENERGIES] = {"Alpha Orbital Energies", MAX_FUNCTIONS, ANY_REAL},
    [FCHK_BETA_ENERGIES] = {"Beta Orbital Energies", MAX_FUNCTIONS, ANY_REAL},
    [FCHK_ALPHA_ORBITALS] = {"Alpha MO coefficients", MAX_COEFFICIENTS, ANY_REAL},
    [FCHK_BETA_ORBITALS] = {"Beta MO coefficients", MAX_COEFFICIENTS, ANY_REAL},
};

const char *fchk_record_name(fchk_key key) {
    return kinds[key].name;
}

/* "Name  T  value" or "Name  T  N= count". */
typedef struct record_header {
    size_t name_length;
    bool numeric, is_array;
    int64_t count;
} record_header;

/* Moves `*end` back over blanks and one word, and gives the word's length. */
static size_t word_before(const char *text, size_t *end) {
    while (*end > 0 && (isspace((unsigned char)text[*end - 1]) || text[*end - 1] == '='))
        --*end;
    const size_t last = *end;
    while (*end > 0 && !isspace((unsigned char)text[*end - 1]) && text[*end - 1] != '=')
        --*end;
    return last - *end;
}

/* From the right, since a name has blanks in it and editors move columns. */
static bool parse_header(const char *text, record_header *header) {
    if (!isalpha((unsigned char)text[0]))
        return false;
    size_t at = strlen(text);
    word_before(text, &at);
    const char *value = text + at;
    size_t length = word_before(text, &at);
    header->is_array = length == 1 && text[at] == 'n';
    if (header->is_array)
        length = word_before(text, &at);
    if (length != 1 || !strchr("irclh", text[at]))
        return false;
    header->numeric = text[at] == 'i' || text[at] == 'r';
    header->count = header->is_array ? strtoll(value, NULL, 10) : 1;
    length = word_before(text, &at);
    header->name_length = at + length;
    return length > 0;
}

/* Two lines of free text come first, and then a count. */
bool fchk_starts_here(const text_rows *rows) {
    record_header header;
    return rows->line > 2 && parse_header(rows->text, &header) && header.numeric &&
           isdigit((unsigned char)rows->text[strlen(rows->text) - 1]);
}

static outcome take_value(const text_rows *rows, size_t word, fchk_key key, fchk_record *record) {
    double value;
    if (!rows_real(rows, word, kinds[key].most, &value) || value < kinds[key].least ||
        (kinds[key].whole && value != floor(value)))
        return REFUSE_ROW(rows, "expected a %snumber from %g to %g as value %zu of '%s'%s",
                          kinds[key].whole ? "whole " : "", kinds[key].least, kinds[key].most,
                          record->value_count + 1, kinds[key].name,
                          key == FCHK_SHELL_TYPES ? ": shells beyond h are not read" : "");
    TRY(APPEND(record, value));
    record->values[record->value_count - 1] = value;
    return OUTCOME_OK;
}

static size_t length_from_point(const char *word) {
    const char *point = strchr(word, '.');
    return point ? strlen(point) : 0;
}

static outcome read_array(text_rows *rows, size_t count, fchk_key key, fchk_record *record) {
    size_t first_length = 0;
    while (record->value_count < count) {
        TRY(rows_next(rows));
        rows_split(rows);
        if (rows->word_count == 0)
            return REFUSE_ROW(rows, "'%s' ends after %zu of its %zu values" TRY_WHOLE_FILE,
                              kinds[key].name, record->value_count, count);
        if (record->value_count == 0) {
            record->per_line = rows->word_count;
            first_length = length_from_point(rows->words[0]);
        }
        if (record->value_count + rows->word_count > count)
            return REFUSE_ROW(rows, "'%s' has more than its %zu values", kinds[key].name, count);
        if (rows->unterminated &&
            length_from_point(rows->words[rows->word_count - 1]) < first_length)
            return REFUSE_ROW(rows, "the last number lacks digits" TRY_WHOLE_FILE);
        for (size_t i = 0; i < rows->word_count; i++)
            TRY(take_value(rows, i, key, record));
    }
    return OUTCOME_OK;
}

static outcome read_record(text_rows *rows, const record_header *header, fchk_key key,
                           fchk_record *record) {
    if (record->line)
        return REFUSE_ROW(rows, "a second '%s': give each calculation a file of its own",
                          kinds[key].name);
    if (header->count < 1 || header->count > kinds[key].longest)
        return REFUSE_ROW(rows, "'%s' claims %" PRId64 " values, and 1 to %" PRId64 " are read",
                          kinds[key].name, header->count, kinds[key].longest);
    record->line = rows->line;
    if (header->is_array)
        return read_array(rows, (size_t)header->count, key, record);
    rows_split(rows);
    return take_value(rows, rows->word_count - 1, key, record);
}

static fchk_key key_named(const char *name, size_t length) {
    fchk_key key = 0;
    while (key < FCHK_KEYS &&
           (strlen(kinds[key].name) != length || strncasecmp(kinds[key].name, name, length) != 0))
        key++;
    return key;
}

/* The values of other records are only counted, which finds a file that stops among them. */
outcome fchk_read_records(text_rows *rows, fchk_record records[FCHK_KEYS]) {
    int64_t still_due = 0;
    bool in_text = false;
    while (rows->text[0]) {
        record_header header;
        if (parse_header(rows->text, &header)) {
            const fchk_key key = key_named(rows->text, header.name_length);
            still_due = key == FCHK_KEYS && header.numeric && header.is_array ? header.count : 0;
            in_text = !header.numeric;
            if (key != FCHK_KEYS)
                TRY(read_record(rows, &header, key, &records[key]));
        } else if (still_due > 0) {
            rows_split(rows);
            still_due -= (int64_t)rows->word_count;
        } else if (rows->unterminated && !in_text) {
            return REFUSE_ROW(rows, "expected a record's name, type and size" TRY_WHOLE_FILE);
        }
        TRY(rows_next(rows));
    }
    if (still_due > 0)
        return REFUSE_ROW(rows, "the file ends within a record" TRY_WHOLE_FILE);
    return OUTCOME_OK;
}
