#include "workloads/orbital/molden.h"

#include "support/text.h"
#include "workloads/orbital/molden_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *header, *title;
    outcome (*take_row)(molden_reader *reader);
} sections[IN_OTHER] = {
    [IN_ATOMS] = {"[atoms]", "[Atoms]", molden_atom_row},
    [IN_GTO] = {"[gto]", "[GTO]", molden_basis_row},
    [IN_MO] = {"[mo]", "[MO]", molden_orbital_row},
};

/* Flags add up, and one that says Cartesian wins: [5D] with [10F] is [5D10F]. */
static const struct {
    const char *header;
    int32_t least_pure, most_pure, cartesian;
} flags[] = {
    {"[5d]", 2, 3, 0},  {"[5d7f]", 2, 3, 0}, {"[5d10f]", 2, 2, 3},
    {"[7f]", 3, 3, 0},  {"[9g]", 4, 5, 0},   {"[6d]", 1, 0, 2},
    {"[10f]", 1, 0, 3}, {"[15g]", 1, 0, 4},  {"[11h]", 5, 5, 0},
};

static bool row_starts(const molden_reader *reader, const char *header) {
    return strncmp(reader->rows.text, header, strlen(header)) == 0;
}

static void take_flag(molden_reader *reader) {
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (!row_starts(reader, flags[i].header))
            continue;
        for (int32_t l = flags[i].least_pure; l <= flags[i].most_pure; l++)
            reader->pure[l] = true;
        reader->cartesian[flags[i].cartesian] = true;
    }
}

static outcome take_unit(molden_reader *reader) {
    if (strstr(reader->rows.text, "ang"))
        reader->to_bohr = BOHR_PER_ANGSTROM;
    else if (strstr(reader->rows.text, "au") || strstr(reader->rows.text, "bohr"))
        reader->to_bohr = 1;
    else
        return REFUSE_ROW(&reader->rows, "[Atoms] must be followed by its unit, AU or Angs");
    return OUTCOME_OK;
}

static outcome take_header(molden_reader *reader) {
    const text_rows *rows = &reader->rows;
    if (reader->rows_wanted > 0)
        return REFUSE_ROW(rows, "the shell before this line lacks %zu of its primitives",
                          reader->rows_wanted);
    if (rows->unterminated && !strchr(rows->text, ']'))
        return REFUSE_ROW(rows, "a section's name lacks its ]");
    if (row_starts(reader, "[sto]"))
        return REFUSE_ROW(rows, "Slater orbitals cannot be evaluated, only Gaussian ones ([GTO])");
    take_flag(reader);
    reader->section = IN_ATOMS;
    while (reader->section < IN_OTHER && !row_starts(reader, sections[reader->section].header))
        reader->section++;
    if (reader->section == IN_OTHER)
        return OUTCOME_OK;
    if (reader->seen[reader->section])
        return REFUSE_ROW(rows, "a second %s section: give each document a file of its own",
                          sections[reader->section].title);
    reader->seen[reader->section] = true;
    return reader->section == IN_ATOMS ? take_unit(reader) : OUTCOME_OK;
}

static outcome take_row(molden_reader *reader) {
    if (strstr(reader->rows.text, "orca_2mkl"))
        reader->orca_line = reader->rows.line;
    if (reader->rows.text[0] == '[')
        return take_header(reader);
    if (reader->section == IN_OTHER || reader->rows.text[0] == '#')
        return OUTCOME_OK;
    rows_split(&reader->rows);
    return reader->rows.word_count ? sections[reader->section].take_row(reader) : OUTCOME_OK;
}

static outcome check_sections(const molden_reader *reader) {
    const text_rows *rows = &reader->rows;
    const wavefunction *wave = reader->wave;
    const size_t counts[IN_OTHER] = {wave->atom_count, wave->shell_count, wave->orbital_count};
    if (!reader->seen[IN_ATOMS] && !reader->seen[IN_GTO] && !reader->seen[IN_MO])
        return REFUSE_LINE(rows, 1, "not a Molden file, or cut short: no [Atoms], [GTO] or [MO]");
    if (reader->rows_wanted > 0)
        return REFUSE_ROW(rows, "the file ends within a shell");
    for (size_t i = 0; i < IN_OTHER; i++)
        if (counts[i] == 0)
            return REFUSE_ROW(rows, "the file ends with %s %s section",
                              reader->seen[i] ? "an empty" : "no", sections[i].title);
    if (wave->orbitals[wave->orbital_count - 1].coefficient_count == 0)
        return REFUSE_ROW(rows, "the file ends before the last orbital's coefficients");
    return OUTCOME_OK;
}

static outcome settle_shell(const molden_reader *reader, shell *one) {
    const text_rows *rows = &reader->rows;
    one->pure = reader->pure[one->l] && !reader->cartesian[one->l];
    if (one->atom >= reader->wave->atom_count)
        return REFUSE_LINE(rows, one->line, "this shell is on atom %zu, but [Atoms] lists %zu",
                           one->atom + 1, reader->wave->atom_count);
    if (!one->pure && one->l > MAX_CARTESIAN_L)
        return REFUSE_LINE(rows, one->line, "h shells must be pure, which [9G] declares");
    /* Orthonormality does not always show these signs. */
    if (one->pure && one->l >= 3 && reader->orca_line)
        return REFUSE_LINE(rows, reader->orca_line,
                           "ORCA's dialect, with its own signs for f, g and h functions, is not "
                           "read: convert the file to standard Molden");
    return OUTCOME_OK;
}

/* Every orbital lists every function, but the last, which lists only the first few. */
static bool last_orbital_stops_early(const wavefunction *wave) {
    const orbital *last = &wave->orbitals[wave->orbital_count - 1];
    return wave->orbital_count > 1 && last->coefficient_count < wave->function_count &&
           last->first_coefficient == (wave->orbital_count - 1) * wave->function_count &&
           wave->coefficients[wave->coefficient_count - 1].function == last->coefficient_count - 1;
}

/* A last line may well lack its line ending, but not digits that a program gave all the others. */
static bool last_number_stops_early(const molden_reader *reader) {
    enum { ENOUGH_TO_TELL = 16 };
    return reader->rows.unterminated && reader->wave->coefficient_count > ENOUGH_TO_TELL &&
           reader->fewest_decimals != SIZE_MAX && reader->last_decimals < reader->fewest_decimals &&
           (reader->last_decimals > 0 || !reader->has_whole_numbers);
}

static outcome check_orbitals(const molden_reader *reader) {
    const text_rows *rows = &reader->rows;
    const wavefunction *wave = reader->wave;
    if (reader->highest_index > wave->function_count)
        return REFUSE_LINE(rows, reader->highest_index_line,
                           "function %zu is past the basis, which has %zu: is a shell missing, or "
                           "a flag such as [5D] wrong?",
                           reader->highest_index, wave->function_count);
    if (reader->section == IN_MO && last_orbital_stops_early(wave))
        return REFUSE_ROW(rows, "the file ends after %zu of the last orbital's %zu coefficients",
                          wave->orbitals[wave->orbital_count - 1].coefficient_count,
                          wave->function_count);
    if (reader->section == IN_MO && last_number_stops_early(reader))
        return REFUSE_ROW(rows, "the last coefficient has fewer digits than any other");
    return OUTCOME_OK;
}

static outcome read_document(molden_reader *reader) {
    wavefunction *wave = reader->wave;
    TRY(rows_next(&reader->rows));
    while (reader->rows.text[0]) {
        TRY(take_row(reader));
        TRY(rows_next(&reader->rows));
    }
    TRY(check_sections(reader));
    for (size_t i = 0; i < wave->shell_count; i++)
        TRY(settle_shell(reader, &wave->shells[i]));
    TRY(wavefunction_normalise_basis(wave));
    if (wave->function_count > MAX_FUNCTIONS)
        return REFUSE_LINE(&reader->rows, wave->shells[wave->shell_count - 1].line,
                           "more than %d basis functions", MAX_FUNCTIONS);
    return check_orbitals(reader);
}

/* Closes the stream, which is NULL if it could not be opened. */
static outcome read_stream(FILE *stream, const char *name, wavefunction *wave) {
    *wave = (wavefunction){.source = name};
    if (!stream)
        return FAIL(OUTCOME_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
    molden_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->rows.stream = stream;
        reader->rows.name = name;
        reader->wave = wave;
        reader->section = IN_OTHER;
        reader->fewest_decimals = SIZE_MAX;
    }
    const outcome result = reader ? read_document(reader) : orbital_out_of_memory();
    free(reader);
    fclose(stream);
    return result;
}

outcome molden_read_file(const char *path, wavefunction *wave) {
    return read_stream(fopen(path, "re"), path, wave);
}

outcome molden_read_text(const char *text, size_t bytes, const char *name, wavefunction *wave) {
    return read_stream(fmemopen((void *)text, bytes, "r"), name, wave);
}
