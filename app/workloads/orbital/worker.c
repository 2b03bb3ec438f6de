#include "workloads/orbital/worker.h"

#include "measure/stop.h"

#include <stdlib.h>

HR_DECLARE_KERNEL(orbital_square);
HR_DECLARE_KERNEL(orbital_square_double);

static outcome place_members(orbital_worker *worker) {
    const orbital_field *of = worker->field;
    const size_t terms = (size_t)of->most_terms, parts = (size_t)of->most_parts;
    const size_t bytes =
        (2 * parts + terms) * sizeof(orbital_factor) + terms * sizeof(orbital_term);
    worker->placed = calloc(of->count, sizeof *worker->placed);
    if (!worker->placed)
        return OUT_OF_MEMORY();
    TRY_HR(
        hr_alloc(worker->evaluator.device, HR_MEMORY_DEVICE, of->count * bytes, &worker->arrays));
    for (size_t i = 0; i < of->count; i++) {
        orbital_factor *factors = (orbital_factor *)((char *)worker->arrays + i * bytes);
        orbital_expansion *placed = &worker->placed[i];
        *placed = of->members[i].expansion;
        for (size_t axis = 0; axis < 3; axis++)
            placed->factors[axis] = factors + axis * parts;
        placed->terms = (orbital_term *)(factors + 2 * parts + terms);
        TRY(orbital_expansion_copy(worker->evaluator.stream, placed, &of->members[i].expansion));
    }
    return OUTCOME_OK;
}

outcome worker_create(hr_device *device, hr_stream *stream, const orbital_field *of,
                      const slab_plan *plan, orbital_worker *worker) {
    *worker = (orbital_worker){.field = of};
    TRY(orbital_evaluator_reserve(device, stream, &plan->room, &worker->evaluator));
    TRY(place_members(worker));
    if (of->kind != FIELD_ORBITAL) {
        const uint64_t bytes = slab_bytes(plan, plan->most_columns);
        TRY_HR(hr_alloc(device, HR_MEMORY_DEVICE, bytes, &worker->scratch));
        /* The padding is squared with the rest. */
        TRY_HR(hr_fill(stream, worker->scratch, 0, bytes));
    }
    return from_library(hr_stream_wait(stream));
}

void worker_destroy(orbital_worker *worker) {
    hr_device *device = worker->evaluator.device;
    orbital_evaluator_destroy(&worker->evaluator);
    if (device) {
        hr_free(device, worker->scratch);
        hr_free(device, worker->arrays);
    }
    free(worker->placed);
    *worker = (orbital_worker){0};
}

void worker_begin_slab(orbital_worker *worker, const slab *next) {
    orbital_args *args = &worker->evaluator.args;
    orbital_evaluator_aim(&worker->evaluator, &next->plan->grid, next->first, next->points);
    args->pitch = next->plan->pitch;
    args->plane = next->plan->plane;
    args->column_step = next->plan->column_step;
    args->layer_step = next->width * args->column_step;
    worker->tabulated = false;
}

static outcome queue_member(orbital_worker *worker, size_t member, int64_t first, int64_t end,
                            void *values) {
    orbital_evaluator_use(&worker->evaluator, &worker->placed[member]);
    if (!worker->tabulated)
        TRY(orbital_queue_tables(&worker->evaluator));
    worker->tabulated = worker->field->count == 1;
    return orbital_queue_columns(&worker->evaluator, first, end, values);
}

outcome worker_queue(orbital_worker *worker, int64_t first, int64_t end, void *values) {
    const orbital_field *of = worker->field;
    const orbital_args *args = &worker->evaluator.args;
    if (of->kind == FIELD_ORBITAL)
        return queue_member(worker, 0, first, end, values);
    const hr_kernel *square = args->axes[0].wide_table ? &orbital_square_double : &orbital_square;
    for (size_t i = 0; i < of->count; i++) {
        const orbital_square_args adding = {worker->scratch, values, of->members[i].weight, i > 0};
        /* On a CPU, one slab of a large molecule's density can take minutes. */
        if (stop_signal())
            return FAIL(OUTCOME_STOPPED, "interrupted by a signal");
        TRY(queue_member(worker, i, first, end, worker->scratch));
        TRY_HR(hr_launch(worker->evaluator.stream, square, (end - first) * args->column_step,
                         &adding, sizeof adding));
    }
    return OUTCOME_OK;
}
