/* The case that halo_peers.c times, and the ways to exchange it. A failure ends the job. */
#ifndef BENCH_HALO_PEERS_H
#define BENCH_HALO_PEERS_H

#include <headroom/halo.h>
#include <stdbool.h>

enum { LEVELS = 96, MOST_FIELDS = 9 };

/* This rank's part. Every way gets the same arrays, in Headroom's numbering. */
typedef struct halo_case {
    int ranks;
    hr_pattern *pattern;
    hr_domain_info domain;
    int *owners, *sources; /* for each ghost: the rank, and the cell there */
    int *cells_of;         /* for each rank */
    int fields;
    double *values; /* [fields][cells][LEVELS] */
} halo_case;

typedef struct way way;
struct way {
    char name[48];
    void (*exchange)(const way *self, const halo_case *c);
    void (*destroy)(void *state);
    void *state;
};

void *must_allocate(size_t count, size_t item_bytes);

static inline double *cell_at(const halo_case *c, int field, int64_t cell) {
    return c->values + (field * c->domain.cells + cell) * LEVELS;
}

/* One message for each neighbour, through MPI_Irecv and MPI_Isend. */
way way_by_hand(const halo_case *c);

void petsc_start(void);
void petsc_finish(void);

/* Adds PetscSF's types and set-ups to `ways`, and gives their number. */
int petsc_add_ways(const halo_case *c, way *ways);

/* Copies owners to ghosts, or adds ghosts to owners, in `values` of the case's shape. */
void petsc_answer(const halo_case *c, bool reverse, double *values);

#endif
