/* Files that other programs wrote, against values that other programs computed from them. */
#include "support/devices.h"
#include "workloads/orbital/evaluator.h"
#include "workloads/orbital/reference.h"
#include "workloads/orbital/wavefunction_file.h"

#include <glob.h>

static glob_t tables;

static const char *dialect_of(const char *path) {
    static const char *const writers[][2] = {{"orca_", "orca"},           {"psi4old_", "folded"},
                                             {"made_xtb_", "folded"},     {"psi4_132_", "psi4-1.3"},
                                             {"turbomole_", "turbomole"}, {"cfour_", "cfour"}};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strncmp(strrchr(path, '/') + 1, writers[i][0], strlen(writers[i][0])) == 0)
            return writers[i][1];
    return "standard";
}

/* The point is put at index (1, 2, 3) of a small grid. */
static float on_a_grid(const wavefunction *wave, const double *dense, const double at[3]) {
    const orbital_grid grid = {{2, 4, 5}, {at[0] - 0.25, at[1] - 0.5, at[2] - 0.75}, 0.25};
    orbital_expansion expansion;
    orbital_evaluator evaluator;
    float value, *values = test_alloc(HR_MEMORY_DEVICE, orbital_grid_bytes(&grid));
    assert_ok(orbital_expand(wave, dense, &expansion));
    assert_ok(orbital_evaluator_create(test_device, test_stream, &expansion, &grid, &evaluator));
    assert_ok(orbital_queue_tables(&evaluator));
    assert_ok(orbital_queue_layers(&evaluator, 0, 1, values));
    test_copy(&value, values + orbital_grid_plane(&grid) + 2 * orbital_grid_pitch(&grid) + 3,
              sizeof value);
    orbital_evaluator_destroy(&evaluator);
    orbital_expansion_destroy(&expansion);
    hr_free(test_device, values);
    return value;
}

static const orbital *orbital_numbered(const wavefunction *wave, long number, const char *spin) {
    const orbital *one = wave->orbitals;
    for (; one < wave->orbitals + wave->orbital_count; one++)
        if (strcmp(spin_names[one->spin], spin) == 0 && --number == 0)
            break;
    require(number == 0, "%s lacks an orbital", wave->source);
    return one;
}

/* A row is the orbital, its spin, x, y, z and the value. */
static void check_row(const wavefunction *wave, char *row) {
    static double dense[MAX_FUNCTIONS];
    const long number = strtol(strsep(&row, "\t"), NULL, 10);
    wavefunction_unpack(wave, orbital_numbered(wave, number, strsep(&row, "\t")), dense);
    double at[4];
    for (size_t i = 0; i < COUNT_OF(at); i++)
        at[i] = strtod(row, &row);
    const double want = at[3], got = on_a_grid(wave, dense, at),
                 exact = orbital_at_point(wave, dense, at).value;
    require(fabs(got - want) <= 2e-6 + 2e-5 * fabs(want) && fabs(exact - want) <= 1e-6,
            "%s: orbital %ld is %.9g on a grid and %.9g at the point, not %.9g", wave->source,
            number, got, exact, want);
}

static void check_table(const char *table) {
    char path[4096], row[1024];
    const int stem = (int)(strlen(table) - strlen("expected.tsv"));
    snprintf(path, sizeof path, "%.*s%s", stem, table,
             strstr(table, "/gaussian_") ? "fchk" : "molden");
    wavefunction wave;
    assert_ok(wavefunction_read_file(path, DIALECT_AUTO, &wave));
    require(strcmp(wave.dialect, dialect_of(path)) == 0, "%s was read as %s", path, wave.dialect);
    FILE *stream = fopen(table, "re");
    require(stream, "cannot read %s", table);
    int32_t rows = 0;
    while (fgets(row, sizeof row, stream))
        if (row[0] != '#') {
            check_row(&wave, row);
            rows++;
        }
    fclose(stream);
    assert_true(rows >= 24);
    wavefunction_destroy(&wave);
}

static void every_file_gives_its_values_with_no_dialect_named(void **state) {
    (void)state;
    assert_true(tables.gl_pathc >= 22);
    for (size_t i = 0; i < tables.gl_pathc; i++)
        check_table(tables.gl_pathv[i]);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_gives_its_values_with_no_dialect_named),
    };
    const char *folder = getenv("HEADROOM_TEST_DATA");
    if (!folder || !folder[0]) {
        fputs("HEADROOM_TEST_DATA is not set\n", stderr);
        return EXIT_SKIPPED;
    }
    test_device_open(argc, argv);
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/orbitals/{,public/}*.expected.tsv", folder);
    glob(pattern, GLOB_BRACE, NULL, &tables);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&tables);
    return test_device_close(failures);
}
