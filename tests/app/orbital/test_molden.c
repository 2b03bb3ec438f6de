#include "support/check.h"
#include "support/text.h"
#include "workloads/orbital/overlap.h"
#include "workloads/orbital/reference.h"
#include "workloads/orbital/wavefunction_file.h"

#include <stdio.h>

extern const char embedded_c60_molden[];

#define ATOM "[Atoms] AU\nH 1 1 0 0 0\n"
#define BASIS "[GTO]\n1 0\ns 1 1.00\n0.5 1.0\n\n"
#define ORBITAL "[MO]\nEne= -0.5\nSpin= Alpha\nOccup= 1\n1 1.0\n"

static wavefunction wave;
static double dense[MAX_FUNCTIONS];

static outcome load_bytes(const char *text, size_t bytes) {
    wavefunction_destroy(&wave);
    return wavefunction_read_text(text, bytes, "in", DIALECT_AUTO, &wave);
}

static outcome load_as(const char *text, dialect_kind dialect) {
    wavefunction_destroy(&wave);
    return wavefunction_read_text(text, strlen(text), "in", dialect, &wave);
}

static outcome load(const char *text) {
    return load_bytes(text, strlen(text));
}

static double value_at(size_t which, double x, double y, double z) {
    wavefunction_unpack(&wave, &wave.orbitals[which], dense);
    return orbital_at_point(&wave, dense, (double[]){x, y, z}).value;
}

static void spellings_of_one_file_agree(void **state) {
    (void)state;
    const char *const spellings[] = {
        "[Atoms] AU\nH 1 1 0 0 1\n" BASIS ORBITAL,
        ORBITAL BASIS "[Atoms] (Angs)\nH 1 1 0 0 0.529177210903",
        "\xef\xbb\xbf[ATOMS] au\r\n\r\n\th\t1\t1\t0\t0\t1.D0 \r\n [gto]\r\n1\r\nS 1\r\n5D-1 7\r\n"
        "[mo]\r\nENE=0\r\nSPIN = ALPHA\r\n1 +1",
        "[Title]\r[a] b\r[Atoms]AU\rH 1 1 0 0 1\r[GTO]\r1 0\rsp 1 0\r.5 1 1\r[MO]\rEne= 0\r1 1\r"
        "4 1.0-100\r[FREQ]\r1.0\r",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_ok(load(spellings[i]));
        assert_near(value_at(0, 1, 1, 0), pow(M_PI, -0.75) * exp(-1.5), 1e-14);
    }
}

static void flags_choose_pure_shells(void **state) {
    (void)state;
    const struct {
        const char *flags;
        size_t functions;
    } cases[] = {{"", 6 + 10 + 15},
                 {"[6d]\n[10f]\n[15g]", 6 + 10 + 15},
                 {"[5D]", 5 + 7 + 15},
                 {"[5D7F]", 5 + 7 + 15},
                 {"[5D10F]", 5 + 10 + 15},
                 {"[5d]\n[10f]", 5 + 10 + 15},
                 {"[7F]", 6 + 7 + 15},
                 {"[9G]", 6 + 10 + 9},
                 {"[5D]\n[7F]\n[9G]", 5 + 7 + 9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load(text_format(ATOM "[GTO]\n1 0\nd 1\n1 1\nf 1\n1 1\ng 1\n1 1\n" ORBITAL "%s",
                                   cases[i].flags)
                           .text));
        assert_int_equal(wave.function_count, cases[i].functions);
    }
}

/* The trapezoid rule is exact to rounding for Gaussians this wide. */
static double integral_of_square(void) {
    double sum = 0;
    for (int32_t i = 0; i < 27 * 27 * 27; i++) {
        const int32_t x = i / 729 - 13, y = i / 27 % 27 - 13, z = i % 27 - 13;
        sum += pow(value_at(0, 0.4 * x, 0.4 * y, 0.4 * z), 2);
    }
    return sum * pow(0.4, 3);
}

static void the_overlap_is_the_integral(void **state) {
    (void)state;
    const char *const pairs[][3] = {
        {"p", "d", ""}, {"f", "g", ""}, {"d", "f", "[5D]"}, {"g", "h", "[9G]"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const phrase text = text_format(
            "[Atoms] AU\nH 1 1 .1 -.2 .3\nH 2 1 -.4 .5 -.1\n[GTO]\n1 0\n%s 2\n1.1 .5\n.8 .6\n2 0\n"
            "%s 1\n.9 1\n%s\n[MO]\nEne= 0\n1 1\n2 -2\n3 3\n5 2\n7 1\n9 -1\n%s",
            pairs[i][0], pairs[i][1], pairs[i][2], i % 2 ? "12 2\n15 1\n20 -2\n" : "");
        assert_ok(load_as(text.text, DIALECT_STANDARD));
        assert_contains(wave.warning.text, "not orthonormal");
        const double norm = sqrt(integral_of_square());
        for (size_t j = 0; j < wave.function_count; j++)
            dense[j] = 1 / norm;
        overlap_fault fault;
        assert_ok(overlap_find_faults(&wave, (const double *[]){dense}, 1, &fault));
        assert_near(fault.error, 0, 1e-5);
    }
}

/* On one atom both signs are orthonormal, and one primitive hides the kind of contraction. */
static void orcas_signs_follow_the_title_or_the_norms(void **state) {
    (void)state;
    const char *const cases[][3] = {{"", "f 1\n0.8 1", "standard"},
                                    {"", "f 1\n0.8 0.8910599", "folded"},
                                    {"", "f 1\n0.8 3.4510603", "orca"},
                                    {"[Title]\nby orca_2mkl", "f 1\n0.8 2", "orca"},
                                    {"[Program] Orca", "f 1\n0.8 2", "orca"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load(text_format("[Molden Format]\n%s\n" ATOM
                                   "[GTO]\n1 0\n%s\n[5D]\n[MO]\nEne= 0\n6 1\n",
                                   cases[i][0], cases[i][1])
                           .text));
        assert_string_equal(wave.dialect, cases[i][2]);
        assert_int_equal(value_at(0, 1, 0, 0) < 0, strcmp(cases[i][2], "orca") == 0);
    }
}

static void dialects_that_fit_alike_and_differ_need_a_choice(void **state) {
    (void)state;
    const char *text = ATOM "[GTO]\n1 0\ns 1\n1 1\nd 1\n1 1\n[MO]\nEne= 0\n1 1\n5 0.0001\n";
    assert_int_equal(load(text), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "in:10: the orbitals fit both");
    assert_ok(load_as(text, DIALECT_TURBOMOLE));
    assert_near(wave.coefficients[1].value, sqrt(3) * 1e-4, 1e-15);
    assert_string_equal(wave.warning.text, "");
}

static void atoms_keep_their_element_and_lose_their_core(void **state) {
    (void)state;
    const struct {
        const char *rows;
        int32_t number;
        double charge;
    } cases[] = {{"I 1 25 0 0 0", 53, 25},
                 {"Bi2 1 5 0 0 0", 83, 5},
                 {"Ca 1 6 0 0 0", 6, 6},
                 {"HO 1 1 0 0 0", 1, 1},
                 {"Og 1 26 0 0 0", 118, 26},
                 {"ring 1 7 0 0 0", 7, 7},
                 {"O 1 0 0 0 0", 8, 0},
                 {"I 1 25 0 0 0\n[core]\n1 : 28", 53, 25},
                 {"PT_1 1 78 0 0 0\n[Core]\nN : 2\nPt:60", 78, 18},
                 {"Fe 1 26 0 0 0\n[Pseudo]\nFe 1 16", 26, 16},
                 {"Fe 1 26 0 0 0\n[Nval]\nFe 8", 26, 8}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load(text_format("[Atoms] AU\n%s\n" BASIS ORBITAL, cases[i].rows).text));
        assert_int_equal(wave.atoms[0].number, cases[i].number);
        assert_near(wave.atoms[0].charge, cases[i].charge, 0);
        assert_int_equal(!wavefunction_doubt_occupations(&wave).text[0], cases[i].charge == 1);
    }
}

static void labels_keep_their_case_and_empty_orbitals_their_place(void **state) {
    (void)state;
    assert_ok(load(ATOM BASIS "[MO]\nSym=\nOccup= 0\n1 0.0\n Sym= 2 E1g\x1b\nOccup= 1\n1-1.0\n"));
    assert_string_equal(wave.orbitals[0].symmetry, "");
    assert_string_equal(wave.orbitals[1].symmetry, "2E1g?");
    assert_true(value_at(1, 0, 0, 0) < 0);
}

static void bad_files_are_refused_at_their_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "in:1: not a Molden or fchk file"},
        {ATOM ORBITAL, "in:7: the file ends with no [GTO]"},
        {"[Atoms]\n", "in:1: [Atoms] must be followed by its unit"},
        {"[Atoms] AU\nH 1 1 0 0 nan\n", "in:2: expected an atom"},
        {"[Atoms] AU\nH 1 1 0 0 1,5\n", "in:2: expected an atom"},
        {ATOM "[STO]\n", "in:3: Slater"},
        {ATOM "[GTO]\n1 0\ns 2000000000 1.00\n", "in:5: expected a shell's count"},
        {ATOM "[GTO]\n1 0\ni 1 1.00\n", "in:5: expected a shell"},
        {ATOM "[GTO]\n1 0\ns 1 1.24\n", "in:5: a shell's scale"},
        {ATOM "[GTO]\ns 1\n", "in:4: a shell comes before"},
        {ATOM "[GTO]\n1 0\ns 1\n-1 1\n", "in:6: expected a primitive"},
        {ATOM "[GTO]\n1 0\ns 2\n1 1\n" ORBITAL, "in:7: the shell before this line lacks 1"},
        {ATOM "[GTO]\n1 0\ns 1\n1 0\n" ORBITAL, "in:5: this shell is zero"},
        {ATOM "[GTO]\n2 0\ns 1\n1 1\n" ORBITAL, "in:5: this shell is on atom 2"},
        {ATOM "[Core]\n1 : x\n", "in:4: expected an atom's index or an element"},
        {ATOM "[Core]\n2 : 2\n" BASIS ORBITAL, "in:4: this row is for atom 2"},
        {ATOM "[Core]\nH : 2\n" BASIS ORBITAL, "in:4: 2 electrons are too many"},
        {ATOM ATOM, "in:3: another [Atoms]"},
        {ATOM BASIS ORBITAL ATOM BASIS ORBITAL, "in:13: a second document"},
        {ATOM BASIS ORBITAL "[GTO]\n1 0\ns 1\n0.6 1\n[MO]\nSpin= Beta\n1 1\n",
         "in:13: a second document"},
        {ATOM BASIS "[MO]\nEne= 0\n1 0\n", "in:9: every orbital is zero"},
        {ATOM BASIS ORBITAL "2 0.0\n", "in:13: function 2 is past the basis"},
        {ATOM BASIS ORBITAL "1 1.0\n", "in:13: this orbital lists function 1 twice"},
        {ATOM BASIS ORBITAL "Spin= up\n", "in:13: Spin= must be"},
        {ATOM BASIS ORBITAL ATOM, "in:13: a second document"},
        {ATOM BASIS ORBITAL "Ene= 1\n1 1.0\n", "in:13: the orbitals are not orthonormal"},
        {ATOM BASIS "[MO]\nEne= 1\n1 1.0001\n", "in:9: the orbitals are not orthonormal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(load(cases[i][0]), OUTCOME_BAD_INPUT);
        assert_contains(failure_message(), cases[i][1]);
    }
}

/* Two orbitals whose later coefficients are too small for their loss to show in the norm. */
static size_t write_dense_file(char *text, size_t *between_orbitals) {
    char *at =
        text + sprintf(text, ATOM "[GTO]\n1 0\np 2 1.00\n2.0 0.5\n0.5 0.5\nf 1 1.00\n1.0 1.0\n"
                                  "[7F]\n[MO]\n");
    for (int32_t which = 1; which <= 2; which++) {
        *between_orbitals = (size_t)(at - text);
        at += sprintf(at, "Ene= -0.5\nSpin= Alpha\nOccup= 2.0\n");
        for (int32_t i = 1; i <= 10; i++)
            at += sprintf(at, "%d %.8f\n", i, i == which ? 1 : 1.234e-5);
    }
    return (size_t)(at - text);
}

static void a_cut_is_found_unless_it_falls_between_orbitals(void **state) {
    (void)state;
    char text[1024];
    size_t between;
    const size_t bytes = write_dense_file(text, &between);
    const size_t first_unsure = (size_t)(strstr(text, "\n1 1.0000") - text);
    for (size_t cut = 0; cut <= bytes; cut++) {
        /* One orbital that stops early is a valid sparse file, if its norm holds. */
        if (cut > first_unsure && cut <= between)
            continue;
        const outcome wanted = cut + 1 >= bytes ? OUTCOME_OK : OUTCOME_BAD_INPUT;
        require(load_bytes(text, cut) == wanted, "cut at %zu: %s", cut, failure_message());
        if (wanted != OUTCOME_OK)
            assert_true(strtol(failure_message() + strlen("in:"), NULL, 10) > 0);
    }
}

static void the_reference_gives_the_values_of_c60(void **state) {
    (void)state;
    assert_ok(load(embedded_c60_molden));
    assert_near(value_at(4, 5.0396, 1.2930, 3.0249), 5.51833472010e-02, 1e-11);
    assert_near(value_at(5, -6.5296, 1.4686, -2.6609), 2.64903112441e-02, 1e-11);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_file_agree),
        cmocka_unit_test(flags_choose_pure_shells),
        cmocka_unit_test(the_overlap_is_the_integral),
        cmocka_unit_test(orcas_signs_follow_the_title_or_the_norms),
        cmocka_unit_test(dialects_that_fit_alike_and_differ_need_a_choice),
        cmocka_unit_test(atoms_keep_their_element_and_lose_their_core),
        cmocka_unit_test(labels_keep_their_case_and_empty_orbitals_their_place),
        cmocka_unit_test(bad_files_are_refused_at_their_line),
        cmocka_unit_test(a_cut_is_found_unless_it_falls_between_orbitals),
        cmocka_unit_test(the_reference_gives_the_values_of_c60),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wavefunction_destroy(&wave);
    return failures;
}
