#include "workloads/orbital/wavefunction.h"

#include "workloads/orbital/angular.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const spin_names[SPIN_KINDS] = {"alpha", "beta"};

void wavefunction_destroy(wavefunction *wave) {
    free(wave->atoms);
    free(wave->shells);
    free(wave->primitives);
    free(wave->orbitals);
    free(wave->coefficients);
    *wave = (wavefunction){0};
}

outcome wavefunction_append(void *address, size_t *count, size_t item_bytes) {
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

outcome wavefunction_number_functions(wavefunction *wave) {
    wave->function_count = 0;
    for (shell *one = wave->shells; one < wave->shells + wave->shell_count; one++) {
        one->first_function = wave->function_count;
        wave->function_count += angular_function_count(one->l, one->pure);
        if (wave->function_count > MAX_FUNCTIONS)
            return FAIL(OUTCOME_BAD_INPUT, "%s:%" PRId64 ": more than %d basis functions",
                        wave->source, one->line, MAX_FUNCTIONS);
    }
    return OUTCOME_OK;
}

void wavefunction_unpack(const wavefunction *wave, const orbital *which, double *dense) {
    const coefficient *listed = wave->coefficients + which->first_coefficient;
    memset(dense, 0, wave->function_count * sizeof *dense);
    for (size_t i = 0; i < which->coefficient_count; i++)
        dense[listed[i].function] = listed[i].value;
}

double wavefunction_electrons(const wavefunction *wave) {
    double sum = 0;
    for (size_t i = 0; i < wave->orbital_count; i++)
        sum += wave->orbitals[i].occupation;
    return sum;
}

static bool could_be_half_of_a_closed_shell(const wavefunction *wave) {
    for (size_t i = 0; i < wave->orbital_count; i++)
        if (wave->orbitals[i].spin == SPIN_BETA || wave->orbitals[i].occupation > 1)
            return false;
    return true;
}

phrase wavefunction_doubt_occupations(const wavefunction *wave) {
    const double electrons = wavefunction_electrons(wave);
    const double likely_charge = could_be_half_of_a_closed_shell(wave) ? 0.5 : 3.5;
    double charges = 0;
    for (size_t i = 0; i < wave->atom_count; i++)
        charges += wave->atoms[i].charge;
    if (fabs(charges - electrons) < likely_charge)
        return (phrase){{0}};
    return text_format("the occupations add up to %.6g and the nuclear charges to %.6g: unless "
                       "this is an ion, the file omits orbitals or core electrons, or gives a "
                       "closed shell the occupation 1",
                       electrons, charges);
}

static int64_t count_of_spin(const wavefunction *wave, spin_kind spin) {
    int64_t count = 0;
    for (size_t i = 0; i < wave->orbital_count; i++)
        count += wave->orbitals[i].spin == spin;
    return count;
}

/* By energy, since some programs list orbitals by symmetry. Natural orbitals are all slightly
 * occupied, so half an electron is the least that counts. */
static int64_t highest_occupied(const wavefunction *wave, spin_kind spin) {
    int64_t number = 0, best = 1;
    double highest = -INFINITY;
    for (const orbital *one = wave->orbitals; one < wave->orbitals + wave->orbital_count; one++) {
        number += one->spin == spin;
        if (one->spin == spin && one->occupation >= 0.5 && one->energy >= highest) {
            highest = one->energy;
            best = number;
        }
    }
    return best;
}

outcome wavefunction_find(const wavefunction *wave, spin_kind spin, int64_t *number,
                          const orbital **found) {
    if (*number == 0)
        *number = highest_occupied(wave, spin);
    int64_t seen = 0;
    for (size_t i = 0; i < wave->orbital_count; i++)
        if (wave->orbitals[i].spin == spin && ++seen == *number) {
            *found = &wave->orbitals[i];
            return OUTCOME_OK;
        }
    return FAIL(OUTCOME_BAD_INPUT,
                "%s has no %s orbital %" PRId64 ": it holds %" PRId64 " alpha and %" PRId64
                " beta orbitals, each counted from 1",
                wave->source, spin_names[spin], *number, count_of_spin(wave, SPIN_ALPHA),
                count_of_spin(wave, SPIN_BETA));
}
