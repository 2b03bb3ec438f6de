/* A Molden file's atoms, and the electrons that core potentials take from them. */
#include "workloads/orbital/molden_reader.h"

#include <string.h>

/* Two characters an element, from hydrogen on. */
static const char symbols[] =
    "h helibeb c n o f nenamgalsip s clark casctiv crmnfeconicuzngageassebrkr"
    "rbsry zrnbmotcrurhpdagcdinsnsbtei xe"
    "csbalaceprndpmsmeugdtbdyhoertmybluhftaw reosirptauhgtlpbbipoatrn"
    "frraacthpau nppuamcmbkcfesfmmdnolrrfdbsgbhhsmtdsrgcnnhflmclvtsog";
_Static_assert(sizeof symbols == 2 * 118 + 1, "118 elements");

/* 0 unless the first `length` letters are an element's symbol. */
static int32_t element_of(const char *name, size_t length) {
    for (size_t i = 0; (length == 1 || length == 2) && symbols[i]; i += 2)
        if (symbols[i] == name[0] && symbols[i + 1] == (length == 2 ? name[1] : ' '))
            return (int32_t)(i / 2 + 1);
    return 0;
}

/* Names are such as "c", "li1" or "o_2". */
static int32_t element_named(const char *name) {
    return element_of(name, strspn(name, "abcdefghijklmnopqrstuvwxyz"));
}

static bool is_usual_core(int32_t electrons) {
    static const int32_t usual[] = {2, 10, 18, 28, 36, 46, 54, 60, 68, 78, 92};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (electrons == usual[i])
            return true;
    return false;
}

/* The column may hold the charge that a core potential leaves, so the name decides. But "ca" with 6
 * is a carbon with a label, whereas "bi" with 5 is bismuth without its core. */
static int32_t element_in_row(const char *name, int32_t column) {
    const int32_t named = element_named(name);
    const bool labelled =
        element_of(name, 1) == column && column > 0 && !is_usual_core(named - column);
    return named > column && !labelled ? named : column;
}

outcome molden_atom_row(molden_reader *reader) {
    const text_rows *rows = reader->rows;
    wavefunction *wave = reader->molecule;
    double charge = 0, at[3];
    bool valid = rows_real(rows, 2, MAX_ATOMIC_NUMBER, &charge) && charge >= 0;
    for (size_t axis = 0; axis < 3; axis++)
        valid = valid && rows_real(rows, 3 + axis, MAX_COORDINATE, &at[axis]);
    if (!valid)
        return REFUSE_ROW(rows, "expected an atom: name, index, atomic number, x, y and z");
    if (wave->atom_count == MAX_ATOMS)
        return REFUSE_ROW(rows, "more than %d atoms", MAX_ATOMS);
    TRY(APPEND(wave, atom));
    const double unit = reader->to_bohr;
    wave->atoms[wave->atom_count - 1] = (nucleus){element_in_row(rows->words[0], (int32_t)charge),
                                                  charge,
                                                  {at[0] * unit, at[1] * unit, at[2] * unit}};
    return OUTCOME_OK;
}

/* Splits the row again, at colons too. */
static void split_at_colons(text_rows *rows) {
    const size_t length = strlen(rows->as_written);
    for (size_t i = 0; i < length; i++)
        if (rows->text[i] == '\0' || rows->text[i] == ':')
            rows->text[i] = ' ';
    rows_split(rows);
}

/* [Core] has "atom : core" or "element : core", [Pseudo] "name atom charge", and [Nval] "element
 * charge". */
outcome molden_core_row(molden_reader *reader) {
    text_rows *rows = reader->rows;
    const size_t who = reader->section == IN_PSEUDO;
    core_row row = {.of_core = reader->section == IN_CORE, .line = rows->line};
    split_at_colons(rows);
    const bool counted =
        rows_real(rows, who + 1, MAX_ATOMIC_NUMBER, &row.electrons) && row.electrons >= 0;
    if (counted && !rows_integer(rows, who, 1, MAX_ATOMS, &row.atom)) {
        row.atom = 0;
        row.element = element_named(rows->words[who]);
    }
    if (!row.atom && !row.element)
        return REFUSE_ROW(rows, "expected %s and a count of electrons",
                          who ? "an atom's name and index," : "an atom's index or an element,");
    TRY(APPEND(reader, core));
    reader->cores[reader->core_count - 1] = row;
    return OUTCOME_OK;
}

static outcome apply_core(const molden_reader *reader, const core_row *row, nucleus *atom) {
    if (row->electrons > atom->number)
        return REFUSE_LINE(reader->rows, row->line, "%g electrons are too many for element %d",
                           row->electrons, (int)atom->number);
    if (atom->charge > 0)
        atom->charge = row->of_core ? atom->number - row->electrons : row->electrons;
    return OUTCOME_OK;
}

outcome molden_apply_cores(const molden_reader *reader) {
    const wavefunction *wave = reader->wave;
    for (size_t i = 0; i < reader->core_count; i++) {
        const core_row *row = &reader->cores[i];
        if ((size_t)row->atom > wave->atom_count)
            return REFUSE_LINE(reader->rows, row->line,
                               "this row is for atom %d, but [Atoms] lists %zu", (int)row->atom,
                               wave->atom_count);
        if (row->atom)
            TRY(apply_core(reader, row, &wave->atoms[row->atom - 1]));
        for (size_t j = 0; !row->atom && j < wave->atom_count; j++)
            if (wave->atoms[j].number == row->element)
                TRY(apply_core(reader, row, &wave->atoms[j]));
    }
    return OUTCOME_OK;
}
