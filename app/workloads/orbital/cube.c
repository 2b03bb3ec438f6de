#include "workloads/orbital/cube.h"

#include <math.h>
#include <string.h>

void cube_write_header(FILE *out, const char *title, const wavefunction *wave,
                       const orbital_grid *grid) {
    const double *origin = grid->origin, step = grid->spacing;
    fprintf(out, "%.80s\nWritten by Headroom. Lengths in bohr; x is the outer loop, z the inner.\n",
            title);
    fprintf(out, "%5zu %11.6f %11.6f %11.6f\n", wave->atom_count, origin[0], origin[1], origin[2]);
    for (size_t axis = 0; axis < 3; axis++)
        fprintf(out, "%5d %11.6f %11.6f %11.6f\n", grid->points[axis], axis == 0 ? step : 0,
                axis == 1 ? step : 0, axis == 2 ? step : 0);
    for (const nucleus *atom = wave->atoms; atom < wave->atoms + wave->atom_count; atom++)
        fprintf(out, "%5d %11.6f %11.6f %11.6f %11.6f\n", atom->number, (double)atom->number,
                atom->at[0], atom->at[1], atom->at[2]);
}

/* Entry i scales a number of decimal exponent 5 - i to six digits before the point. */
#define TEN_POWERS(t)                                                                              \
    1e##t##0, 1e##t##1, 1e##t##2, 1e##t##3, 1e##t##4, 1e##t##5, 1e##t##6, 1e##t##7, 1e##t##8,      \
        1e##t##9
static const double powers_of_ten[] = {TEN_POWERS(0), TEN_POWERS(1), TEN_POWERS(2),
                                       TEN_POWERS(3), TEN_POWERS(4), 1e50};

/* The six digits and the exponent of a magnitude. False where only printf can be trusted: outside
 * the range of orbitals, and so near a tie that rounding in the product could decide it. */
static bool to_decimal(float magnitude, uint32_t *digits, int32_t *exponent) {
    if (!(magnitude >= 0x1p-126F && magnitude < 1e4F))
        return false;
    int32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    /* 1233 / 4096 is log10(2), which gives the exponent or one less. */
    *exponent = (((bits >> 23) - 127) * 1233 + (64 << 12)) / 4096 - 64;
    *exponent += magnitude * powers_of_ten[5 - *exponent] >= 1e6;
    const double scaled = magnitude * powers_of_ten[5 - *exponent] + 0.5;
    *digits = (uint32_t)scaled;
    return fabs(scaled - *digits - 0.5) < 0.499999 && *digits >= 100000 && *digits < 1000000;
}

static void put_two_digits(uint32_t number, char *text) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(text, pairs + 2 * number, 2);
}

static void format_field(float value, char *text) {
    uint32_t digits = 0;
    int32_t exponent = 0;
    if (value != 0 && !to_decimal(fabsf(value), &digits, &exponent)) {
        char field[32];
        snprintf(field, sizeof field, "%13.5E", value);
        memcpy(text, field, CUBE_FIELD);
        return;
    }
    text[0] = ' ';
    text[1] = signbit(value) ? '-' : ' ';
    put_two_digits(digits / 10000, text + 3);
    text[2] = text[3];
    text[3] = '.';
    put_two_digits(digits / 100 % 100, text + 5);
    put_two_digits(digits % 100, text + 7);
    text[9] = 'E';
    text[10] = exponent < 0 ? '-' : '+';
    put_two_digits((uint32_t)(exponent < 0 ? -exponent : exponent), text + 11);
}

void cube_format_row(const float *values, int32_t points, char *text) {
    for (int32_t first = 0; first < points; first += CUBE_FIELDS_A_LINE) {
        for (int32_t i = first; i < points && i < first + CUBE_FIELDS_A_LINE; i++) {
            format_field(values[i], text);
            text += CUBE_FIELD;
        }
        *text++ = '\n';
    }
}
