/* The kernels behind headroom/halo.h. A plan works out all addressing beforehand, as tables of
 * tasks. A task is one block's work, and holds all that the block needs, so that an exchange of any
 * number of domains, neighbours and fields is one launch with few dependent loads. */
#ifndef LIB_HALO_LAUNCHES_H
#define LIB_HALO_LAUNCHES_H

#include <headroom/halo.h>

/* On a GPU, a task has at most HALO_BATCH values for each thread. */
enum { HALO_THREADS = 256, HALO_BATCH = 4, HALO_LISTED = 128, HALO_BUFFER = -1 };

/* Where the values q[slab][cell][level] of one field and one link lie. Strides are in bytes. */
typedef struct halo_side {
    char *buffer;
    int64_t odd;          /* added to `buffer` in every other exchange */
    const int32_t *cells; /* NULL in a buffer, where they follow one another */
    int64_t cell_stride, slab_stride;
    int32_t slot;  /* in the caller's list of arrays, or HALO_BUFFER */
    int32_t count; /* of cells */
} halo_side;

typedef struct halo_place {
    uint32_t slab, cell, level;
} halo_place;

/* `count` values from `first` on, in the order of a buffer. */
typedef struct halo_run {
    halo_place first;
    uint32_t count, cells, levels;
    int32_t type, width;
} halo_run;

typedef struct halo_copy {
    halo_run run;
    halo_side from, to;
} halo_copy;

/* A ghost, by its link among the sources' and its place there. */
typedef struct halo_term {
    int32_t link, place;
} halo_term;

/* Cell c of `to` takes the terms from starts[c] to starts[c + 1], each from its link's side. */
typedef struct halo_add {
    halo_run run;
    halo_side to;
    const int32_t *starts;
    const halo_term *terms;
    const halo_side *links;
} halo_add;

/* The caller's arrays travel in the arguments or, if they are many, in a table on the device. */
typedef struct halo_arrays {
    char **table;
    char *listed[HALO_LISTED];
} halo_arrays;

/* What hr_compare_ghosts finds, a launch at a time. A cell is its slot above its number. */
typedef struct halo_stale {
    int64_t count, cell, value;
    uint64_t held, due;
} halo_stale;

enum { HALO_FIND_CELL, HALO_FIND_VALUE, HALO_FIND_BITS };

typedef struct halo_args {
    const void *tasks;
    int64_t count, blocks; /* the CPU's blocks share the tasks out */
    int32_t odd, streams, finding;
    halo_stale *stale;
    halo_arrays arrays;
} halo_args;

HR_DECLARE_KERNEL(hr_copy_cells);
HR_DECLARE_KERNEL(hr_add_ghosts);
HR_DECLARE_KERNEL(hr_copy_cells_on_cpu);
HR_DECLARE_KERNEL(hr_add_ghosts_on_cpu);
HR_DECLARE_KERNEL(hr_compare_ghosts);
HR_DECLARE_KERNEL(hr_list_arrays); /* takes halo_arrays */

typedef struct checksum_args {
    const char *array;
    const int32_t *cells; /* the owned ones */
    const int64_t *ids;   /* theirs, less the base */
    int64_t count, levels, cell_stride, slab_stride;
    int32_t width;
} checksum_args;

HR_DECLARE_KERNEL(hr_checksum_cells);

#endif
