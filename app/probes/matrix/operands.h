/* What an instruction is given, and what it must answer, worked out on the host from plain
 * matrices.
 *
 * The numbers are whole, so that every sum is exact. A's last two slices undo its first two, which
 * keeps the sums small while every step still switches the bits of random data. One column of each
 * slice is all ones instead, so each step also adds one: the answer is the count of steps plus the
 * product of the step that follows the last round. */
#ifndef APP_PROBES_MATRIX_OPERANDS_H
#define APP_PROBES_MATRIX_OPERANDS_H

#include "probes/matrix/instructions.h"

enum { MOST_M = 64, MOST_N = 256, MOST_K = 64 };

typedef struct operands {
    const instruction *op;
    double a[A_SLICES][MOST_M][MOST_K], b[B_SLICES][MOST_N][MOST_K];
    double products[A_SLICES][MOST_M * MOST_N]; /* [m][n] */
    /* As tile_args has them. No row is longer than 64 bytes. */
    struct stored_operands {
        double a[A_SLICES * MOST_M * 8], b[B_SLICES * MOST_N * 8];
        uint32_t kept[B_SLICES * MOST_M * KEPT_WORDS];
    } stored;
    double expected[MOST_CHAINS * MOST_M * MOST_N]; /* [chain][m][n] */
} operands;

void operands_make(operands *made, const instruction *op, bool zeros);

/* Fills `expected`. */
void operands_expect(operands *made, int32_t chains, int32_t rounds);

#endif
