/* The exchange that a careful author of a grid code writes. */
#include "halo_peers.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* The cells that go to, or come from, each rank. */
typedef struct side {
    int *counts, *starts, *cells;
    double *buffer;
} side;

typedef struct by_hand {
    side out, in;
    MPI_Request *requests;
} by_hand;

static void lay_out(side *s, const halo_case *c) {
    s->starts = must_allocate((size_t)c->ranks + 1, sizeof(int));
    for (int rank = 0; rank < c->ranks; rank++)
        s->starts[rank + 1] = s->starts[rank] + s->counts[rank];
    s->cells = must_allocate((size_t)s->starts[c->ranks], sizeof(int));
    s->buffer = must_allocate((size_t)s->starts[c->ranks] * LEVELS * MOST_FIELDS, sizeof(double));
}

static double *message_of(const side *s, const halo_case *c, int rank) {
    return s->buffer + (int64_t)s->starts[rank] * c->fields * LEVELS;
}

static void move_columns(const side *s, const halo_case *c, int rank, bool pack) {
    double *column = message_of(s, c, rank);
    for (int f = 0; f < c->fields; f++) {
        for (int i = s->starts[rank]; i < s->starts[rank + 1]; i++, column += LEVELS) {
            double *cell = cell_at(c, f, s->cells[i]);
            memcpy(pack ? column : cell, pack ? cell : column, LEVELS * sizeof(double));
        }
    }
}

static void exchange(const way *self, const halo_case *c) {
    const by_hand *h = self->state;
    int posted = 0;
    for (int rank = 0; rank < c->ranks; rank++)
        if (h->in.counts[rank] > 0)
            MPI_Irecv(message_of(&h->in, c, rank), h->in.counts[rank] * c->fields * LEVELS,
                      MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &h->requests[posted++]);
    for (int rank = 0; rank < c->ranks; rank++) {
        move_columns(&h->out, c, rank, true);
        if (h->out.counts[rank] > 0)
            MPI_Isend(message_of(&h->out, c, rank), h->out.counts[rank] * c->fields * LEVELS,
                      MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &h->requests[posted++]);
    }
    MPI_Waitall(posted, h->requests, MPI_STATUSES_IGNORE);
    for (int rank = 0; rank < c->ranks; rank++)
        move_columns(&h->in, c, rank, false);
}

static void free_side(side *s) {
    free(s->counts);
    free(s->starts);
    free(s->cells);
    free(s->buffer);
}

static void destroy(void *state) {
    by_hand *h = state;
    free_side(&h->out);
    free_side(&h->in);
    free(h->requests);
    free(h);
}

static void ask_owners(by_hand *h, const halo_case *c) {
    int *wanted = must_allocate((size_t)c->domain.ghosts, sizeof(int));
    for (int rank = 0, next = 0; rank < c->ranks; rank++) {
        for (int ghost = 0; ghost < c->domain.ghosts; ghost++) {
            if (c->owners[ghost] != rank)
                continue;
            h->in.cells[next] = (int)c->domain.owned + ghost;
            wanted[next++] = c->sources[ghost];
        }
    }
    MPI_Alltoallv(wanted, h->in.counts, h->in.starts, MPI_INT, h->out.cells, h->out.counts,
                  h->out.starts, MPI_INT, MPI_COMM_WORLD);
    free(wanted);
}

way way_by_hand(const halo_case *c) {
    by_hand *h = must_allocate(1, sizeof *h);
    h->requests = must_allocate(2 * (size_t)c->ranks, sizeof(MPI_Request));
    h->in.counts = must_allocate((size_t)c->ranks, sizeof(int));
    h->out.counts = must_allocate((size_t)c->ranks, sizeof(int));
    for (int64_t ghost = 0; ghost < c->domain.ghosts; ghost++)
        h->in.counts[c->owners[ghost]]++;
    MPI_Alltoall(h->in.counts, 1, MPI_INT, h->out.counts, 1, MPI_INT, MPI_COMM_WORLD);
    lay_out(&h->in, c);
    lay_out(&h->out, c);
    ask_owners(h, c);
    return (way){"hand-packed", exchange, destroy, h};
}
