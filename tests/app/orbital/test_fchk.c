#include "support/check.h"
#include "workloads/orbital/wavefunction_file.h"

#include <stdio.h>

static const char whole[] = "\n"
                            "SP        ROHF                          Gen\n"
                            "Number of alpha electrons      I       2\n"
                            "Number of beta electrons       I       1\n"
                            "Number of basis functions      I       4\n"
                            "Route                          C   N=  1\n"
                            "#p rohf/gen\n"
                            "Atomic numbers                 I   N=  2\n"
                            "  13  1\n"
                            "Nuclear charges                R   N=  2\n"
                            "  3.0E+00 0.0E+00\n"
                            "Current cartesian coordinates  R   N=  6\n"
                            "  0.0E+00 0.0E+00 0.0E+00 0.0E+00 0.0E+00\n"
                            "  2.5E+00\n"
                            "Shell types                    I   N=  2\n"
                            "  0  1\n"
                            "Number of primitives per shell I   N=  2\n"
                            "  1   1\n"
                            "Shell to atom map              I   N=  2\n"
                            "  1 1\n"
                            "Primitive exponents            R   N=  2\n"
                            "  5.0E-01 6.0E-01\n"
                            "Contraction coefficients       R   N=  2\n"
                            "  1.0E+00 1.0E+00\n"
                            "Dipole Moment                  R   N=  3\n"
                            "  0.0E+00 0.0E+00 0.0E+00\n"
                            "Alpha Orbital Energies         R   N=  3\n"
                            " -4.0E-01 -2.0E-01 1.0E-01\n"
                            "Alpha MO coefficients          R   N= 12\n"
                            "  1.0E+00 0.0E+00 0.0E+00 0.0E+00 0.0E+00\n"
                            "  1.0E+00 0.0E+00 0.0E+00 0.0E+00 0.0E+00\n"
                            "  1.0E+00 1.0E-09\n";
static wavefunction wave;

static outcome load(const char *text, size_t bytes) {
    wavefunction_destroy(&wave);
    return wavefunction_read_text(text, bytes, "in", DIALECT_AUTO, &wave);
}

static void an_open_shell_with_a_core_potential_and_a_ghost(void **state) {
    (void)state;
    assert_ok(load(whole, strlen(whole)));
    assert_string_equal(wave.format, "fchk");
    assert_true(wave.atoms[0].number == 13 && wave.atoms[0].charge == 3);
    assert_true(wave.atoms[1].number == 1 && wave.atoms[1].charge == 0 &&
                wave.atoms[1].at[2] == 2.5);
    assert_int_equal(wave.orbital_count, 3);
    for (int32_t i = 0; i < 3; i++)
        assert_true(wave.orbitals[i].occupation == 2 - i && wave.orbitals[i].spin == SPIN_ALPHA);
    assert_true(wave.orbitals[1].energy == -0.2);
    assert_string_equal(wavefunction_doubt_occupations(&wave).text, "");
}

static void bad_records_are_refused_at_their_line(void **state) {
    (void)state;
    const char *const cases[][3] = {
        {"N= 12", "N= 99999999999999999999", "in:29: 'Alpha MO coefficients' claims"},
        {"N= 12", "N= -1", "in:29: 'Alpha MO coefficients' claims"},
        {"N= 12", "N= 2000000000", "in:32: 'Alpha MO coefficients' ends after 12"},
        {"N= 12", "N= 11", "in:32: 'Alpha MO coefficients' has more than"},
        {"I       4", "I 2000000000", "in:5: expected a whole number from 1 to 50000"},
        {"I       4", "I       5", "in:5: the file states 5 basis functions"},
        {"  0  1\n", "  0  6\n", "beyond h"},
        {"  0  1\n", "  0  -1\n", "in:32: the file ends with no 'P(S=P)"},
        {"  1   1\n", "  1   2\n", "in:21: 'Primitive exponents' has 2 values"},
        {"  1 1\n", "  1 3\n", "in:19: a shell is on atom 3"},
        {"5.0E-01", "-5.0E-01", "in:22: expected a number"},
        {"2.5E+00", "NaN", "in:14: expected a number"},
        {"Dipole Moment", "Shell types", "in:25: a second 'Shell types'"},
        {"Dipole Moment", "Beta Orbital Energies", "in:32: the file ends with no 'Beta MO"},
        {"1.0E-09", "1.0E-01", "in:31: the orbitals are not orthonormal"},
        {"1.0E-09", "1.0E-09\nTotal SCF Density R N= 10\n1.0E+00", "in:34: the file ends within"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[2 * sizeof whole];
        const char *at = strstr(whole, cases[i][0]);
        snprintf(text, sizeof text, "%.*s%s%s", (int)(at - whole), whole, cases[i][1],
                 at + strlen(cases[i][0]));
        assert_int_equal(load(text, strlen(text)), OUTCOME_BAD_INPUT);
        assert_contains(failure_message(), cases[i][2]);
    }
}

static void every_cut_is_found(void **state) {
    (void)state;
    for (size_t cut = 0; cut + 1 < strlen(whole); cut++) {
        require(load(whole, cut) == OUTCOME_BAD_INPUT, "a cut at %zu passed", cut);
        assert_true(strtol(failure_message() + strlen("in:"), NULL, 10) > 0);
    }
    assert_ok(load(whole, strlen(whole) - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_shell_with_a_core_potential_and_a_ghost),
        cmocka_unit_test(bad_records_are_refused_at_their_line),
        cmocka_unit_test(every_cut_is_found),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wavefunction_destroy(&wave);
    return failures;
}
