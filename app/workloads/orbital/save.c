/* Takes a grid from the device to its cube file, a few rows at a time. */
#include "workloads/orbital/cube.h"
#include "workloads/orbital/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Small enough that the text is still in the cache when the kernel copies it. */
enum { CHUNK_FLOATS = 1 << 17 };
_Static_assert(CHUNK_FLOATS > MAX_AXIS_POINTS + ROW_ALIGNMENT, "a chunk holds at least a row");

typedef struct chunk {
    float values[CHUNK_FLOATS];
    char text[CHUNK_FLOATS * (CUBE_FIELD + 1)];
} chunk;

static outcome write_rows(orbital_run *self, chunk *buffer) {
    const orbital_grid *grid = &self->grid;
    const size_t rows = (size_t)grid->points[0] * (size_t)grid->points[1];
    const size_t pitch = (size_t)orbital_grid_pitch(grid), length = cube_row_bytes(grid->points[2]);
    for (size_t first = 0, count = 0; first < rows; first += count) {
        count = MIN(CHUNK_FLOATS / pitch, rows - first);
        TRY(task_check_stop(self->work));
        TRY(task_copy(self->work, buffer->values, self->values + first * pitch,
                      count * pitch * sizeof(float)));
        for (size_t row = 0; row < count; row++)
            cube_format_row(buffer->values + row * pitch, grid->points[2],
                            buffer->text + row * length);
        if (fwrite(buffer->text, length, count, self->cube.stream) != count)
            return FAIL(OUTCOME_FAILED, "cannot write %s: %s", self->cube.path, strerror(errno));
    }
    return output_commit(&self->cube);
}

outcome orbital_save_cube(orbital_run *self) {
    const orbital_request *request = self->request;
    const phrase title = text_format("Orbital %ld (%s) of %s", (long)request->number,
                                     spin_names[request->spin], request->molecule.text);
    cube_write_header(self->cube.stream, title.text, &request->wave, &self->grid);
    chunk *buffer = malloc(sizeof *buffer);
    const outcome result = buffer ? write_rows(self, buffer) : orbital_out_of_memory();
    free(buffer);
    return result;
}
