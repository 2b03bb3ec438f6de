#include "workloads/orbital/reference.h"

#include "workloads/orbital/angular.h"

#include <math.h>
#include <stdlib.h>

static double cartesian_part(int32_t l, size_t function, const double d[3]) {
    int32_t powers[3];
    angular_cartesian_powers(l, function, powers);
    double product = 1, squared_norm = odd_factorial(l);
    for (size_t axis = 0; axis < 3; axis++)
        for (int32_t power = 1; power <= powers[axis]; power++) {
            product *= d[axis];
            squared_norm /= 2 * power - 1;
        }
    return product * sqrt(squared_norm);
}

/* r^l P_l^m(cos theta) by the recurrence in l, times cos(m phi) or sin(|m| phi). */
static double pure_part(int32_t l, int32_t signed_m, const double d[3], double r2) {
    const int32_t m = abs(signed_m);
    double lower = 0, legendre = odd_factorial(m) * pow(hypot(d[0], d[1]), m);
    for (int32_t n = m + 1; n <= l; n++) {
        const double next = ((2 * n - 1) * d[2] * legendre - (n + m - 1) * r2 * lower) / (n - m);
        lower = legendre;
        legendre = next;
    }
    const double norm = sqrt((m ? 2 : 1) * tgamma(l - m + 1) / tgamma(l + m + 1));
    const double angle = m * atan2(d[1], d[0]);
    return norm * legendre * (signed_m < 0 ? sin(angle) : cos(angle));
}

static point_value radial_part(const primitive *list, size_t count, double r2) {
    point_value sum = {0};
    for (size_t i = 0; i < count; i++) {
        /* Past this exp() gives zero, slowly. */
        if (list[i].exponent * r2 > 746)
            continue;
        const double term = list[i].weight * exp(-list[i].exponent * r2);
        sum.value += term;
        sum.magnitude += fabs(term);
    }
    return sum;
}

point_value orbital_at_point(const wavefunction *wave, const double *dense, const double at[3]) {
    point_value sum = {0};
    for (const shell *one = wave->shells; one < wave->shells + wave->shell_count; one++) {
        const double *centre = wave->atoms[one->atom].at;
        const double d[3] = {at[0] - centre[0], at[1] - centre[1], at[2] - centre[2]};
        const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        const point_value radial =
            radial_part(wave->primitives + one->first_primitive, one->primitive_count, r2);
        if (radial.magnitude == 0)
            continue;
        const double largest = radial.magnitude * pow(r2, one->l / 2.0);
        for (size_t i = 0; i < angular_function_count(one->l, one->pure); i++) {
            const double weight = dense[one->first_function + i];
            sum.value += weight * radial.value *
                         (one->pure ? pure_part(one->l, angular_pure_m(i), d, r2)
                                    : cartesian_part(one->l, i, d));
            sum.magnitude += fabs(weight) * largest;
        }
    }
    return sum;
}
