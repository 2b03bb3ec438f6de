/* The primitives that share an atom and an exponent merge into one Gaussian times a polynomial.
 * Each power of z in it gives a term, and each power of y within that a part. The coefficients go
 * into X, which leaves Y and Z at most 1. */
#include "workloads/orbital/expansion.h"

#include "workloads/orbital/angular.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(MAX_PARTS == 6, "orbital_polynomial has six coefficients");
_Static_assert(MAX_PARTS == MAX_L + 1, "a term has a part for each power of y");

typedef struct merged {
    const nucleus *atom;
    double exponent;
    double polynomial[MAX_PARTS][MAX_PARTS][MAX_PARTS]; /* by the powers of z, y and x */
} merged;

typedef struct member {
    const shell *owner;
    const primitive *gaussian;
} member;

static int compare_members(const void *left, const void *right) {
    const member *a = left, *b = right;
    if (a->owner->atom != b->owner->atom)
        return a->owner->atom < b->owner->atom ? -1 : 1;
    if (a->gaussian->exponent != b->gaussian->exponent)
        return a->gaussian->exponent < b->gaussian->exponent ? -1 : 1;
    return (a->gaussian > b->gaussian) - (a->gaussian < b->gaussian);
}

static void sort_members(const wavefunction *wave, member *members) {
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++)
        for (size_t i = one->first_primitive; i < one->first_primitive + one->primitive_count; i++)
            members[i] = (member){one, &wave->primitives[i]};
    qsort(members, wave->primitive_count, sizeof *members, compare_members);
}

static void merge_member(const member *one, const double *dense, merged *sum) {
    const int32_t l = one->owner->l;
    const double weight = one->gaussian->weight / pow(sum->exponent, l / 2.0);
    double monomials[MAX_MONOMIALS] = {0};
    angular_add_monomials(l, one->owner->pure, dense + one->owner->first_function, monomials);
    for (int32_t z = 0; z <= l; z++)
        for (int32_t y = 0; y + z <= l; y++)
            sum->polynomial[z][y][l - y - z] += weight * monomials[angular_monomial(y, z)];
}

static bool is_zero(const double polynomial[MAX_PARTS]) {
    for (int32_t i = 0; i < MAX_PARTS; i++)
        if (polynomial[i] != 0)
            return false;
    return true;
}

static orbital_factor bare_factor(const merged *sum, size_t axis) {
    return (orbital_factor){.centre = sum->atom->at[axis], .scale = sqrt(sum->exponent)};
}

static void add_part(const merged *sum, int32_t z, int32_t y, orbital_expansion *expansion) {
    orbital_factor *along_x = &expansion->factors[0][expansion->part_count];
    orbital_factor *along_y = &expansion->factors[1][expansion->part_count++];
    *along_x = bare_factor(sum, 0);
    for (int32_t x = 0; x < MAX_PARTS; x++)
        along_x->polynomial[x] = sum->polynomial[z][y][x];
    *along_y = bare_factor(sum, 1);
    along_y->polynomial[y] = 1;
}

/* Adds the terms that have just so many parts, or only counts them while there is no room. */
static void add_terms(const merged *sum, int32_t parts, orbital_expansion *expansion) {
    for (int32_t z = 0; z < MAX_PARTS; z++) {
        int32_t powers[MAX_PARTS], found = 0;
        for (int32_t y = 0; y < MAX_PARTS; y++)
            if (!is_zero(sum->polynomial[z][y]))
                powers[found++] = y;
        if (found != parts)
            continue;
        const int32_t term = expansion->term_count++;
        if (!expansion->terms) {
            expansion->part_count += parts;
            continue;
        }
        expansion->terms[term] = (orbital_term){expansion->part_count, parts};
        expansion->factors[2][term] = bare_factor(sum, 2);
        expansion->factors[2][term].polynomial[z] = 1;
        for (int32_t i = 0; i < parts; i++)
            add_part(sum, z, powers[i], expansion);
    }
}

static void add_all_terms(const wavefunction *wave, const double *dense, const member *members,
                          orbital_expansion *expansion) {
    const member *end = members + wave->primitive_count;
    expansion->term_count = expansion->part_count = 0;
    for (int32_t parts = 1; parts <= MAX_PARTS; parts++)
        for (const member *at = members; at < end;) {
            merged sum = {.atom = &wave->atoms[at->owner->atom],
                          .exponent = at->gaussian->exponent};
            do
                merge_member(at++, dense, &sum);
            while (at < end && &wave->atoms[at->owner->atom] == sum.atom &&
                   at->gaussian->exponent == sum.exponent);
            add_terms(&sum, parts, expansion);
        }
}

static outcome expand_members(const wavefunction *wave, const double *dense, member *members,
                              orbital_expansion *expansion) {
    sort_members(wave, members);
    add_all_terms(wave, dense, members, expansion);
    if (expansion->term_count == 0)
        return FAIL(OUTCOME_BAD_INPUT, "%s: the orbital is zero everywhere", wave->source);
    expansion->terms = calloc((size_t)expansion->term_count, sizeof(orbital_term));
    for (size_t axis = 0; axis < 3; axis++) {
        const int32_t count = orbital_factor_count(expansion, axis);
        expansion->factors[axis] = calloc((size_t)count, sizeof(orbital_factor));
        if (!expansion->terms || !expansion->factors[axis])
            return orbital_out_of_memory();
    }
    add_all_terms(wave, dense, members, expansion);
    return OUTCOME_OK;
}

outcome orbital_expand(const wavefunction *wave, const double *dense,
                       orbital_expansion *expansion) {
    *expansion = (orbital_expansion){0};
    member *members = calloc(wave->primitive_count, sizeof *members);
    const outcome result =
        members ? expand_members(wave, dense, members, expansion) : orbital_out_of_memory();
    free(members);
    return result;
}

outcome orbital_expansion_copy(hr_stream *stream, const orbital_expansion *to,
                               const orbital_expansion *from) {
    for (size_t axis = 0; axis < 3; axis++)
        TRY_HR(hr_copy(stream, to->factors[axis], from->factors[axis],
                       (uint64_t)orbital_factor_count(from, axis) * sizeof(orbital_factor)));
    return from_library(
        hr_copy(stream, to->terms, from->terms, (uint64_t)from->term_count * sizeof(orbital_term)));
}

void orbital_expansion_destroy(orbital_expansion *expansion) {
    free(expansion->terms);
    for (size_t axis = 0; axis < 3; axis++)
        free(expansion->factors[axis]);
    *expansion = (orbital_expansion){0};
}
