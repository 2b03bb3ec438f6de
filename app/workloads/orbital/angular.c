#include "workloads/orbital/angular.h"

#include <math.h>
#include <stdlib.h>

static const char *const cartesian_order[MAX_L + 1] = {
    "",
    "x y z",
    "xx yy zz xy xz yz",
    "xxx yyy zzz xyy xxy xxz xzz yzz yyz xyz",
    "xxxx yyyy zzzz xxxy xxxz xyyy yyyz xzzz yzzz xxyy xxzz yyzz xxyz xyyz xyzz",
    ("zzzzz yzzzz yyzzz yyyzz yyyyz yyyyy xzzzz xyzzz xyyzz xyyyz xyyyy xxzzz xxyzz xxyyz xxyyy "
     "xxxzz xxxyz xxxyy xxxxz xxxxy xxxxx"),
};

double odd_factorial(int32_t n) {
    double product = 1;
    for (int32_t i = 2; i <= n; i++)
        product *= 2 * i - 1;
    return product;
}

static double factorial(int32_t n) {
    static const double values[2 * MAX_L + 1] = {1,   1,    2,     6,      24,     120,
                                                 720, 5040, 40320, 362880, 3628800};
    return values[n];
}

static double binomial(int32_t n, int32_t k) {
    return factorial(n) / (factorial(k) * factorial(n - k));
}

void angular_cartesian_powers(int32_t l, size_t function, int32_t powers[3]) {
    const char *name = cartesian_order[l] + function * (size_t)(l + 1);
    powers[0] = powers[1] = powers[2] = 0;
    for (int32_t i = 0; i < l; i++)
        powers[name[i] - 'x']++;
}

double angular_cartesian_norm(int32_t l, size_t function) {
    int32_t p[3];
    angular_cartesian_powers(l, function, p);
    const double own = odd_factorial(p[0]) * odd_factorial(p[1]) * odd_factorial(p[2]);
    return sqrt(odd_factorial(l) / own);
}

static void add_cartesian(int32_t l, size_t function, double weight, double *of_monomials) {
    int32_t p[3];
    angular_cartesian_powers(l, function, p);
    of_monomials[angular_monomial(p[1], p[2])] += weight * angular_cartesian_norm(l, function);
}

/* The real solid harmonics in closed form: Helgaker, Jorgensen and Olsen, Molecular
 * Electronic-Structure Theory, section 6.4.2. Here v is twice theirs. */
static void add_harmonic(int32_t l, int32_t signed_m, double weight, double *of_monomials) {
    const int32_t m = abs(signed_m);
    const double norm =
        sqrt(factorial(l + m) * factorial(l - m) * (m ? 2 : 1)) / ldexp(factorial(l), m);
    for (int32_t t = 0; 2 * t <= l - m; t++)
        for (int32_t u = 0; u <= t; u++)
            for (int32_t v = signed_m < 0; v <= m; v += 2) {
                const double ways =
                    binomial(l, t) * binomial(l - t, m + t) * binomial(t, u) * binomial(m, v);
                of_monomials[angular_monomial(2 * u + v, l - 2 * t - m)] +=
                    weight * norm * ldexp((t + v / 2) % 2 ? -ways : ways, -2 * t);
            }
}

void angular_add_monomials(int32_t l, bool pure, const double *of_functions, double *of_monomials) {
    for (size_t i = 0; i < angular_function_count(l, pure); i++) {
        if (pure)
            add_harmonic(l, angular_pure_m(i), of_functions[i], of_monomials);
        else
            add_cartesian(l, i, of_functions[i], of_monomials);
    }
}
