#include "workloads/precision/factors.h"

#include "measure/job.h"
#include "support/npy.h"
#include "support/random.h"

#include <headroom_private.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 4096, SEED = 3 };

/* A double, and three parts in floats; for a line, its norm and its place in the sample. */
enum { BYTES_A_VALUE = 20, BYTES_A_LINE = 32 };

static outcome allocate(factors *pair) {
    const double lines = (double)pair->side[SIDE_A].lines + (double)pair->side[SIDE_B].lines;
    const double needed = lines * ((double)pair->k * BYTES_A_VALUE + BYTES_A_LINE);
    const uint64_t available = hr_host_memory_read("").available / (uint64_t)job_get()->local_ranks;
    if (needed > (double)available)
        return FAIL(OUTCOME_BAD_INPUT, "the matrices need %s of host memory, and %s is free",
                    text_bytes((uint64_t)fmin(needed, 0x1p63)).text, text_bytes(available).text);
    for (int side = 0; side < SIDES; side++) {
        pair->side[side].values =
            calloc((size_t)(pair->side[side].lines * pair->k), sizeof(double));
        if (!pair->side[side].values)
            return OUT_OF_MEMORY();
    }
    return OUTCOME_OK;
}

static void find_largest(factors *pair, int side) {
    factor *matrix = &pair->side[side];
    double largest = 0;
    for (int64_t i = 0; i < matrix->lines * pair->k; i++)
        largest = fabs(matrix->values[i]) > largest ? fabs(matrix->values[i]) : largest;
    matrix->largest = largest;
}

phrase factors_position(const factors *pair, int side, int64_t index) {
    const int64_t line = index / pair->k, along = index % pair->k;
    return text_format("%c[%" PRId64 ", %" PRId64 "]", "AB"[side], side == SIDE_A ? line : along,
                       side == SIDE_A ? along : line);
}

static outcome open_matrix(const char *path, npy_file *file) {
    TRY(npy_open(path, false, file));
    if (file->dimensions != 2)
        return FAIL(OUTCOME_BAD_INPUT, "%s: its shape has %d dimension%s, and a matrix has 2", path,
                    file->dimensions, file->dimensions == 1 ? "" : "s");
    if (file->count == 0)
        return FAIL(OUTCOME_BAD_INPUT, "%s: it is empty: its shape is (%" PRId64 ", %" PRId64 ")",
                    path, file->shape[0], file->shape[1]);
    return OUTCOME_OK;
}

static outcome read_matrix(const npy_file *file, int side, factors *pair) {
    const factor *matrix = &pair->side[side];
    const bool by_lines = file->fortran_order == (side == SIDE_B);
    double chunk[CHUNK];
    for (int64_t i = 0; i < file->count; i++) {
        if (i % CHUNK == 0)
            TRY(npy_read(file, i, file->count - i < CHUNK ? file->count - i : CHUNK, chunk));
        const int64_t index = by_lines ? i : i % matrix->lines * pair->k + i / matrix->lines;
        const double value = matrix->values[index] = chunk[i % CHUNK];
        if (!isfinite(value))
            return FAIL(OUTCOME_BAD_INPUT, "%s: %s is %s, so there is no exact product", file->name,
                        factors_position(pair, side, index).text,
                        isnan(value) ? "NaN" : "infinite");
    }
    find_largest(pair, side);
    return OUTCOME_OK;
}

/* The exact product is held in doubles. Were it to vanish, every form would seem to be exact. */
static outcome check_not_vanishing(const factors *pair) {
    const double a = pair->side[SIDE_A].largest, b = pair->side[SIDE_B].largest;
    if (a > 0 && b > 0 && a * b < 0x1p-960)
        return FAIL(OUTCOME_BAD_INPUT,
                    "the largest values of A and B are %.3g and %.3g, so the product's error would "
                    "underflow even in fp64: scale them up",
                    a, b);
    return OUTCOME_OK;
}

static outcome read_both(const char *a_path, const char *b_path, npy_file files[SIDES],
                         factors *pair) {
    TRY(open_matrix(a_path, &files[SIDE_A]));
    TRY(open_matrix(b_path, &files[SIDE_B]));
    const int64_t *a = files[SIDE_A].shape, *b = files[SIDE_B].shape;
    if (a[1] != b[0])
        return FAIL(OUTCOME_BAD_INPUT,
                    "the shapes do not match: %s is (%" PRId64 ", %" PRId64 ") and %s is (%" PRId64
                    ", %" PRId64 "), but A needs as many columns as B has rows",
                    a_path, a[0], a[1], b_path, b[0], b[1]);
    *pair = (factors){{{.lines = a[0]}, {.lines = b[1]}},
                      a[1],
                      text_format("%.100s × %.100s", basename(a_path), basename(b_path))};
    text_make_printable(pair->name.text);
    TRY(allocate(pair));
    TRY(read_matrix(&files[SIDE_A], SIDE_A, pair));
    TRY(read_matrix(&files[SIDE_B], SIDE_B, pair));
    return check_not_vanishing(pair);
}

outcome factors_read(const char *a_path, const char *b_path, factors *pair) {
    npy_file files[SIDES] = {0};
    const outcome result = read_both(a_path, b_path, files, pair);
    npy_close(&files[SIDE_A]);
    npy_close(&files[SIDE_B]);
    return result;
}

/* By Box and Muller's method. */
static double random_normal(uint64_t seed, uint64_t index) {
    return sqrt(-2 * log(1 - random_unit(seed, 2 * index))) *
           cos(2 * M_PI * random_unit(seed, 2 * index + 1));
}

outcome factors_make(int64_t lines, int64_t k, factors *pair) {
    *pair = (factors){{{.lines = lines}, {.lines = lines}}, k, {"random normal matrices"}};
    TRY(allocate(pair));
    for (int side = 0; side < SIDES; side++) {
        double *values = pair->side[side].values;
#pragma omp parallel for
        for (int64_t i = 0; i < lines * k; i++)
            values[i] = random_normal(SEED + (uint64_t)side, (uint64_t)i);
        find_largest(pair, side);
    }
    return OUTCOME_OK;
}

void factors_destroy(factors *pair) {
    free(pair->side[SIDE_A].values);
    free(pair->side[SIDE_B].values);
    *pair = (factors){0};
}
