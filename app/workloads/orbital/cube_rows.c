/* A cube file's numbers. One product with a power of ten gives a value's six digits, and tables
 * give their text, with no branch that depends on the data. printf is left only what is not finite,
 * what rounds up to a power of ten, and what is so near a tie that the product's error could decide
 * it. */
#include "workloads/orbital/cube.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Decades are numbered from LEAST_EXPONENT's. Two more stand for zero and for all else. */
enum { LEAST_EXPONENT = -45, GREATEST_EXPONENT = 38 };
enum { ZERO_DECADE = GREATEST_EXPONENT - LEAST_EXPONENT + 1, NO_DECADE, DECADES };

enum { FRACTION_BITS = 20 };

static struct {
    uint8_t decade_of[2048]; /* of the least double with that exponent field */
    double end[DECADES];     /* where the next decade begins */
    double scale[DECADES];   /* to six digits before the point */
    char exponent[DECADES][4];
    char head[1000][4], tail[1000][4]; /* "1.23" and "456E" */
} tables;

static double power_of_ten(int32_t exponent) {
    char text[16];
    snprintf(text, sizeof text, "1e%d", exponent);
    return strtod(text, NULL);
}

static void fill_decades(void) {
    for (int32_t field = 0; field < 2048; field++) {
        const int32_t decade = (int32_t)floor((field - 1023) * log10(2)) - LEAST_EXPONENT;
        tables.decade_of[field] = decade >= 0 && decade < ZERO_DECADE ? (uint8_t)decade : NO_DECADE;
    }
    for (int32_t decade = 0; decade < DECADES; decade++) {
        const int32_t exponent = decade < ZERO_DECADE ? decade + LEAST_EXPONENT : 0;
        const char text[4] = {exponent < 0 ? '-' : '+', (char)('0' + abs(exponent) / 10),
                              (char)('0' + abs(exponent) % 10), '\n'};
        memcpy(tables.exponent[decade], text, 4);
        tables.end[decade] = decade < ZERO_DECADE ? power_of_ten(exponent + 1) : NAN;
        tables.scale[decade] = decade < NO_DECADE ? power_of_ten(5 - exponent) : NAN;
    }
    tables.decade_of[0] = ZERO_DECADE;
}

static void fill_tables(void) {
    fill_decades();
    for (int32_t i = 0; i < 1000; i++) {
        const char a = (char)('0' + i / 100), b = (char)('0' + i / 10 % 10),
                   c = (char)('0' + i % 10);
        memcpy(tables.head[i], (char[]){a, '.', b, c}, 4);
        memcpy(tables.tail[i], (char[]){a, b, c, 'E'}, 4);
    }
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

__attribute__((cold, noinline)) static void format_by_printf(double value, char *text) {
    char field[32];
    snprintf(field, sizeof field, "%13.5E\n", value);
    memcpy(text, field, CUBE_FIELD + 1);
}

/* Writes the field and a newline, which the line's next field overwrites. */
static inline void format_field(double value, char *text) {
    const uint64_t bits = bits_of(value);
    const double magnitude = fabs(value);
    size_t decade = tables.decade_of[bits << 1 >> 53];
    decade += magnitude >= tables.end[decade];
    /* Adding 2^32 leaves the digits and 20 bits of their fraction in the mantissa. A half rounds
     * them, and one unit more puts the fraction of any doubtful tie below four. */
    const uint64_t fixed =
        bits_of(magnitude * tables.scale[decade] + (0x1p32 + 0.5 + 0x1p-20)) - bits_of(0x1p32);
    if (fixed >= (uint64_t)1000000 << FRACTION_BITS || fixed % (1 << FRACTION_BITS) < 4) {
        format_by_printf(value, text);
        return;
    }
    const uint32_t digits = (uint32_t)(fixed >> FRACTION_BITS);
    memcpy(text, &"   -"[bits >> 63 << 1], 2);
    memcpy(text + 2, tables.head[digits / 1000], 4);
    memcpy(text + 6, tables.tail[digits % 1000], 4);
    memcpy(text + 10, tables.exponent[decade], 4);
}

void cube_format_row(const float *values, int32_t points, char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    const float *const end = values + points;
    for (; end - values >= CUBE_FIELDS_A_LINE; text++)
        for (int32_t i = 0; i < CUBE_FIELDS_A_LINE; i++, text += CUBE_FIELD)
            format_field(*values++, text);
    for (; values < end; text += CUBE_FIELD)
        format_field(*values++, text);
}
