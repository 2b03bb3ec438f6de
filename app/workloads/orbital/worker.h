/* Evaluates a field on one device, a run of a slab's columns at a time. A density takes its
 * orbitals in turn through the sums of one orbital, and adds up their squares. */
#ifndef APP_WORKLOADS_ORBITAL_WORKER_H
#define APP_WORKLOADS_ORBITAL_WORKER_H

#include "workloads/orbital/field.h"
#include "workloads/orbital/slabs.h"

typedef struct orbital_worker {
    const orbital_field *field;
    orbital_evaluator evaluator;
    orbital_expansion *placed; /* each member's, with its arrays in `arrays` */
    void *arrays;              /* on the device */
    void *scratch;             /* on the device: one orbital of a density */
    bool tabulated;            /* the tables are those of the slab */
} orbital_worker;

/* Waits. The caller destroys the worker, even after a failure, and before the stream. */
outcome worker_create(hr_device *device, hr_stream *stream, const orbital_field *of,
                      const slab_plan *plan, orbital_worker *worker);
void worker_destroy(orbital_worker *worker);

void worker_begin_slab(orbital_worker *worker, const slab *next);

/* Queues the columns from `first` to before `end`. `values` is where the first of them goes, in
 * device memory that is aligned as it would be in a whole slab. */
outcome worker_queue(orbital_worker *worker, int64_t first, int64_t end, void *values);

#endif
