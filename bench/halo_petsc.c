/* PetscSF at its best. Its unit is a whole column. Several fields go either as one star forest over
 * all of them, in one message, or each by itself with all in flight, which lets PETSc send and
 * receive runs of cells in place. */
#include "halo_peers.h"

#include <petscsf.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST_PETSC(call) PetscCallAbort(PETSC_COMM_WORLD, call)

/* Windows with active synchronisation are left out: PETSc 3.18 aborts in them, under Open MPI 4.1.
 */
static const struct kind {
    const char *name, *type;
    PetscSFWindowSyncType sync;
} kinds[] = {
    {"basic", PETSCSFBASIC, PETSCSF_WINDOW_SYNC_FENCE},
    {"neighbor", PETSCSFNEIGHBOR, PETSCSF_WINDOW_SYNC_FENCE},
    {"window, fence", PETSCSFWINDOW, PETSCSF_WINDOW_SYNC_FENCE},
    {"window, lock", PETSCSFWINDOW, PETSCSF_WINDOW_SYNC_LOCK},
};

static MPI_Datatype column;

void petsc_start(void) {
    MUST_PETSC(PetscInitializeNoArguments());
    MPI_Type_contiguous(LEVELS, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
}

void petsc_finish(void) {
    MPI_Type_free(&column);
    PetscFinalize();
}

/* Roots count from the first field's first cell, and leaves from its first ghost. */
static PetscSF forest_of(const halo_case *c, const struct kind *kind, int fields) {
    const int ghosts = (int)c->domain.ghosts, cells = (int)c->domain.cells;
    PetscInt *leaves = must_allocate((size_t)ghosts * (size_t)fields, sizeof *leaves);
    PetscSFNode *roots = must_allocate((size_t)ghosts * (size_t)fields, sizeof *roots);
    for (int i = 0; i < ghosts * fields; i++) {
        const int f = i / ghosts, ghost = i % ghosts, owner = c->owners[ghost];
        leaves[i] = f * cells + ghost;
        roots[i] = (PetscSFNode){owner, f * c->cells_of[owner] + c->sources[ghost]};
    }
    PetscSF forest = NULL;
    MUST_PETSC(PetscSFCreate(PETSC_COMM_WORLD, &forest));
    MUST_PETSC(PetscSFSetType(forest, kind->type));
    MUST_PETSC(PetscSFWindowSetSyncType(forest, kind->sync));
    MUST_PETSC(PetscSFSetGraph(forest, (fields - 1) * cells + (int)c->domain.owned, ghosts * fields,
                               leaves, PETSC_COPY_VALUES, roots, PETSC_COPY_VALUES));
    MUST_PETSC(PetscSFSetUp(forest));
    free(leaves);
    free(roots);
    return forest;
}

static void broadcast(PetscSF forest, const halo_case *c, int arrays) {
    for (int f = 0; f < arrays; f++)
        MUST_PETSC(PetscSFBcastBegin(forest, column, cell_at(c, f, 0),
                                     cell_at(c, f, c->domain.owned), MPI_REPLACE));
    for (int f = 0; f < arrays; f++)
        MUST_PETSC(PetscSFBcastEnd(forest, column, cell_at(c, f, 0), cell_at(c, f, c->domain.owned),
                                   MPI_REPLACE));
}

static void exchange_together(const way *self, const halo_case *c) {
    broadcast(self->state, c, 1);
}

static void exchange_apart(const way *self, const halo_case *c) {
    broadcast(self->state, c, c->fields);
}

static void destroy(void *state) {
    PetscSF forest = state;
    MUST_PETSC(PetscSFDestroy(&forest));
}

int petsc_add_ways(const halo_case *c, way *ways) {
    int count = 0;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        for (int apart = 0; apart <= (c->fields > 1); apart++) {
            way *added = &ways[count++];
            *added = (way){"", apart ? exchange_apart : exchange_together, destroy,
                           forest_of(c, &kinds[k], apart ? 1 : c->fields)};
            snprintf(added->name, sizeof added->name, "PetscSF %s%s", kinds[k].name,
                     apart ? ", by field" : "");
        }
    }
    return count;
}

void petsc_answer(const halo_case *c, bool reverse, double *values) {
    PetscSF forest = forest_of(c, &kinds[0], c->fields);
    double *ghosts = values + c->domain.owned * LEVELS;
    if (reverse) {
        MUST_PETSC(PetscSFReduceBegin(forest, column, ghosts, values, MPI_SUM));
        MUST_PETSC(PetscSFReduceEnd(forest, column, ghosts, values, MPI_SUM));
    } else {
        MUST_PETSC(PetscSFBcastBegin(forest, column, values, ghosts, MPI_REPLACE));
        MUST_PETSC(PetscSFBcastEnd(forest, column, values, ghosts, MPI_REPLACE));
    }
    destroy(forest);
}
