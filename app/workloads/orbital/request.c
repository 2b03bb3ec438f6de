#include "workloads/orbital/request.h"

#include "workloads/orbital/wavefunction_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

extern const char embedded_c60_molden[];
enum { BUILT_IN_ORBITAL = 5 };

const option_spec orbital_options[] = {
    {"orbital", "N", "the orbital, from 1 within its spin (default: the highest occupied)"},
    {"spin", "alpha|beta", "its spin (default: alpha)"},
    {"dialect", "NAME", "the conventions of a Molden file (default: found by testing them)"},
    {"grid", "NXxNYxNZ", "points along each axis (default: enough to cover the molecule)"},
    {"origin", "X,Y,Z", "the first point, in bohr (default: the grid is centred)"},
    {"spacing", "H", "between points, in bohr (default: 0.2, or what makes --grid cover it)"},
    {"cube", "OUT", "write the values to a Gaussian cube file"},
    {0},
};

static bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static outcome read_choices(const options *given, orbital_request *request) {
    size_t spin = SPIN_ALPHA;
    if (given->operand_count > 1)
        return FAIL(OUTCOME_BAD_INPUT, "orbital takes one file, but '%s' follows '%s'",
                    given->operands[1], given->operands[0]);
    request->built_in = given->operand_count == 0;
    request->number = request->built_in ? BUILT_IN_ORBITAL : 0;
    TRY(options_integer(given, "orbital", 1, INT32_MAX, &request->number));
    TRY(options_choice(given, "spin", spin_names, SPIN_KINDS, &spin));
    request->spin = (spin_kind)spin;
    const char *cube = request->cube = options_text(given, "cube");
    if (cube && (!cube[0] || strcmp(cube, "-") == 0))
        return FAIL(OUTCOME_BAD_INPUT,
                    "--cube needs a file's name: standard output is for results");
    if (cube && !request->built_in && same_file(cube, given->operands[0]))
        return FAIL(OUTCOME_BAD_INPUT, "--cube would overwrite the input, %s", cube);
    return OUTCOME_OK;
}

static outcome read_molecule(const options *given, orbital_request *request) {
    dialect_kind dialect;
    TRY(dialect_option(given, &dialect));
    if (request->built_in) {
        request->molecule = text_format("C60");
        return wavefunction_read_text(embedded_c60_molden, strlen(embedded_c60_molden),
                                      "the built-in C60", dialect, &request->wave);
    }
    const char *path = given->operands[0];
    request->molecule = text_format("%s", basename(path));
    text_make_printable(request->molecule.text);
    return wavefunction_read_file(path, dialect, &request->wave);
}

static outcome choose_grid(const options *given, orbital_request *request) {
    TRY(request->built_in ? orbital_grid_built_in(given, &request->grid)
                          : orbital_grid_around(&request->wave, given, &request->grid));
    if (request->cube)
        request->grid = orbital_grid_round(&request->grid);
    request->may_shrink = request->built_in && !request->cube && !options_text(given, "grid") &&
                          !options_text(given, "origin") && !options_text(given, "spacing");
    return OUTCOME_OK;
}

outcome orbital_request_read(const options *given, orbital_request *request) {
    const wavefunction *wave = &request->wave;
    const orbital *chosen = NULL;
    TRY(read_choices(given, request));
    TRY(read_molecule(given, request));
    TRY(choose_grid(given, request));
    TRY(wavefunction_find(wave, request->spin, &request->number, &chosen));
    request->dense = calloc(wave->function_count, sizeof *request->dense);
    if (!request->dense)
        return orbital_out_of_memory();
    wavefunction_unpack(wave, chosen, request->dense);
    return orbital_expand(wave, request->dense, &request->expansion);
}

void orbital_request_destroy(orbital_request *request) {
    orbital_expansion_destroy(&request->expansion);
    free(request->dense);
    wavefunction_destroy(&request->wave);
    *request = (orbital_request){0};
}
