/* What the three C programs share: heat on a band that is periodic in x and cold beyond its edges
 * in y. Each rank has a block, with one layer of ghosts around it. */
#ifndef STENCIL_PROBLEM_H
#define STENCIL_PROBLEM_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 61, NY = 47, STEPS = 50 };

typedef struct block {
    int x0, y0; /* its first cell in the grid */
    int nx, ny;
} block;

/* The owned cells are i = 1 to nx, j = 1 to ny. */
static inline int at(block b, int i, int j) {
    return j * (b.nx + 2) + i;
}

static inline size_t bytes_of(block b) {
    return (size_t)(b.nx + 2) * (size_t)(b.ny + 2) * sizeof(double);
}

static inline void stop(const char *why, int status) {
    fprintf(stderr, "stencil: %s\n", why);
    MPI_Abort(MPI_COMM_WORLD, status);
    exit(status);
}

/* The caller frees the field. */
static inline double *first_field(block b) {
    double *u = calloc(1, bytes_of(b));
    if (!u)
        stop("out of memory", 1);
    for (int j = 1; j <= b.ny; j++)
        for (int i = 1; i <= b.nx; i++)
            u[at(b, i, j)] = ((b.x0 + i) * (b.x0 + i) + 7 * (b.y0 + j)) % 23 / 23.0;
    return u;
}

static inline void diffuse(block b, const double *u, double *next) {
    for (int j = 1; j <= b.ny; j++) {
        for (int i = 1; i <= b.nx; i++) {
            const double x = u[at(b, i - 1, j)] + u[at(b, i + 1, j)];
            const double y = u[at(b, i, j - 1)] + u[at(b, i, j + 1)];
            next[at(b, i, j)] = 0.2 * (x + y + u[at(b, i, j)]);
        }
    }
}

/* Rank 0 prints the heat, and writes the whole grid as raw doubles if there is a `path`. */
static inline void save(block b, const double *u, double heat, const char *path) {
    static double mine[NY][NX], whole[NY][NX];
    for (int j = 1; j <= b.ny; j++)
        for (int i = 1; i <= b.nx; i++)
            mine[b.y0 + j - 1][b.x0 + i - 1] = u[at(b, i, j)];
    MPI_Reduce(mine, whole, NX * NY, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("heat %.17g\n", heat);
    if (rank != 0 || !path)
        return;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(whole, sizeof whole, 1, file) != 1 || fclose(file) != 0)
        stop("cannot write the file", 1);
}

#endif
