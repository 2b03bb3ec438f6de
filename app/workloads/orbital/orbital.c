/* A molecular orbital on a grid. docs/orbital.md describes it. */
#include "measure/entry.h"
#include "measure/job.h"
#include "workloads/orbital/run.h"

#include <stdlib.h>

enum { DEBUG_POINTS = 10000, LEAST_POINTS = 1000 };

static outcome prepare(const options *given, void **state) {
    *state = calloc(1, sizeof(orbital_request));
    return *state ? orbital_request_read(given, *state) : orbital_out_of_memory();
}

static void release(void *state) {
    if (state)
        orbital_request_destroy(state);
    free(state);
}

static uint64_t bytes_needed(const orbital_run *self) {
    return orbital_grid_bytes(&self->grid) +
           orbital_evaluator_bytes(&self->request->expansion, &self->grid);
}

static void shrink_for_time(orbital_run *self) {
    const task *work = self->work;
    if (work->quick && !work->on_gpu)
        self->grid = orbital_grid_shrink(&self->grid);
    while (work->info.kind == HR_DEVICE_DEBUG && orbital_grid_points(&self->grid) > DEBUG_POINTS)
        self->grid = orbital_grid_shrink(&self->grid);
}

/* A survey leaves a fifth of the free memory alone. */
static void shrink_for_memory(orbital_run *self, uint64_t free_bytes) {
    while (bytes_needed(self) > free_bytes / 5 * 4 &&
           orbital_grid_points(&self->grid) > LEAST_POINTS) {
        self->grid = orbital_grid_shrink(&self->grid);
        self->shrunk = "the grid was made smaller to fit in the free memory";
    }
}

static outcome fit_grid(orbital_run *self) {
    uint64_t free_bytes;
    TRY(task_free_bytes(self->work, HR_MEMORY_DEVICE, &free_bytes));
    self->grid = self->request->grid;
    if (self->request->may_shrink)
        shrink_for_time(self);
    if (self->request->may_shrink && self->work->in_survey)
        shrink_for_memory(self, free_bytes);
    if (bytes_needed(self) > free_bytes)
        return FAIL(OUTCOME_BAD_INPUT,
                    "a grid of %s needs %s, but %s has %s free: give a smaller --grid or a larger "
                    "--spacing",
                    orbital_grid_text(&self->grid).text, text_bytes(bytes_needed(self)).text,
                    self->work->info.name, text_bytes(free_bytes).text);
    return OUTCOME_OK;
}

static outcome open_cube(orbital_run *self) {
    char *path = NULL;
    TRY(job_expand_path(self->request->cube, &path));
    const outcome result = output_open(path, &self->cube);
    free(path);
    return result;
}

static outcome run_steps(orbital_run *self) {
    task *work = self->work;
    const orbital_request *request = self->request;
    TRY(fit_grid(self));
    if (request->cube && work->first)
        TRY(open_cube(self));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, orbital_grid_bytes(&self->grid), &self->values));
    TRY(orbital_evaluator_create(work->device, work->stream, &request->expansion, &self->grid,
                                 &self->evaluator));
    orbital_choose_samples(&request->wave, request->dense, &self->grid, &self->samples);
    TRY(orbital_measure_on_device(self));
    if (self->cube.stream)
        TRY(orbital_save_cube(self));
    return work->on_gpu && !work->borrower ? orbital_measure_to_host(self) : OUTCOME_OK;
}

static outcome run_orbital(task *work, void *state) {
    orbital_run self = {.work = work, .request = state};
    const outcome result = run_steps(&self);
    orbital_evaluator_destroy(&self.evaluator);
    hr_stream_destroy(self.copies);
    hr_event_destroy(self.handover);
    output_discard(&self.cube);
    return result;
}

const entry orbital_workload = {
    .name = "orbital",
    .kind = ENTRY_WORKLOAD,
    .summary = "a molecular orbital on a grid, from a Molden file or for C60",
    .help = "Evaluates one orbital of a standard Molden file on a grid, to within 1e-6 and\n"
            "single-precision rounding. Without a file it takes orbital 5 of C60 on 516x519x507\n"
            "points, 0.025 angstrom apart.",
    .operands = "[FILE]",
    .options = orbital_options,
    .in_survey = true,
    .runs_on_debug = true,
    .time_limit = 15,
    .record_name = "orbital.rate",
    .record_unit = "points/s",
    .prepare = prepare,
    .release = release,
    .run = run_orbital,
};
