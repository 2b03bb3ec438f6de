/* How fast one core formats a cube file's values, beside printf.
 *     cube_rate           the rates
 *     cube_rate --every   compares the text of every float with printf's, which takes minutes */
#include "support/random.h"
#include "workloads/orbital/cube.h"

#include <headroom_private.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROW = 516, ROWS = 256, SAMPLES = 50 };

static float values[ROWS][ROW];
static char text[ROWS][ROW * (CUBE_FIELD + 1)];

static void format_by_printf(const float *row, int32_t points, char *to) {
    for (int32_t i = 0; i < points; i++)
        to += sprintf(to, i % CUBE_FIELDS_A_LINE == 5 || i == points - 1 ? "%13.5E\n" : "%13.5E",
                      row[i]);
}

static double rate_of(void (*format)(const float *, int32_t, char *), int32_t samples) {
    double least = INFINITY;
    for (int32_t sample = 0; sample < samples; sample++) {
        const double start = hr_clock_seconds();
        for (int32_t row = 0; row < ROWS; row++)
            format(values[row], ROW, text[row]);
        least = fmin(least, hr_clock_seconds() - start);
    }
    return ROW * ROWS / least;
}

/* Both signs, and magnitudes from 1 down into the subnormals and zero, in no order. */
static void time_both(void) {
    for (uint64_t i = 0; i < ROWS * ROW; i++)
        values[i / ROW][i % ROW] =
            (float)((random_unit(1, i) - 0.5) * pow(1e-48, random_unit(2, i)));
    printf("cube_format_row: %.3g values/s\n", rate_of(cube_format_row, SAMPLES));
    printf("sprintf:         %.3g values/s\n", rate_of(format_by_printf, 3));
}

/* printf's text for a negative value is that of its magnitude, with the sign before it. */
static int compare_every_float(void) {
    int64_t wrong = 0;
#pragma omp parallel for schedule(dynamic, 1 << 20) reduction(+ : wrong)
    for (uint32_t bits = 0; bits < 1U << 31; bits++) {
        float pair[2];
        char ours[32], theirs[32];
        memcpy(pair, (uint32_t[]){bits, bits | 1U << 31}, sizeof pair);
        cube_format_row(pair, 2, ours);
        format_by_printf(pair, 1, theirs);
        memcpy(theirs + CUBE_FIELD, theirs, CUBE_FIELD);
        theirs[CUBE_FIELD + strspn(theirs, " ") - 1] = '-';
        theirs[2 * CUBE_FIELD] = '\n';
        wrong += memcmp(ours, theirs, 2 * CUBE_FIELD + 1) != 0;
    }
    printf("%" PRId64 " of 2^31 pairs of opposite floats differ from printf's\n", wrong);
    return wrong != 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--every") == 0)
        return compare_every_float();
    if (argc == 1)
        time_both();
    else
        fprintf(stderr, "usage: cube_rate [--every]\n");
    return argc == 1 ? 0 : 2;
}
