/* The angular parts of a shell's functions, as polynomials in x, y and z. Each has the norm of x^l
 * on the sphere. Functions come in Molden's order, and Cartesian h, which Molden lacks, in
 * Gaussian's. */
#ifndef APP_WORKLOADS_ORBITAL_ANGULAR_H
#define APP_WORKLOADS_ORBITAL_ANGULAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_L = 5, MAX_MONOMIALS = (MAX_L + 1) * (MAX_L + 2) / 2 };

/* (2n - 1)!! */
double odd_factorial(int32_t n);

static inline size_t angular_function_count(int32_t l, bool pure) {
    return (size_t)(pure ? 2 * l + 1 : (l + 1) * (l + 2) / 2);
}

/* The powers of x, y and z in one function of a Cartesian shell. */
void angular_cartesian_powers(int32_t l, size_t function, int32_t powers[3]);

/* What gives that monomial the norm of x^l. */
double angular_cartesian_norm(int32_t l, size_t function);

/* The m of one function of a pure shell: 0, 1, -1, 2, -2 and so on. */
static inline int32_t angular_pure_m(size_t function) {
    return function % 2 ? (int32_t)(function + 1) / 2 : -(int32_t)function / 2;
}

/* Where x^(l-j-k) y^j z^k stands among the monomials of any degree l. */
static inline size_t angular_monomial(int32_t j, int32_t k) {
    const int32_t place = (j + k) * (j + k + 1) / 2 + k;
    return (size_t)place;
}

/* Adds a combination of a shell's functions to the coefficients of its monomials. */
void angular_add_monomials(int32_t l, bool pure, const double *of_functions, double *of_monomials);

#endif
