#include "workloads/orbital/molden.h"

#include "support/text.h"
#include "workloads/orbital/molden_reader.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *header, *title;
    outcome (*take_row)(molden_reader *reader);
} sections[IN_OTHER] = {
    [IN_ATOMS] = {"[atoms]", "[Atoms]", molden_atom_row},
    [IN_GTO] = {"[gto]", "[GTO]", molden_basis_row},
    [IN_MO] = {"[mo]", "[MO]", molden_orbital_row},
    [IN_CORE] = {"[core]", "[Core]", molden_core_row},
    [IN_PSEUDO] = {"[pseudo]", "[Pseudo]", molden_core_row},
    [IN_NVAL] = {"[nval]", "[Nval]", molden_core_row},
};

/* Flags add up, and one that says Cartesian wins: [5D] with [10F] is [5D10F]. */
static const struct {
    const char *header;
    int32_t least_pure, most_pure, cartesian;
} flags[] = {
    {"[5d]", 2, 3, 0},  {"[5d7f]", 2, 3, 0}, {"[5d10f]", 2, 2, 3}, {"[7f]", 3, 3, 0},
    {"[9g]", 4, 5, 0},  {"[6d]", 1, 0, 2},   {"[10f]", 1, 0, 3},   {"[15g]", 1, 0, 4},
    {"[11h]", 5, 5, 0}, {"[21h]", 1, 0, 5},
};

static bool row_starts(const text_rows *rows, const char *header) {
    return strncmp(rows->text, header, strlen(header)) == 0;
}

static molden_section section_named(const text_rows *rows) {
    molden_section section = IN_ATOMS;
    while (section < IN_OTHER && !row_starts(rows, sections[section].header))
        section++;
    return section;
}

/* The first line of an fchk file is a title, which may be a formula in brackets. */
bool molden_starts_here(const text_rows *rows) {
    bool known = (rows->line > 1 && rows->text[0] == '[') || section_named(rows) != IN_OTHER ||
                 row_starts(rows, "[molden") || row_starts(rows, "[sto]");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        known = known || row_starts(rows, flags[i].header);
    return known;
}

static void take_flag(molden_reader *reader) {
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (!row_starts(reader->rows, flags[i].header))
            continue;
        for (int32_t l = flags[i].least_pure; l <= flags[i].most_pure; l++)
            reader->pure[l] = true;
        reader->cartesian[flags[i].cartesian] = true;
    }
}

static outcome take_unit(molden_reader *reader) {
    if (strstr(reader->rows->text, "ang"))
        reader->to_bohr = BOHR_PER_ANGSTROM;
    else if (strstr(reader->rows->text, "au") || strstr(reader->rows->text, "bohr"))
        reader->to_bohr = 1;
    else
        return REFUSE_ROW(reader->rows, "[Atoms] must be followed by its unit, AU or Angs");
    return OUTCOME_OK;
}

static outcome open_needed_section(molden_reader *reader) {
    const int64_t times = ++reader->seen[reader->section];
    if (times > 2 || (times == 2 && reader->wave->orbital_count == 0))
        return REFUSE_ROW(reader->rows, "another %s section: give each document a file of its own",
                          sections[reader->section].title);
    if (times == 2 && !reader->repeat_line) {
        reader->repeat_line = reader->rows->line;
        reader->orbitals_before_repeat = reader->wave->orbital_count;
    }
    reader->molecule = times == 2 ? &reader->repeat : reader->wave;
    reader->atom = 0;
    return reader->section == IN_ATOMS ? take_unit(reader) : OUTCOME_OK;
}

static outcome take_header(molden_reader *reader) {
    const text_rows *rows = reader->rows;
    if (reader->rows_wanted > 0)
        return REFUSE_ROW(rows, "the shell before this line lacks %zu of its primitives",
                          reader->rows_wanted);
    if (rows->unterminated && !strchr(rows->text, ']'))
        return REFUSE_ROW(rows, "a section's name lacks its ]");
    if (row_starts(rows, "[sto]"))
        return REFUSE_ROW(rows, "Slater orbitals cannot be evaluated: have the program write a "
                                "Gaussian expansion ([GTO]), such as STO-6G");
    take_flag(reader);
    reader->section = section_named(rows);
    return reader->section <= IN_MO ? open_needed_section(reader) : OUTCOME_OK;
}

static bool names_orca(const text_rows *rows) {
    return strstr(rows->text, "orca_2mkl") ||
           (row_starts(rows, "[program]") && strstr(rows->text, "orca"));
}

static outcome take_row(molden_reader *reader) {
    if (reader->section != IN_MO && names_orca(reader->rows))
        reader->names_orca = true;
    if (reader->rows->text[0] == '[')
        return take_header(reader);
    if (reader->section == IN_OTHER || reader->rows->text[0] == '#')
        return OUTCOME_OK;
    rows_split(reader->rows);
    return reader->rows->word_count ? sections[reader->section].take_row(reader) : OUTCOME_OK;
}

static outcome check_sections(const molden_reader *reader) {
    const text_rows *rows = reader->rows;
    const wavefunction *wave = reader->wave;
    const size_t counts[NEEDED_SECTIONS] = {wave->atom_count, wave->shell_count,
                                            wave->orbital_count};
    if (reader->rows_wanted > 0)
        return REFUSE_ROW(rows, "the file ends within a shell" TRY_WHOLE_FILE);
    for (size_t i = 0; i < NEEDED_SECTIONS; i++)
        if (counts[i] == 0)
            return REFUSE_ROW(rows,
                              "the file ends with %s %s section: check that it is whole, and "
                              "that its program was asked for the basis and the orbitals",
                              reader->seen[i] ? "an empty" : "no", sections[i].title);
    if (wave->orbitals[wave->orbital_count - 1].coefficient_count == 0)
        return REFUSE_ROW(rows,
                          "the file ends before the last orbital's coefficients" TRY_WHOLE_FILE);
    return OUTCOME_OK;
}

static bool same_atoms(const wavefunction *a, const wavefunction *b) {
    bool same = a->atom_count == b->atom_count;
    for (size_t i = 0; same && i < 3 * a->atom_count; i++)
        same = a->atoms[i / 3].at[i % 3] == b->atoms[i / 3].at[i % 3];
    return same;
}

static bool same_basis(const wavefunction *a, const wavefunction *b) {
    bool same = a->shell_count == b->shell_count && a->primitive_count == b->primitive_count;
    for (size_t i = 0; same && i < a->shell_count; i++)
        same = a->shells[i].atom == b->shells[i].atom && a->shells[i].l == b->shells[i].l &&
               a->shells[i].primitive_count == b->shells[i].primitive_count;
    for (size_t i = 0; same && i < a->primitive_count; i++)
        same = a->primitives[i].exponent == b->primitives[i].exponent &&
               a->primitives[i].weight == b->primitives[i].weight;
    return same;
}

static outcome check_repeat(const molden_reader *reader) {
    const wavefunction *wave = reader->wave;
    const size_t before = reader->orbitals_before_repeat;
    bool joins = wave->orbital_count > before &&
                 (reader->seen[IN_ATOMS] == 1 || same_atoms(wave, &reader->repeat)) &&
                 (reader->seen[IN_GTO] == 1 || same_basis(wave, &reader->repeat));
    for (size_t i = 0; i < wave->orbital_count; i++)
        joins = joins && (wave->orbitals[i].spin == wave->orbitals[0].spin) == (i < before);
    if (!joins)
        return REFUSE_LINE(reader->rows, reader->repeat_line,
                           "a second document starts here, and is not the other spin of the same "
                           "molecule and basis: give each document a file of its own");
    return OUTCOME_OK;
}

static outcome settle_shell(const molden_reader *reader, shell *one) {
    one->pure = reader->pure[one->l] && !reader->cartesian[one->l];
    if (one->atom >= reader->wave->atom_count)
        return REFUSE_LINE(reader->rows, one->line,
                           "this shell is on atom %zu, but [Atoms] lists %zu", one->atom + 1,
                           reader->wave->atom_count);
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
    return reader->rows->unterminated && reader->wave->coefficient_count > ENOUGH_TO_TELL &&
           reader->fewest_decimals != SIZE_MAX && reader->last_decimals < reader->fewest_decimals &&
           (reader->last_decimals > 0 || !reader->has_whole_numbers);
}

static outcome check_orbitals(const molden_reader *reader) {
    const text_rows *rows = reader->rows;
    const wavefunction *wave = reader->wave;
    if (reader->highest_index > wave->function_count)
        return REFUSE_LINE(rows, reader->highest_index_line,
                           "function %zu is past the basis, which has %zu: is a shell missing, or "
                           "a flag such as [5D] wrong?",
                           reader->highest_index, wave->function_count);
    if (reader->section == IN_MO && last_orbital_stops_early(wave))
        return REFUSE_ROW(
            rows, "the file ends after %zu of the last orbital's %zu coefficients" TRY_WHOLE_FILE,
            wave->orbitals[wave->orbital_count - 1].coefficient_count, wave->function_count);
    if (reader->section == IN_MO && last_number_stops_early(reader))
        return REFUSE_ROW(rows,
                          "the last coefficient has fewer digits than any other" TRY_WHOLE_FILE);
    return OUTCOME_OK;
}

static outcome read_document(molden_reader *reader) {
    wavefunction *wave = reader->wave;
    while (reader->rows->text[0]) {
        TRY(take_row(reader));
        TRY(rows_next(reader->rows));
    }
    TRY(check_sections(reader));
    if (reader->repeat_line)
        TRY(check_repeat(reader));
    TRY(molden_apply_cores(reader));
    for (size_t i = 0; i < wave->shell_count; i++)
        TRY(settle_shell(reader, &wave->shells[i]));
    TRY(wavefunction_number_functions(wave));
    return check_orbitals(reader);
}

outcome molden_read(text_rows *rows, wavefunction *wave, bool *by_orca) {
    molden_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return orbital_out_of_memory();
    reader->rows = rows;
    reader->wave = wave;
    reader->section = IN_OTHER;
    reader->fewest_decimals = SIZE_MAX;
    const outcome result = read_document(reader);
    *by_orca = reader->names_orca;
    wavefunction_destroy(&reader->repeat);
    free(reader->cores);
    free(reader);
    return result;
}
