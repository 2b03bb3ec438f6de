#include "workloads/orbital/request.h"

#include "measure/job.h"
#include "workloads/orbital/wavefunction_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char embedded_c60_molden[];
#define BUILT_IN_ORBITAL "5"

const option_spec orbital_options[] = {
    {"list", NULL, "print the file's orbitals, and evaluate nothing"},
    {"orbital", "LIST", "numbers from 1, names and ranges: 3,5-7,homo-1..lumo (default: homo)"},
    {"spin", "alpha|beta", "their spin (default: alpha)"},
    {"density", "electron|spin", "a density, in place of orbitals"},
    {"precision", "fp32|fp64", "for the sums and the .npy values (default: fp32)"},
    {"dialect", "NAME", "the conventions of a Molden file (default: found by testing them)"},
    {"grid", "NXxNYxNZ", "points along each axis (default: enough to cover the molecule)"},
    {"origin", "X,Y,Z", "the first point, in bohr (default: the grid is centred)"},
    {"spacing", "H", "between points, in bohr (default: 0.2, or what makes --grid cover it)"},
    {"cube", "OUT", "write a Gaussian cube file; for several orbitals, OUT_N.cube for each"},
    {"npy", "OUT", "write a NumPy array, likewise"},
    {0},
};

static outcome read_choices(const options *given, orbital_request *request) {
    static const char *const precisions[] = {"fp32", "fp64"};
    size_t spin = SPIN_ALPHA, kind = FIELD_ORBITAL, precision = 0;
    if (given->operand_count > 1)
        return FAIL(OUTCOME_BAD_INPUT, "orbital takes one file, but '%s' follows '%s'",
                    given->operands[1], given->operands[0]);
    request->built_in = given->operand_count == 0;
    TRY(options_choice(given, "spin", spin_names, SPIN_KINDS, &spin));
    TRY(options_choice(given, "density", density_names, FIELD_ORBITAL, &kind));
    TRY(options_choice(given, "precision", precisions, COUNT_OF(precisions), &precision));
    request->spin = (spin_kind)spin;
    request->kind = (field_kind)kind;
    request->wide = precision == 1;
    if (kind != FIELD_ORBITAL && (options_text(given, "orbital") || options_text(given, "spin")))
        return FAIL(OUTCOME_BAD_INPUT,
                    "--density takes every occupied orbital: leave out --orbital and --spin");
    return OUTCOME_OK;
}

static outcome read_outputs(const options *given, orbital_request *request) {
    for (size_t format = 0; format < SAVE_FORMATS; format++)
        request->outputs[format] = options_text(given, save_options[format]);
    const char *cube = request->outputs[SAVE_CUBE], *npy = request->outputs[SAVE_NPY];
    request->lists = options_text(given, "list") != NULL;
    if (request->lists && (cube || npy || options_text(given, "json")))
        return FAIL(OUTCOME_BAD_INPUT, "--list only prints: leave out --cube, --npy and --json");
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

/* An orbital is a small part of a density, which can afford to lose more of it. */
static outcome grid_around(const options *given, orbital_request *request) {
    const wavefunction *wave = &request->wave;
    const orbital_ladder *ladder = &request->ladders[request->spin];
    double *weights = calloc(wave->orbital_count, sizeof *weights);
    if (!weights)
        return OUT_OF_MEMORY();
    for (size_t i = 0; request->kind != FIELD_ORBITAL && i < wave->orbital_count; i++)
        weights[i] = fabs(wave->orbitals[i].occupation) / 4;
    for (const rung *one = ladder->rungs; one < ladder->rungs + ladder->count; one++)
        weights[one->orbital - wave->orbitals] += one->chosen;
    orbital_box box;
    const outcome result = orbital_box_around(wave, weights, &box);
    free(weights);
    request->covers = !options_text(given, "origin") &&
                      !(options_text(given, "grid") && options_text(given, "spacing"));
    return result ? result : orbital_grid_cover(box, given, &request->grid);
}

static outcome choose_grid(const options *given, orbital_request *request) {
    TRY(request->built_in ? orbital_grid_built_in(given, &request->grid)
                          : grid_around(given, request));
    if (request->outputs[SAVE_CUBE])
        request->grid = orbital_grid_round(&request->grid);
    request->may_shrink = request->built_in && !orbital_request_saves(request) &&
                          !options_text(given, "grid") && !options_text(given, "origin") &&
                          !options_text(given, "spacing");
    return OUTCOME_OK;
}

outcome orbital_request_path(const orbital_request *request, save_format format, const rung *which,
                             char **path) {
    return save_path(request->outputs[format],
                     which && request->chosen_count > 1 ? which->number : 0, path);
}

static const char *input_of(const orbital_request *request) {
    return request->built_in ? NULL : request->wave.source;
}

static outcome check_paths(const options *given, const orbital_request *request,
                           const rung *which) {
    const char *json = options_text(given, "json");
    for (save_format format = 0; format < SAVE_FORMATS; format++) {
        char *path = NULL;
        if (!request->outputs[format])
            continue;
        TRY(orbital_request_path(request, format, which, &path));
        outcome result = keep_apart(save_options[format], path, "the input", input_of(request));
        result = result ? result : keep_apart(save_options[format], path, "--json", json);
        if (result == OUTCOME_OK && job_speaks())
            result = output_check(path);
        free(path);
        TRY(result);
    }
    return OUTCOME_OK;
}

static outcome choose_orbitals(const options *given, orbital_request *request) {
    orbital_ladder *ladder = &request->ladders[request->spin];
    const char *text = options_text(given, "orbital");
    TRY(ladder_choose(ladder, !text && request->built_in ? BUILT_IN_ORBITAL : text));
    for (int64_t i = 0; i < ladder->count; i++)
        request->chosen_count += ladder->rungs[i].chosen;
    for (int64_t i = 0; i < ladder->count; i++)
        if (ladder->rungs[i].chosen)
            TRY(check_paths(given, request, &ladder->rungs[i]));
    return OUTCOME_OK;
}

outcome orbital_request_read(const options *given, orbital_request *request) {
    TRY(read_choices(given, request));
    TRY(read_outputs(given, request));
    TRY(read_molecule(given, request));
    for (spin_kind spin = 0; spin < SPIN_KINDS; spin++)
        TRY(ladder_create(&request->wave, spin, &request->ladders[spin]));
    if (request->lists)
        return OUTCOME_OK;
    TRY(keep_apart("json", options_text(given, "json"), "the input", input_of(request)));
    if (request->kind == FIELD_ORBITAL) {
        TRY(choose_orbitals(given, request));
    } else {
        TRY(field_check_density(&request->wave, request->kind));
        TRY(check_paths(given, request, NULL));
    }
    return choose_grid(given, request);
}

void orbital_request_destroy(orbital_request *request) {
    for (size_t spin = 0; spin < SPIN_KINDS; spin++)
        ladder_destroy(&request->ladders[spin]);
    wavefunction_destroy(&request->wave);
    *request = (orbital_request){0};
}

phrase orbital_request_format(const orbital_request *request) {
    const wavefunction *wave = &request->wave;
    return text_format("%s, %s dialect%s%s", wave->format, wave->dialect, wave->reading ? ", " : "",
                       wave->reading ? wave->reading : "");
}

void orbital_request_list(const orbital_request *request, FILE *out) {
    const wavefunction *wave = &request->wave;
    if (*wave->warning.text)
        print_warning("%s", wave->warning.text);
    fprintf(out, "%s: %s; %s, %s, %.6g electrons\n\n", request->molecule.text,
            orbital_request_format(request).text,
            text_count((int64_t)wave->atom_count, "atom").text,
            text_count((int64_t)wave->function_count, "basis function").text,
            wavefunction_electrons(wave));
    fprintf(out, "Orbital  Spin   Name          Energy (Eh)  Occupation  Symmetry\n");
    for (size_t spin = 0; spin < SPIN_KINDS; spin++)
        ladder_print(&request->ladders[spin], out);
}
