/* What the scheme must give, to rounding, for a small part of the work.
 *
 * The scheme is linear and the same on every level, and centred differences take e^(2 pi i z) to
 * itself times i sin(2 pi dz) / dz. So a column that starts as a mean and one wave stays so, and
 * three numbers a cell stand for all levels and tracers. They are stepped here on the whole grid,
 * with no parts, ghosts, stencils or kernels. */
#include "workloads/atmosphere/problem.h"

#include <stdlib.h>

enum { PARALLEL_CELLS = 10000 };

static wave wave_plus(wave a, double factor, wave b) {
    return (wave){a.mean + factor * b.mean, a.real + factor * b.real,
                  a.imaginary + factor * b.imaginary};
}

static wave tendency_of(const problem *p, double frequency, const wave *in, int64_t cell) {
    const int64_t first = p->mesh.offsets[cell], sides = p->mesh.offsets[cell + 1] - first;
    wave tendency = {0, frequency * in[cell].imaginary, -frequency * in[cell].real};
    for (int64_t k = 0; k < sides; k++)
        tendency = wave_plus(tendency, p->weights[cell][k],
                             wave_plus(in[cell], 1, in[p->mesh.neighbours[first + k]]));
    return tendency;
}

static void take_stage(const problem *p, double frequency, double step, const wave *base,
                       const wave *in, wave *out) {
#pragma omp parallel for if (p->mesh.cells > PARALLEL_CELLS)
    for (int64_t cell = 0; cell < p->mesh.cells; cell++)
        out[cell] = wave_plus(base[cell], step, tendency_of(p, frequency, in, cell));
}

static outcome take_steps(const scenario *s, const problem *p, wave *state) {
    const double frequency = (double)s->levels * sin(2 * M_PI / (double)s->levels);
    wave *third = state + s->cells, *half = third + s->cells;
    for (int64_t cell = 0; cell < s->cells; cell++)
        state[cell] = (wave){p->cells[cell].first_hill, p->cells[cell].first_hill, 0};
    for (int64_t done = 0; done < s->steps; done++) {
        TRY(task_check_stop(s->work));
        take_stage(p, frequency, p->step / 3, state, state, third);
        take_stage(p, frequency, p->step / 2, state, third, half);
        take_stage(p, frequency, p->step, state, half, state);
    }
    for (int64_t cell = 0; cell < s->cells; cell++)
        p->cells[cell].last_wave = state[cell];
    return OUTCOME_OK;
}

outcome problem_solve_reference(const scenario *s, problem *p) {
    wave *state = calloc(STAGES * (size_t)s->cells, sizeof *state);
    const outcome result = state ? take_steps(s, p, state) : OUT_OF_MEMORY();
    free(state);
    return result;
}
