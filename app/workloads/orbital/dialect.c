/* A dialect is a meaning for the contraction coefficients, and a factor on each function. Only the
 * first changes the overlap matrix, so at most two passes over it test them all. */
#include "workloads/orbital/dialect.h"

#include "workloads/orbital/angular.h"
#include "workloads/orbital/contraction.h"
#include "workloads/orbital/overlap.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DIALECTS = DIALECT_AUTO };
/* Readings whose coefficients differ by less than this are one reading. */
#define SAME_VALUES 1e-6
#define NORM_TOLERANCE 1e-3

static const char *const names[DIALECTS] = {
    [DIALECT_STANDARD] = "standard", [DIALECT_FOLDED] = "folded",
    [DIALECT_ORCA] = "orca",         [DIALECT_PSI4_1_3] = "psi4-1.3",
    [DIALECT_PSI4_OLD] = "psi4-old", [DIALECT_TURBOMOLE] = "turbomole",
    [DIALECT_CFOUR] = "cfour",
};

typedef struct candidate {
    dialect_kind dialect;
    bool likely;    /* by the file's title and the norms of its shells */
    double *scales; /* of each function's coefficients */
    overlap_fault fault;
} candidate;

typedef struct search {
    wavefunction *wave;
    primitive *bases[CONTRACTION_KINDS];
    double *reach;                  /* each function's largest coefficient */
    double *scales;                 /* [dialect][function] */
    candidate candidates[DIALECTS]; /* no two alike, and the likely ones first */
    size_t count;
} search;

outcome dialect_option(const options *given, dialect_kind *dialect) {
    size_t chosen = DIALECT_AUTO;
    TRY(options_choice(given, "dialect", names, DIALECTS, &chosen));
    *dialect = (dialect_kind)chosen;
    return OUTCOME_OK;
}

static contraction_kind contraction_of(dialect_kind dialect) {
    const bool folded =
        dialect == DIALECT_FOLDED || dialect == DIALECT_ORCA || dialect == DIALECT_PSI4_OLD;
    return folded ? CONTRACTION_FOLDED : CONTRACTION_PLAIN;
}

/* The dialect's function over that of angular.h. */
static double function_scale(dialect_kind dialect, const shell *one, size_t function) {
    if (one->pure) {
        const int32_t m = abs(angular_pure_m(function));
        return dialect == DIALECT_ORCA && (m == 3 || m == 4) ? -1 : 1;
    }
    const bool bare =
        dialect == DIALECT_PSI4_1_3 || dialect == DIALECT_PSI4_OLD || dialect == DIALECT_CFOUR;
    const bool enlarged = dialect == DIALECT_TURBOMOLE || dialect == DIALECT_CFOUR;
    return (enlarged ? sqrt(odd_factorial(one->l)) : 1) /
           (bare ? angular_cartesian_norm(one->l, function) : 1);
}

static bool norms_are(const wavefunction *wave, contraction_kind kind,
                      const double squares[MAX_L + 1]) {
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++)
        if (fabs(contraction_norm(wave, one, kind) / sqrt(squares[one->l]) - 1) > NORM_TOLERANCE)
            return false;
    return true;
}

/* Those who fold the norm in also normalise the contraction, and ORCA then multiplies it by a
 * constant. Plain contractions come with any norm. */
static void weigh_evidence(const wavefunction *wave, writer_clue writer, bool likely[DIALECTS]) {
    static const double ones[MAX_L + 1] = {1, 1, 1, 1, 1, 1},
                                     orcas[MAX_L + 1] = {1, 1, 3, 15, 35, 1};
    const bool orca = writer == WRITER_ORCA || norms_are(wave, CONTRACTION_FOLDED, orcas);
    const bool folded = writer != WRITER_ORCA && norms_are(wave, CONTRACTION_FOLDED, ones);
    const bool plain = (!orca && !folded) || norms_are(wave, CONTRACTION_PLAIN, ones);
    for (dialect_kind i = 0; i < DIALECT_AUTO; i++)
        likely[i] = i == DIALECT_ORCA                         ? orca
                    : contraction_of(i) == CONTRACTION_FOLDED ? folded
                                                              : plain;
}

static bool give_same_values(const search *self, const candidate *a, const candidate *b) {
    const wavefunction *wave = self->wave;
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++) {
        const double apart = contraction_distance(one, self->bases[contraction_of(a->dialect)],
                                                  self->bases[contraction_of(b->dialect)]);
        const size_t end = one->first_function + angular_function_count(one->l, one->pure);
        for (size_t i = one->first_function; i < end; i++)
            if (self->reach[i] * (apart + fabs(a->scales[i] - b->scales[i])) > SAME_VALUES)
                return false;
    }
    return true;
}

static void add_candidate(search *self, dialect_kind dialect, bool likely) {
    const wavefunction *wave = self->wave;
    const candidate added = {
        dialect, likely, self->scales + dialect * wave->function_count, {.error = HUGE_VAL}};
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++)
        for (size_t i = 0; i < angular_function_count(one->l, one->pure); i++)
            added.scales[one->first_function + i] = function_scale(dialect, one, i);
    for (size_t i = 0; i < self->count; i++)
        if (give_same_values(self, &self->candidates[i], &added))
            return;
    self->candidates[self->count++] = added;
}

static void add_all_candidates(search *self, writer_clue writer) {
    const wavefunction *wave = self->wave;
    bool likely[DIALECTS];
    weigh_evidence(wave, writer, likely);
    for (size_t i = 0; i < wave->coefficient_count; i++) {
        double *reach = &self->reach[wave->coefficients[i].function];
        *reach = fmax(*reach, fabs(wave->coefficients[i].value));
    }
    for (dialect_kind i = 0; i < DIALECT_AUTO; i++)
        if (likely[i])
            add_candidate(self, i, true);
    for (dialect_kind i = 0; i < DIALECT_AUTO; i++)
        if (!likely[i])
            add_candidate(self, i, false);
}

static bool fits(const candidate *one) {
    return one->fault.error <= ORTHONORMAL_TOLERANCE;
}

static outcome test_contraction(search *self, contraction_kind kind) {
    const double *scales[DIALECTS];
    candidate *tested[DIALECTS];
    overlap_fault faults[DIALECTS];
    size_t count = 0;
    for (candidate *one = self->candidates; one < self->candidates + self->count; one++)
        if (contraction_of(one->dialect) == kind) {
            scales[count] = one->scales;
            tested[count++] = one;
        }
    wavefunction reading = *self->wave;
    reading.primitives = self->bases[kind];
    if (count > 0)
        TRY(overlap_find_faults(&reading, scales, count, faults));
    for (size_t i = 0; i < count; i++)
        tested[i]->fault = faults[i];
    return OUTCOME_OK;
}

/* The second pass is spared when a likely dialect fits and it would test no other. */
static outcome test_candidates(search *self) {
    const contraction_kind first = contraction_of(self->candidates[0].dialect);
    TRY(test_contraction(self, first));
    bool settled = false, contested = false;
    for (const candidate *one = self->candidates; one < self->candidates + self->count; one++) {
        settled = settled || (one->likely && fits(one));
        contested = contested || (one->likely && contraction_of(one->dialect) != first);
    }
    if (settled && !contested)
        return OUTCOME_OK;
    return test_contraction(self,
                            first == CONTRACTION_PLAIN ? CONTRACTION_FOLDED : CONTRACTION_PLAIN);
}

static const candidate *nearest(const search *self) {
    const candidate *best = self->candidates;
    for (size_t i = 1; i < self->count; i++)
        if (self->candidates[i].fault.error < best->fault.error)
            best = &self->candidates[i];
    return best;
}

static outcome refuse_all(const wavefunction *wave, const candidate *best) {
    return FAIL(OUTCOME_BAD_INPUT,
                "%s:%" PRId64
                ": the orbitals are not orthonormal in any dialect of %s: in the nearest, %s, "
                "this one is off by %.2g. Check that the file is whole, and a Molden file's flags "
                "such as [5D] and [9G]. For orbitals that are not meant to be orthonormal, name "
                "the --dialect",
                wave->source, wave->orbitals[best->fault.orbital].line, wave->format,
                names[best->dialect], best->fault.error);
}

/* Of those that fit, one with a hundred times the least error is out, and then an unlikely one. */
static outcome choose(const search *self, const candidate **chosen) {
    const candidate *best = nearest(self);
    if (!fits(best))
        return refuse_all(self->wave, best);
    const double worst = fmax(100 * best->fault.error, SAME_VALUES);
    const candidate *first = NULL;
    for (const candidate *one = self->candidates; one < self->candidates + self->count; one++) {
        if (!fits(one) || one->fault.error > worst || (first && first->likely && !one->likely))
            continue;
        if (first)
            return FAIL(OUTCOME_BAD_INPUT,
                        "%s:%" PRId64 ": the orbitals fit both the dialects %s and %s, which give "
                        "different values: choose with --dialect",
                        self->wave->source, self->wave->orbitals[0].line, names[first->dialect],
                        names[one->dialect]);
        *chosen = first = one;
    }
    return OUTCOME_OK;
}

static void adopt(const search *self, const candidate *chosen) {
    wavefunction *wave = self->wave;
    memcpy(wave->primitives, self->bases[contraction_of(chosen->dialect)],
           wave->primitive_count * sizeof(primitive));
    for (size_t i = 0; i < wave->coefficient_count; i++)
        wave->coefficients[i].value *= chosen->scales[wave->coefficients[i].function];
    wave->dialect = names[chosen->dialect];
    if (!fits(chosen))
        wave->warning = text_format(
            "the orbitals are not orthonormal in the dialect %s: that of line %" PRId64
            " is off by %.2g. They are used as they are",
            wave->dialect, wave->orbitals[chosen->fault.orbital].line, chosen->fault.error);
}

static outcome run_search(search *self, dialect_kind dialect, writer_clue writer) {
    for (contraction_kind kind = 0; kind < CONTRACTION_KINDS; kind++)
        TRY(contraction_normalise(self->wave, kind, self->bases[kind]));
    if (dialect != DIALECT_AUTO || writer == WRITER_FCHK)
        add_candidate(self, dialect == DIALECT_AUTO ? DIALECT_STANDARD : dialect, true);
    else
        add_all_candidates(self, writer);
    TRY(test_candidates(self));
    const candidate *chosen = self->candidates;
    if (dialect == DIALECT_AUTO)
        TRY(choose(self, &chosen));
    adopt(self, chosen);
    return OUTCOME_OK;
}

outcome dialect_apply(wavefunction *wave, dialect_kind dialect, writer_clue writer) {
    primitive *bases = calloc(CONTRACTION_KINDS * wave->primitive_count, sizeof *bases);
    double *numbers = calloc((1 + DIALECTS) * wave->function_count, sizeof *numbers);
    outcome result = OUTCOME_OK;
    if (bases && numbers) {
        search self = {.wave = wave,
                       .bases = {bases, bases + wave->primitive_count},
                       .reach = numbers,
                       .scales = numbers + wave->function_count};
        result = run_search(&self, dialect, writer);
    } else {
        result = orbital_out_of_memory();
    }
    free(bases);
    free(numbers);
    return result;
}
