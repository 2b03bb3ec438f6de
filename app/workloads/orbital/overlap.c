/* C^T S C costs the cube of the basis. So the orbitals of a spin are dealt into a few groups, each
 * is summed with random signs, and every orbital is tested against the sums: it must overlap its
 * own group's by its sign, and the others' by zero. Every pair of orbitals still takes part. S is
 * applied block by block and never stored. */
#include "workloads/orbital/overlap.h"

#include "workloads/orbital/angular.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GROUPS = 16 }; /* of each spin */
/* Primitives whose product is under exp(-FAR_APART) do not overlap. */
#define FAR_APART 45.0

typedef double shell_block[MAX_MONOMIALS][MAX_MONOMIALS];

/* An orbital's place in the sums. Its sign is 0 if it is left out. */
typedef struct membership {
    size_t group;
    double sign;
} membership;

typedef struct overlap_test {
    const wavefunction *wave;
    shell_block monomials[2][MAX_L + 1]; /* [pure][l][function][monomial] */
    membership *members;
    size_t of_spin[SPIN_KINDS], first_group[SPIN_KINDS + 1];
    size_t columns; /* a column for each reading and group */
    double *c, *sc; /* the groups' sums, and S times them, as [function][column] */
} overlap_test;

/* The Obara-Saika recurrence along one axis, for the powers up to `la` and `lb`. */
static void axis_overlaps(double from_a, double from_b, double half_width, int32_t la, int32_t lb,
                          double s[MAX_L + 1][MAX_L + 1]) {
    s[0][0] = 1;
    for (int32_t i = 1; i <= la; i++)
        s[i][0] = from_a * s[i - 1][0] + (i > 1 ? half_width * (i - 1) * s[i - 2][0] : 0);
    for (int32_t j = 1; j <= lb; j++)
        for (int32_t i = 0; i <= la; i++)
            s[i][j] = from_b * s[i][j - 1] + half_width * ((i > 0 ? i * s[i - 1][j - 1] : 0) +
                                                           (j > 1 ? (j - 1) * s[i][j - 2] : 0));
}

static bool add_primitive_pair(primitive a, int32_t la, primitive b, int32_t lb,
                               const double a_to_b[3], shell_block block) {
    const double p = a.exponent + b.exponent;
    const double squared = a_to_b[0] * a_to_b[0] + a_to_b[1] * a_to_b[1] + a_to_b[2] * a_to_b[2];
    if (a.exponent * b.exponent * squared > FAR_APART * p)
        return false;
    const double scale = a.weight * b.weight * M_PI / p * sqrt(M_PI / p) *
                         exp(-a.exponent * b.exponent * squared / p);
    double s[3][MAX_L + 1][MAX_L + 1];
    for (size_t axis = 0; axis < 3; axis++)
        axis_overlaps(a_to_b[axis] * b.exponent / p, -a_to_b[axis] * a.exponent / p, 0.5 / p, la,
                      lb, s[axis]);
    for (int32_t ya = 0; ya <= la; ya++)
        for (int32_t za = 0; ya + za <= la; za++)
            for (int32_t yb = 0; yb <= lb; yb++)
                for (int32_t zb = 0; yb + zb <= lb; zb++)
                    block[angular_monomial(ya, za)][angular_monomial(yb, zb)] +=
                        scale * s[0][la - ya - za][lb - yb - zb] * s[1][ya][yb] * s[2][za][zb];
    return true;
}

/* The overlaps of two shells' monomials; false if they are all zero. */
static bool monomial_overlaps(const wavefunction *wave, const shell *a, const shell *b,
                              shell_block block) {
    const double *from = wave->atoms[a->atom].at, *to = wave->atoms[b->atom].at;
    const double a_to_b[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    bool any = false;
    memset(block, 0, angular_function_count(a->l, false) * sizeof block[0]);
    for (size_t i = 0; i < a->primitive_count; i++)
        for (size_t j = 0; j < b->primitive_count; j++)
            any |=
                add_primitive_pair(wave->primitives[a->first_primitive + i], a->l,
                                   wave->primitives[b->first_primitive + j], b->l, a_to_b, block);
    return any;
}

static void add_multiple(double *restrict to, double factor, const double *restrict from,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

/* Adds the block of S that joins two shells, and its mirror image, to S C. */
static void apply_shell_pair(overlap_test *test, const shell *a, const shell *b) {
    shell_block block;
    if (!monomial_overlaps(test->wave, a, b, block))
        return;
    const size_t n = test->columns, b_monomials = angular_function_count(b->l, false);
    for (size_t i = 0; i < angular_function_count(a->l, a->pure); i++) {
        double with_monomial[MAX_MONOMIALS] = {0};
        for (size_t m = 0; m < angular_function_count(a->l, false); m++)
            add_multiple(with_monomial, test->monomials[a->pure][a->l][i][m], block[m],
                         b_monomials);
        for (size_t j = 0; j < angular_function_count(b->l, b->pure); j++) {
            const size_t row = a->first_function + i, column = b->first_function + j;
            double s = 0;
            for (size_t m = 0; m < b_monomials; m++)
                s += with_monomial[m] * test->monomials[b->pure][b->l][j][m];
            add_multiple(test->sc + row * n, s, test->c + column * n, n);
            if (a != b)
                add_multiple(test->sc + column * n, s, test->c + row * n, n);
        }
    }
}

static void tabulate_monomials(overlap_test *test, int32_t l, bool pure) {
    for (size_t i = 0; i < angular_function_count(l, pure); i++) {
        double alone[MAX_MONOMIALS] = {0};
        alone[i] = 1;
        angular_add_monomials(l, pure, alone, test->monomials[pure][l][i]);
    }
}

static void multiply_by_overlap(overlap_test *test) {
    const wavefunction *wave = test->wave;
    for (int32_t l = 0; l <= MAX_L; l++) {
        tabulate_monomials(test, l, true);
        tabulate_monomials(test, l, false);
    }
    for (size_t a = 0; a < wave->shell_count; a++)
        for (size_t b = 0; b <= a; b++)
            apply_shell_pair(test, &wave->shells[a], &wave->shells[b]);
}

/* Some programs fill the list up with empty orbitals where they dropped functions. */
static bool is_padding(const wavefunction *wave, const orbital *one) {
    for (size_t i = 0; i < one->coefficient_count; i++)
        if (wave->coefficients[one->first_coefficient + i].value != 0)
            return false;
    return one->occupation == 0;
}

static void form_groups(overlap_test *test) {
    const wavefunction *wave = test->wave;
    uint32_t random = 1;
    for (size_t spin = 0; spin < SPIN_KINDS; spin++) {
        size_t *count = &test->of_spin[spin];
        for (size_t i = 0; i < wave->orbital_count; i++) {
            if (wave->orbitals[i].spin != spin || is_padding(wave, &wave->orbitals[i]))
                continue;
            random = (uint32_t)((uint64_t)random * 48271 % INT32_MAX);
            test->members[i] =
                (membership){test->first_group[spin] + (*count)++ % GROUPS, random & 1024 ? 1 : -1};
        }
        test->first_group[spin + 1] = test->first_group[spin] + (*count < GROUPS ? *count : GROUPS);
    }
}

static void sum_groups(overlap_test *test, const double *scales, size_t first_column) {
    const wavefunction *wave = test->wave;
    for (size_t i = 0; i < wave->orbital_count; i++) {
        const coefficient *listed = wave->coefficients + wave->orbitals[i].first_coefficient;
        double *column = test->c + first_column + test->members[i].group;
        for (size_t j = 0; j < wave->orbitals[i].coefficient_count; j++)
            column[listed[j].function * test->columns] +=
                test->members[i].sign * scales[listed[j].function] * listed[j].value;
    }
}

/* One orbital's overlaps with the sums of its spin, less what they should be. Gives their count. */
static size_t deviations(const overlap_test *test, const double *scales, size_t first_column,
                         size_t which, double row[GROUPS]) {
    const orbital *one = &test->wave->orbitals[which];
    const coefficient *listed = test->wave->coefficients + one->first_coefficient;
    const size_t first = test->first_group[one->spin], n = test->first_group[one->spin + 1] - first;
    memset(row, 0, GROUPS * sizeof *row);
    row[test->members[which].group - first] = -test->members[which].sign;
    for (size_t i = 0; i < one->coefficient_count; i++)
        add_multiple(row, scales[listed[i].function] * listed[i].value,
                     test->sc + listed[i].function * test->columns + first_column + first, n);
    return n;
}

/* A damaged orbital is off against every sum, and the others against only one. Of two that are
 * equally off, the later is blamed. */
static overlap_fault find_fault(const overlap_test *test, const double *scales,
                                size_t first_column) {
    overlap_fault fault = {0};
    double worst = 0, row[GROUPS];
    for (size_t i = 0; i < test->wave->orbital_count; i++) {
        if (test->members[i].sign == 0)
            continue;
        const size_t n = deviations(test, scales, first_column, i, row);
        const double summed = (double)test->of_spin[test->wave->orbitals[i].spin] / (double)n;
        double squares = 0;
        for (size_t j = 0; j < n; j++) {
            squares += row[j] * row[j];
            fault.error = fmax(fault.error, isnan(row[j]) ? HUGE_VAL : fabs(row[j]) / sqrt(summed));
        }
        if (!(squares < 0.999 * worst)) {
            worst = squares;
            fault.orbital = i;
        }
    }
    return fault;
}

static outcome run_test(overlap_test *test, const double *const *scales, size_t readings,
                        overlap_fault *faults) {
    const wavefunction *wave = test->wave;
    test->members = calloc(wave->orbital_count, sizeof *test->members);
    if (!test->members)
        return orbital_out_of_memory();
    form_groups(test);
    const size_t groups = test->first_group[SPIN_KINDS];
    test->columns = readings * groups;
    if (test->columns == 0)
        return FAIL(OUTCOME_BAD_INPUT, "%s:%" PRId64 ": every orbital is zero everywhere",
                    wave->source, wave->orbitals[0].line);
    test->c = calloc(test->columns * wave->function_count, sizeof *test->c);
    test->sc = calloc(test->columns * wave->function_count, sizeof *test->sc);
    if (!test->c || !test->sc)
        return orbital_out_of_memory();
    for (size_t i = 0; i < readings; i++)
        sum_groups(test, scales[i], i * groups);
    multiply_by_overlap(test);
    for (size_t i = 0; i < readings; i++)
        faults[i] = find_fault(test, scales[i], i * groups);
    return OUTCOME_OK;
}

outcome overlap_find_faults(const wavefunction *wave, const double *const *scales, size_t readings,
                            overlap_fault *faults) {
    overlap_test test = {.wave = wave};
    const outcome result = run_test(&test, scales, readings, faults);
    free(test.members);
    free(test.c);
    free(test.sc);
    return result;
}
