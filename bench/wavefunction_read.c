/* How long it takes to read each file that is named, and to find its dialect. */
#include "workloads/orbital/wavefunction_file.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static outcome time_file(const char *path) {
    enum { REPEATS = 5 };
    wavefunction wave = {0};
    outcome result = OUTCOME_OK;
    double least = HUGE_VAL;
    for (int32_t i = 0; i < REPEATS && result == OUTCOME_OK; i++) {
        wavefunction_destroy(&wave);
        const double start = now();
        result = wavefunction_read_file(path, DIALECT_AUTO, &wave);
        least = fmin(least, now() - start);
    }
    if (result == OUTCOME_OK)
        printf("%9.2f ms %6zu functions %6zu orbitals  %-10s %s\n", 1e3 * least,
               wave.function_count, wave.orbital_count, wave.dialect, path);
    wavefunction_destroy(&wave);
    return result;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (time_file(argv[i]) != OUTCOME_OK) {
            fprintf(stderr, "%s\n", failure_message());
            return 1;
        }
    return 0;
}
