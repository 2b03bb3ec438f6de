/* The starting point of docs/halo.md, in plain MPI: stencil_plain [FILE] */
#include "problem.h"

typedef struct neighbours {
    MPI_Comm grid;
    MPI_Datatype column;
    int west, east, south, north;
} neighbours;

static block decompose(neighbours *n) {
    int ranks = 0, split[2] = {0, 0}, periodic[2] = {1, 0}, place[2];
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, split);
    MPI_Cart_create(MPI_COMM_WORLD, 2, split, periodic, 0, &n->grid);
    MPI_Cart_get(n->grid, 2, split, periodic, place);
    MPI_Cart_shift(n->grid, 0, 1, &n->west, &n->east);
    MPI_Cart_shift(n->grid, 1, 1, &n->south, &n->north);
    block b = {.x0 = NX * place[0] / split[0], .y0 = NY * place[1] / split[1]};
    b.nx = NX * (place[0] + 1) / split[0] - b.x0;
    b.ny = NY * (place[1] + 1) / split[1] - b.y0;
    MPI_Type_vector(b.ny, 1, b.nx + 2, MPI_DOUBLE, &n->column);
    MPI_Type_commit(&n->column);
    return b;
}

static void exchange(const neighbours *n, block b, double *u) {
    MPI_Sendrecv(&u[at(b, 1, 1)], 1, n->column, n->west, 0, &u[at(b, b.nx + 1, 1)], 1, n->column,
                 n->east, 0, n->grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[at(b, b.nx, 1)], 1, n->column, n->east, 1, &u[at(b, 0, 1)], 1, n->column,
                 n->west, 1, n->grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[at(b, 1, 1)], b.nx, MPI_DOUBLE, n->south, 2, &u[at(b, 1, b.ny + 1)], b.nx,
                 MPI_DOUBLE, n->north, 2, n->grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[at(b, 1, b.ny)], b.nx, MPI_DOUBLE, n->north, 3, &u[at(b, 1, 0)], b.nx,
                 MPI_DOUBLE, n->south, 3, n->grid, MPI_STATUS_IGNORE);
}

/* Its last digits change with the number of ranks. */
static double heat_of(block b, const double *u) {
    double mine = 0, heat = 0;
    for (int j = 1; j <= b.ny; j++)
        for (int i = 1; i <= b.nx; i++)
            mine += u[at(b, i, j)];
    MPI_Allreduce(&mine, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return heat;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    neighbours n;
    const block b = decompose(&n);
    double *u[2] = {first_field(b), first_field(b)};
    for (int step = 0; step < STEPS; step++) {
        exchange(&n, b, u[step % 2]);
        diffuse(b, u[step % 2], u[1 - step % 2]);
    }
    save(b, u[STEPS % 2], heat_of(b, u[STEPS % 2]), argv[1]);
    free(u[0]);
    free(u[1]);
    MPI_Type_free(&n.column);
    MPI_Comm_free(&n.grid);
    MPI_Finalize();
    return 0;
}
