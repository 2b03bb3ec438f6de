#include "support/check.h"
#include "support/demangle.h"

static void functions_are_named_as_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute(int, int)"},
        {"_Z5relaxPd._omp_fn.1", "relax(double*)"},
        {"_ZL4stepi.constprop.0.isra.0.cold", "step(int)"},
        {"solve.omp_outlined_debug__", "solve"},
        {".omp_outlined..3", UNNAMED_OPENMP_REGION},
        {"__flow_MOD_advect._omp_fn.0", "flow::advect"},
        {"_QMflowPadvect", "flow::advect"},
        {"hr_avx512_axpy", "axpy"},
        {"dgemm_", "dgemm"},
        {"contained.12", "contained"},
        {"MAIN__", "MAIN"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__sin_fma", "__sin_fma"},
        {"_Znonsense", "_Znonsense"},
        {"f", "f"}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        char *name = demangle_function(cases[k][0]);
        assert_string_equal(name, cases[k][1]);
        free(name);
    }
    assert_null(demangle("f"));
}

static void names_lose_their_least_parts_first(void **state) {
    (void)state;
    static const char kernel[] = "void at::native::fill<4, at::Add<float, int> >(int, char**)";
    static const struct {
        const char *name;
        size_t width;
        const char *shortened;
    } cases[] = {
        {kernel, 100, kernel},
        {kernel, 50, "at::native::fill<4, at::Add<float, int> >"},
        {kernel, 35, "at::native::fill<4, at::Add<...> >"},
        {kernel, 25, "at::native::fill<...>"},
        {kernel, 10, "fill<...>"},
        {kernel, 6, "fil..."},
        {kernel, 0, ""},
        {"(anonymous namespace)::Grid::size(int) const", 20, "Grid::size"},
        {"bool Key::operator< <int>(Key const&) const", 25, "Key::operator< <int>"},
        {"go(int)::{lambda(long)#1}::operator()(long) const", 30, "go::{lambda#1}::operator()"},
        {"mesh::refine(int, double const*) (mesh.cpp:12)", 30, "mesh::refine (mesh.cpp:12)"},
        {"read the input (twice over)", 17, "read the input..."},
        {"\xc3\xa9t\xc3\xa9 chaud", 7, "\xc3\xa9t..."}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const phrase shortened = shorten_name(cases[k].name, cases[k].width);
        assert_string_equal(shortened.text, cases[k].shortened);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_are_named_as_written),
                                       cmocka_unit_test(names_lose_their_least_parts_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
