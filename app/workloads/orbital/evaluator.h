/* Evaluates one orbital on one grid, on one device, by the method of tiles.h. It works a range of
 * layers at a time, and a point's value does not depend on how the layers are divided. */
#ifndef APP_WORKLOADS_ORBITAL_EVALUATOR_H
#define APP_WORKLOADS_ORBITAL_EVALUATOR_H

#include "workloads/orbital/expansion.h"
#include "workloads/orbital/grid.h"

#include <headroom/device.h>

HR_DECLARE_KERNEL(orbital_sum);

typedef struct orbital_evaluator {
    hr_device *device;
    hr_stream *stream;
    const hr_kernel *sum;  /* the device's fastest; &orbital_sum is the portable one */
    int64_t batch_columns; /* how many columns the lists of terms have room for */
    orbital_args args;
    void *memory; /* all that `args` points to, but the values */
} orbital_evaluator;

/* What a device holds of an expansion, and of a grid, at most. */
typedef struct orbital_room {
    int32_t term_count, part_count;
    int32_t points[3];
    bool wide; /* in double precision */
} orbital_room;

/* The device memory that an evaluator takes, beside the values. */
uint64_t orbital_evaluator_bytes(const orbital_expansion *expansion, const orbital_grid *grid);

/* Copies the expansion to the device, and waits. The caller destroys the evaluator, even after a
 * failure. */
outcome orbital_evaluator_create(hr_device *device, hr_stream *stream,
                                 const orbital_expansion *expansion, const orbital_grid *grid,
                                 orbital_evaluator *evaluator);
/* The same for one that is given its expansion and its box before each use, by the two calls below.
 */
outcome orbital_evaluator_reserve(hr_device *device, hr_stream *stream, const orbital_room *room,
                                  orbital_evaluator *evaluator);
/* The expansion's arrays are in device memory. */
void orbital_evaluator_use(orbital_evaluator *evaluator, const orbital_expansion *expansion);
void orbital_evaluator_aim(orbital_evaluator *evaluator, const orbital_grid *grid,
                           const int32_t first[3], const int32_t points[3]);

/* Waits for the stream. Accepts a zeroed evaluator. */
void orbital_evaluator_destroy(orbital_evaluator *evaluator);

static inline int32_t orbital_layer_count(const orbital_evaluator *evaluator) {
    return evaluator->args.axes[0].tiles;
}

/* Queues the tables, which come before any layer. */
outcome orbital_queue_tables(const orbital_evaluator *evaluator);

/* Queues the screening and the sums of the layers from `first` to before `end`. `values` is where
 * the first of them goes, in device memory aligned to 64 bytes. */
outcome orbital_queue_layers(const orbital_evaluator *evaluator, int32_t first, int32_t end,
                             float *values);

/* The same for columns, to where the steps in `args` put them. */
outcome orbital_queue_columns(const orbital_evaluator *evaluator, int64_t first, int64_t end,
                              void *values);

/* Once every layer has been queued: the mean number of terms summed at a point. Waits. */
outcome orbital_mean_terms(const orbital_evaluator *evaluator, double *mean);

#endif
