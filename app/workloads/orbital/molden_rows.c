#include "workloads/orbital/molden_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ATOMS = 99999, MAX_ATOMIC_NUMBER = 150 };
#define LARGEST_NUMBER 1e30
#define LEAST_EXPONENT 1e-12
#define LARGEST_EXPONENT 1e15

/* Appends a zeroed item to the array at `address`, doubling its room at each power of two. */
static outcome append(void *address, size_t *count, size_t item_bytes) {
    char *items;
    memcpy(&items, address, sizeof items);
    if ((*count & (*count - 1)) == 0) {
        items = reallocarray(items, *count ? 2 * *count : 1, item_bytes);
        if (!items)
            return orbital_out_of_memory();
        memcpy(address, &items, sizeof items);
    }
    memset(items + (*count)++ * item_bytes, 0, item_bytes);
    return OUTCOME_OK;
}

#define APPEND(wave, item) append(&(wave)->item##s, &(wave)->item##_count, sizeof *(wave)->item##s)

outcome molden_atom_row(molden_reader *reader) {
    const text_rows *rows = &reader->rows;
    wavefunction *wave = reader->wave;
    double number = 0, at[3];
    bool valid = rows_real(rows, 2, MAX_ATOMIC_NUMBER, &number) && number >= 0;
    for (size_t axis = 0; axis < 3; axis++)
        valid = valid && rows_real(rows, 3 + axis, MAX_COORDINATE, &at[axis]);
    if (!valid)
        return REFUSE_ROW(rows, "expected an atom: name, index, atomic number, x, y and z");
    if (wave->atom_count == MAX_ATOMS)
        return REFUSE_ROW(rows, "more than %d atoms", MAX_ATOMS);
    TRY(APPEND(wave, atom));
    const double unit = reader->to_bohr;
    wave->atoms[wave->atom_count - 1] =
        (nucleus){(int32_t)number, number, {at[0] * unit, at[1] * unit, at[2] * unit}};
    return OUTCOME_OK;
}

static outcome add_shell(molden_reader *reader, int32_t l, size_t primitives) {
    wavefunction *wave = reader->wave;
    if (wave->shell_count == MAX_FUNCTIONS)
        return REFUSE_ROW(&reader->rows, "more than %d basis functions", MAX_FUNCTIONS);
    TRY(APPEND(wave, shell));
    wave->shells[wave->shell_count - 1] = (shell){.atom = (size_t)reader->atom - 1,
                                                  .l = l,
                                                  .first_primitive = wave->primitive_count,
                                                  .primitive_count = primitives,
                                                  .line = reader->rows.line};
    for (size_t i = 0; i < primitives; i++)
        TRY(APPEND(wave, primitive));
    return OUTCOME_OK;
}

static outcome shell_row(molden_reader *reader) {
    static const char letters[] = "spdfgh";
    const text_rows *rows = &reader->rows;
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
    const text_rows *rows = &reader->rows;
    wavefunction *wave = reader->wave;
    for (size_t i = 0; i < reader->open_shells; i++) {
        const shell *open = &wave->shells[wave->shell_count - reader->open_shells + i];
        primitive *one =
            &wave->primitives[open->first_primitive + open->primitive_count - reader->rows_wanted];
        if (rows->word_count != 1 + reader->open_shells ||
            !rows_real(rows, 0, LARGEST_EXPONENT, &one->exponent) ||
            one->exponent < LEAST_EXPONENT || !rows_real(rows, 1 + i, LARGEST_NUMBER, &one->weight))
            return REFUSE_ROW(rows, "expected a primitive: an exponent from %g to %g, and %s",
                              LEAST_EXPONENT, LARGEST_EXPONENT,
                              reader->open_shells == 2 ? "two coefficients" : "a coefficient");
    }
    reader->rows_wanted--;
    return OUTCOME_OK;
}

outcome molden_basis_row(molden_reader *reader) {
    if (reader->rows_wanted > 0)
        return primitive_row(reader);
    if (isalpha((unsigned char)reader->rows.words[0][0]))
        return shell_row(reader);
    if (!rows_integer(&reader->rows, 0, 1, MAX_ATOMS, &reader->atom))
        return REFUSE_ROW(&reader->rows, "expected a shell or an atom's index");
    return OUTCOME_OK;
}

static outcome read_property(const text_rows *rows, orbital *one) {
    const char *key = rows->words[0], *value = rows->word_count > 1 ? rows->words[1] : "";
    if (strcmp(key, "spin") == 0) {
        one->spin = strcmp(value, spin_names[SPIN_BETA]) == 0 ? SPIN_BETA : SPIN_ALPHA;
        if (strcmp(value, spin_names[one->spin]) != 0)
            return REFUSE_ROW(rows, "Spin= must be Alpha or Beta");
    }
    if (strcmp(key, "ene") == 0 && !rows_real(rows, 1, LARGEST_NUMBER, &one->energy))
        return REFUSE_ROW(rows, "expected a number after Ene=");
    if (strcmp(key, "occup") == 0 && !rows_real(rows, 1, LARGEST_NUMBER, &one->occupation))
        return REFUSE_ROW(rows, "expected a number after Occup=");
    return OUTCOME_OK;
}

/* The first property after a coefficient opens the next orbital. */
static outcome property_row(molden_reader *reader) {
    wavefunction *wave = reader->wave;
    if (wave->orbital_count == 0 || wave->orbitals[wave->orbital_count - 1].coefficient_count > 0) {
        TRY(APPEND(wave, orbital));
        wave->orbitals[wave->orbital_count - 1] =
            (orbital){.first_coefficient = wave->coefficient_count, .line = reader->rows.line};
    }
    return read_property(&reader->rows, &wave->orbitals[wave->orbital_count - 1]);
}

/* Keeps what molden.c needs to tell an index past the basis, or a last number that lost digits. */
static void note_coefficient(molden_reader *reader, size_t index) {
    const char *point = strchr(reader->rows.words[1], '.');
    if (reader->last_decimals > 0 && reader->last_decimals < reader->fewest_decimals)
        reader->fewest_decimals = reader->last_decimals;
    if (reader->last_decimals == 0 && reader->wave->coefficient_count > 0)
        reader->has_whole_numbers = true;
    reader->last_decimals = point ? strlen(point) : 0;
    reader->listed_by[index - 1] = reader->wave->orbital_count;
    if (index > reader->highest_index) {
        reader->highest_index = index;
        reader->highest_index_line = reader->rows.line;
    }
}

static outcome coefficient_row(molden_reader *reader) {
    const text_rows *rows = &reader->rows;
    wavefunction *wave = reader->wave;
    int64_t index;
    double value;
    if (rows->word_count != 2 || !rows_integer(rows, 0, 1, MAX_FUNCTIONS, &index) ||
        !rows_real(rows, 1, LARGEST_NUMBER, &value))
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

outcome molden_orbital_row(molden_reader *reader) {
    return isalpha((unsigned char)reader->rows.words[0][0]) ? property_row(reader)
                                                            : coefficient_row(reader);
}
