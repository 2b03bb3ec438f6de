#include "workloads/orbital/fchk.h"

#include "workloads/orbital/angular.h"
#include "workloads/orbital/fchk_records.h"

#include <stdlib.h>

enum { SP_SHELL = -1 };

typedef struct fchk_reader {
    const text_rows *rows;
    wavefunction *wave;
    fchk_record records[FCHK_KEYS];
    size_t *places; /* of the file's functions, in the order of angular.h */
} fchk_reader;

static outcome need_record(const fchk_reader *reader, fchk_key key) {
    if (reader->records[key].line)
        return OUTCOME_OK;
    return REFUSE_ROW(reader->rows,
                      "the file ends with no '%s' record: check that it is whole, and "
                      "that formchk made it from a finished calculation in a Gaussian basis",
                      fchk_record_name(key));
}

static outcome need_values(const fchk_reader *reader, fchk_key key, size_t count,
                           const double **values) {
    const fchk_record *record = &reader->records[key];
    TRY(need_record(reader, key));
    if (record->value_count != count)
        return REFUSE_LINE(
            reader->rows, record->line, "'%s' has %zu values, but the other records call for %zu%s",
            fchk_record_name(key), record->value_count, count,
            key >= FCHK_ALPHA_ORBITALS ? ": complex and two-component orbitals are not read" : "");
    *values = record->values;
    return OUTCOME_OK;
}

static int64_t line_of_value(const fchk_record *record, size_t value) {
    return record->line + (record->per_line ? 1 + (int64_t)(value / record->per_line) : 0);
}

static outcome build_atoms(const fchk_reader *reader) {
    TRY(need_record(reader, FCHK_ELEMENTS));
    const fchk_record *elements = &reader->records[FCHK_ELEMENTS];
    const double *at, *charges = elements->values;
    TRY(need_values(reader, FCHK_COORDINATES, 3 * elements->value_count, &at));
    if (reader->records[FCHK_CHARGES].line)
        TRY(need_values(reader, FCHK_CHARGES, elements->value_count, &charges));
    for (size_t i = 0; i < elements->value_count; i++, at += 3) {
        TRY(APPEND(reader->wave, atom));
        reader->wave->atoms[i] =
            (nucleus){(int32_t)elements->values[i], charges[i], {at[0], at[1], at[2]}};
    }
    return OUTCOME_OK;
}

/* `one` comes with its first primitive counted as in the file. */
static outcome add_shell(const fchk_reader *reader, shell one, fchk_key weights_key,
                         size_t primitives) {
    wavefunction *wave = reader->wave;
    const double *exponents, *weights;
    TRY(need_values(reader, FCHK_EXPONENTS, primitives, &exponents));
    TRY(need_values(reader, weights_key, primitives, &weights));
    if (one.atom >= wave->atom_count)
        return REFUSE_LINE(reader->rows, reader->records[FCHK_SHELL_ATOMS].line,
                           "a shell is on atom %zu, but the file lists %zu", one.atom + 1,
                           wave->atom_count);
    for (size_t i = one.first_primitive; i < one.first_primitive + one.primitive_count; i++) {
        TRY(APPEND(wave, primitive));
        wave->primitives[wave->primitive_count - 1] = (primitive){exponents[i], weights[i]};
    }
    one.first_primitive = wave->primitive_count - one.primitive_count;
    TRY(APPEND(wave, shell));
    wave->shells[wave->shell_count - 1] = one;
    return OUTCOME_OK;
}

static outcome build_shells(const fchk_reader *reader) {
    TRY(need_record(reader, FCHK_SHELL_TYPES));
    const fchk_record *types = &reader->records[FCHK_SHELL_TYPES];
    const double *lengths, *atoms;
    TRY(need_values(reader, FCHK_SHELL_LENGTHS, types->value_count, &lengths));
    TRY(need_values(reader, FCHK_SHELL_ATOMS, types->value_count, &atoms));
    size_t primitives = 0;
    for (size_t i = 0; i < types->value_count; i++)
        primitives += (size_t)lengths[i];
    for (size_t i = 0, first = 0; i < types->value_count; first += (size_t)lengths[i++]) {
        const int32_t type = (int32_t)types->values[i];
        shell one = {.atom = (size_t)atoms[i] - 1,
                     .l = type == SP_SHELL ? 0 : abs(type),
                     .pure = type < SP_SHELL,
                     .first_primitive = first,
                     .primitive_count = (size_t)lengths[i],
                     .line = line_of_value(types, i)};
        TRY(add_shell(reader, one, FCHK_WEIGHTS, primitives));
        one.l = 1;
        if (type == SP_SHELL)
            TRY(add_shell(reader, one, FCHK_SP_WEIGHTS, primitives));
    }
    return wavefunction_number_functions(reader->wave);
}

/* From g on, Gaussian sorts Cartesian functions by the power of x and then of y, zzzz first. */
static size_t place_in_file(const shell *one, size_t function) {
    if (one->pure || one->l < 4)
        return function;
    int32_t powers[3];
    angular_cartesian_powers(one->l, function, powers);
    const int32_t place = powers[0] * (2 * one->l + 3 - powers[0]) / 2 + powers[1];
    return (size_t)place;
}

static outcome place_functions(fchk_reader *reader) {
    const wavefunction *wave = reader->wave;
    const fchk_record *stated = &reader->records[FCHK_FUNCTIONS];
    if (stated->line && (size_t)stated->values[0] != wave->function_count)
        return REFUSE_LINE(reader->rows, stated->line,
                           "the file states %.0f basis functions, but its shells have %zu",
                           stated->values[0], wave->function_count);
    reader->places = calloc(wave->function_count, sizeof *reader->places);
    if (!reader->places)
        return orbital_out_of_memory();
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++)
        for (size_t i = 0; i < angular_function_count(one->l, one->pure); i++)
            reader->places[one->first_function + place_in_file(one, i)] = one->first_function + i;
    return OUTCOME_OK;
}

static outcome add_orbital(const fchk_reader *reader, orbital one, const double *values) {
    wavefunction *wave = reader->wave;
    one.first_coefficient = wave->coefficient_count;
    one.coefficient_count = wave->function_count;
    for (size_t i = 0; i < wave->function_count; i++) {
        TRY(APPEND(wave, coefficient));
        wave->coefficients[wave->coefficient_count - 1] =
            (coefficient){reader->places[i], values[i]};
    }
    TRY(APPEND(wave, orbital));
    wave->orbitals[wave->orbital_count - 1] = one;
    return OUTCOME_OK;
}

/* The lowest orbitals hold the electrons of their spin, and in a restricted file those of both. */
static outcome build_orbitals(const fchk_reader *reader, spin_kind spin, bool restricted) {
    const fchk_key of_energies = spin == SPIN_ALPHA ? FCHK_ALPHA_ENERGIES : FCHK_BETA_ENERGIES;
    const fchk_key of_orbitals = spin == SPIN_ALPHA ? FCHK_ALPHA_ORBITALS : FCHK_BETA_ORBITALS;
    const fchk_record *energies = &reader->records[of_energies];
    const size_t functions = reader->wave->function_count;
    const double *values, *electrons[SPIN_KINDS];
    TRY(need_values(reader, FCHK_ALPHA_ELECTRONS, 1, &electrons[SPIN_ALPHA]));
    TRY(need_values(reader, FCHK_BETA_ELECTRONS, 1, &electrons[SPIN_BETA]));
    TRY(need_record(reader, of_energies));
    TRY(need_values(reader, of_orbitals, energies->value_count * functions, &values));
    for (size_t i = 0; i < energies->value_count; i++) {
        const int32_t own = (double)i < *electrons[spin],
                      paired = restricted && (double)i < *electrons[SPIN_BETA];
        const orbital one = {.spin = spin,
                             .energy = energies->values[i],
                             .occupation = own + paired,
                             .line = line_of_value(&reader->records[of_orbitals], i * functions)};
        TRY(add_orbital(reader, one, values + i * functions));
    }
    return OUTCOME_OK;
}

static outcome build(fchk_reader *reader) {
    const bool restricted =
        !reader->records[FCHK_BETA_ENERGIES].line && !reader->records[FCHK_BETA_ORBITALS].line;
    TRY(build_atoms(reader));
    TRY(build_shells(reader));
    TRY(place_functions(reader));
    TRY(build_orbitals(reader, SPIN_ALPHA, restricted));
    return restricted ? OUTCOME_OK : build_orbitals(reader, SPIN_BETA, false);
}

outcome fchk_read(text_rows *rows, wavefunction *wave) {
    fchk_reader reader = {.rows = rows, .wave = wave};
    outcome result = fchk_read_records(rows, reader.records);
    if (result == OUTCOME_OK)
        result = build(&reader);
    for (size_t i = 0; i < FCHK_KEYS; i++)
        free(reader.records[i].values);
    free(reader.places);
    return result;
}
