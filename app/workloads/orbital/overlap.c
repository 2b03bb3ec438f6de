#include "workloads/orbital/overlap.h"

#include "support/text.h"
#include "workloads/orbital/angular.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SAMPLE = 32 };
#define AFFORDABLE_PRODUCTS 1e9
/* Primitives whose product is under exp(-FAR_APART) do not overlap. */
#define FAR_APART 45.0

typedef double shell_block[MAX_MONOMIALS][MAX_MONOMIALS];

typedef struct overlap_test {
    const wavefunction *wave;
    shell_block monomials[2][MAX_L + 1]; /* [pure][l][function][monomial] */
    size_t *sample, columns;             /* the orbitals tested against all the others */
    double *c, *sc;                      /* C and S C, as [function][column] */
    double *row;                         /* one row of C^T S C */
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

static void add_multiple(double *to, double factor, const double *from, size_t count) {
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
    for (int32_t l = 0; l <= MAX_L; l++)
        tabulate_monomials(test, l, true);
    for (int32_t l = 0; l <= MAX_CARTESIAN_L; l++)
        tabulate_monomials(test, l, false);
    for (size_t column = 0; column < test->columns; column++) {
        const orbital *one = &wave->orbitals[test->sample[column]];
        const coefficient *listed = wave->coefficients + one->first_coefficient;
        for (size_t i = 0; i < one->coefficient_count; i++)
            test->c[listed[i].function * test->columns + column] = listed[i].value;
    }
    for (size_t a = 0; a < wave->shell_count; a++)
        for (size_t b = 0; b <= a; b++)
            apply_shell_pair(test, &wave->shells[a], &wave->shells[b]);
}

static outcome refuse(const wavefunction *wave, size_t which, size_t other, double overlap) {
    const phrase fault = which == other ? text_format("has the squared norm %.6g", overlap)
                                        : text_format("overlaps that of line %" PRId64 " by %.3g",
                                                      wave->orbitals[other].line, overlap);
    const char *cause = which + 1 == wave->orbital_count ? "cut short" : "damaged";
    return FAIL(OUTCOME_BAD_INPUT,
                "%s:%" PRId64 ": the orbitals are not orthonormal: this one %s. The file is %s, or "
                "in a dialect that is not read, such as ORCA's, Turbomole's, CFOUR's or xtb's",
                wave->source, wave->orbitals[which].line, fault.text, cause);
}

/* Against itself first. A pair that was sampled whole is tested from its later orbital, so that the
 * message names the first line at which the file goes wrong. */
static outcome check_row(const overlap_test *test, size_t which) {
    const wavefunction *wave = test->wave;
    const orbital *one = &wave->orbitals[which];
    const coefficient *listed = wave->coefficients + one->first_coefficient;
    const size_t n = test->columns;
    memset(test->row, 0, n * sizeof *test->row);
    for (size_t i = 0; i < one->coefficient_count; i++)
        add_multiple(test->row, listed[i].value, test->sc + listed[i].function * n, n);
    for (size_t column = n; column-- > 0;) {
        const size_t other = test->sample[column];
        if (wave->orbitals[other].spin != one->spin || (other > which && n == wave->orbital_count))
            continue;
        if (!(fabs(test->row[column] - (other == which)) <= ORTHONORMAL_TOLERANCE))
            return refuse(wave, which, other, test->row[column]);
    }
    return OUTCOME_OK;
}

static outcome run_test(overlap_test *test, const orbital *wanted) {
    const wavefunction *wave = test->wave;
    const size_t count = wave->orbital_count, functions = wave->function_count;
    const double each = (double)functions * (double)functions + (double)wave->coefficient_count;
    const size_t n = (size_t)fmin((double)count, fmax(LEAST_SAMPLE, AFFORDABLE_PRODUCTS / each));
    test->columns = n;
    test->sample = calloc(n, sizeof *test->sample);
    test->row = calloc(n, sizeof *test->row);
    test->c = calloc(n * functions, sizeof *test->c);
    test->sc = calloc(n * functions, sizeof *test->sc);
    if (!test->sample || !test->row || !test->c || !test->sc)
        return orbital_out_of_memory();
    for (size_t column = 0; column < n; column++)
        test->sample[column] = (column + 1) * count / n - 1;
    if (n < count)
        test->sample[0] = (size_t)(wanted - wave->orbitals);
    multiply_by_overlap(test);
    for (size_t i = 0; i < count; i++)
        TRY(check_row(test, i));
    return OUTCOME_OK;
}

outcome wavefunction_check_orthonormal(const wavefunction *wave, const orbital *wanted) {
    overlap_test test = {.wave = wave};
    const outcome result = run_test(&test, wanted);
    free(test.sample);
    free(test.row);
    free(test.c);
    free(test.sc);
    return result;
}
