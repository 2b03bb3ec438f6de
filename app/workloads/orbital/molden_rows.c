#include "workloads/orbital/molden_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static outcome add_shell(molden_reader *reader, int32_t l, size_t primitives) {
    wavefunction *wave = reader->molecule;
    if (wave->shell_count == MAX_FUNCTIONS)
        return REFUSE_ROW(reader->rows, "more than %d basis functions", MAX_FUNCTIONS);
    TRY(APPEND(wave, shell));
    wave->shells[wave->shell_count - 1] = (shell){.atom = (size_t)reader->atom - 1,
                                                  .l = l,
                                                  .first_primitive = wave->primitive_count,
                                                  .primitive_count = primitives,
                                                  .line = reader->rows->line};
    for (size_t i = 0; i < primitives; i++)
        TRY(APPEND(wave, primitive));
    return OUTCOME_OK;
}

static outcome shell_row(molden_reader *reader) {
    static const char letters[] = "spdfgh";
    const text_rows *rows = reader->rows;
    const char *label = rows->words[0], *letter = strchr(letters, label[0]);
    const bool sp = strcmp(label, "sp") == 0;
    int64_t count;
    double scale = 1;
    if (!letter || (label[1] && !sp))
        return REFUSE_ROW(rows, "expected a shell (s, p, sp, d, f, g or h) or an atom's index");
    if (!rows_integer(rows, 1, 1, MAX_CONTRACTION, &count))
        return REFUSE_ROW(rows, "expected a shell's count of primitives, 1 to %d", MAX_CONTRACTION);
    if (rows->word_count > 2 && (!rows_real(rows, 2, 1, &scale) || (scale != 0 && scale != 1)))
        return REFUSE_ROW(rows, "a shell's scale factor must be 1.00");
    if (reader->atom == 0)
        return REFUSE_ROW(rows, "a shell comes before any atom's index");
    reader->rows_wanted = (size_t)count;
    reader->open_shells = sp ? 2 : 1;
    TRY(add_shell(reader, (int32_t)(letter - letters), (size_t)count));
    return sp ? add_shell(reader, 1, (size_t)count) : OUTCOME_OK;
}

static outcome primitive_row(molden_reader *reader) {
    const text_rows *rows = reader->rows;
    wavefunction *wave = reader->molecule;
    for (size_t i = 0; i < reader->open_shells; i++) {
        const shell *open = &wave->shells[wave->shell_count - reader->open_shells + i];
        primitive *one =
            &wave->primitives[open->first_primitive + open->primitive_count - reader->rows_wanted];
        if (rows->word_count != 1 + reader->open_shells ||
            !rows_real(rows, 0, MAX_GAUSSIAN_EXPONENT, &one->exponent) ||
            one->exponent < MIN_GAUSSIAN_EXPONENT ||
            !rows_real(rows, 1 + i, MAX_FILE_NUMBER, &one->weight))
            return REFUSE_ROW(rows, "expected a primitive: an exponent from %g to %g, and %s",
                              MIN_GAUSSIAN_EXPONENT, MAX_GAUSSIAN_EXPONENT,
                              reader->open_shells == 2 ? "two coefficients" : "a coefficient");
    }
    reader->rows_wanted--;
    return OUTCOME_OK;
}

outcome molden_basis_row(molden_reader *reader) {
    if (reader->rows_wanted > 0)
        return primitive_row(reader);
    if (isalpha((unsigned char)reader->rows->words[0][0]))
        return shell_row(reader);
    if (!rows_integer(reader->rows, 0, 1, MAX_ATOMS, &reader->atom))
        return REFUSE_ROW(reader->rows, "expected a shell or an atom's index");
    return OUTCOME_OK;
}

static void read_symmetry(const text_rows *rows, orbital *one) {
    const char *label =
        rows->word_count > 1 ? rows->as_written + (rows->words[1] - rows->text) : "";
    size_t length = 0;
    for (; *label && length + 1 < sizeof one->symmetry; label++)
        if (!isspace((unsigned char)*label))
            one->symmetry[length++] = (char)(*label > ' ' && *label <= '~' ? *label : '?');
    one->symmetry[length] = '\0';
}

static outcome read_property(const text_rows *rows, orbital *one) {
    const char *key = rows->words[0], *value = rows->word_count > 1 ? rows->words[1] : "";
    if (strcmp(key, "spin") == 0) {
        one->spin = strcmp(value, spin_names[SPIN_BETA]) == 0 ? SPIN_BETA : SPIN_ALPHA;
        if (strcmp(value, spin_names[one->spin]) != 0)
            return REFUSE_ROW(rows, "Spin= must be Alpha or Beta");
    }
    if (strcmp(key, "sym") == 0)
        read_symmetry(rows, one);
    if (strcmp(key, "ene") == 0 && !rows_real(rows, 1, MAX_FILE_NUMBER, &one->energy))
        return REFUSE_ROW(rows, "expected a number after Ene=");
    if (strcmp(key, "occup") == 0 && !rows_real(rows, 1, MAX_FILE_NUMBER, &one->occupation))
        return REFUSE_ROW(rows, "expected a number after Occup=");
    return OUTCOME_OK;
}

/* The first property after a coefficient opens the next orbital. */
static outcome property_row(molden_reader *reader) {
    wavefunction *wave = reader->wave;
    if (wave->orbital_count == 0 || wave->orbitals[wave->orbital_count - 1].coefficient_count > 0) {
        TRY(APPEND(wave, orbital));
        wave->orbitals[wave->orbital_count - 1] =
            (orbital){.first_coefficient = wave->coefficient_count, .line = reader->rows->line};
    }
    return read_property(reader->rows, &wave->orbitals[wave->orbital_count - 1]);
}

/* Keeps what molden.c needs to tell an index past the basis, or a last number that lost digits. */
static void note_coefficient(molden_reader *reader, size_t index) {
    const char *point = strchr(reader->rows->words[1], '.');
    if (reader->last_decimals > 0 && reader->last_decimals < reader->fewest_decimals)
        reader->fewest_decimals = reader->last_decimals;
    if (reader->last_decimals == 0 && reader->wave->coefficient_count > 0)
        reader->has_whole_numbers = true;
    reader->last_decimals = point ? strlen(point) : 0;
    reader->listed_by[index - 1] = reader->wave->orbital_count;
    if (index > reader->highest_index) {
        reader->highest_index = index;
        reader->highest_index_line = reader->rows->line;
    }
}

static outcome coefficient_row(molden_reader *reader) {
    const text_rows *rows = reader->rows;
    wavefunction *wave = reader->wave;
    int64_t index;
    double value;
    if (rows->word_count != 2 || !rows_integer(rows, 0, 1, MAX_FUNCTIONS, &index) ||
        !rows_real(rows, 1, MAX_FILE_NUMBER, &value))
        return REFUSE_ROW(rows, "expected a basis function's index, 1 to %d, and its coefficient",
                          MAX_FUNCTIONS);
    if (wave->orbital_count == 0)
        return REFUSE_ROW(rows, "a coefficient comes before any Ene=, Spin= or Occup=");
    if (reader->listed_by[index - 1] == wave->orbital_count)
        return REFUSE_ROW(rows, "this orbital lists function %d twice", (int)index);
    note_coefficient(reader, (size_t)index);
    TRY(APPEND(wave, coefficient));
    wave->coefficients[wave->coefficient_count - 1] = (coefficient){(size_t)index - 1, value};
    wave->orbitals[wave->orbital_count - 1].coefficient_count++;
    return OUTCOME_OK;
}

/* A fixed width can leave no blank between an index and a negative coefficient. */
static void part_index_from_sign(text_rows *rows) {
    const char *word = rows->words[0];
    const size_t digits = strspn(word, "0123456789"), length = strlen(word);
    if (rows->word_count > 1 || digits == 0 || word[digits] != '-' || word != rows->text ||
        length + 2 > MAX_ROW_BYTES)
        return;
    memmove(rows->text + digits + 1, rows->text + digits, length - digits + 1);
    rows->text[digits] = ' ';
    rows_split(rows);
}

outcome molden_orbital_row(molden_reader *reader) {
    part_index_from_sign(reader->rows);
    return isalpha((unsigned char)reader->rows->words[0][0]) ? property_row(reader)
                                                             : coefficient_row(reader);
}
