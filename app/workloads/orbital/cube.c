#include "workloads/orbital/cube.h"

void cube_write_header(FILE *out, const char *title, const wavefunction *wave,
                       const orbital_grid *grid) {
    const double *origin = grid->origin, step = grid->spacing;
    /* Readers such as ASE take the order of the axes from these very words. */
    fprintf(out, "%.80s\nOUTER LOOP: X, MIDDLE LOOP: Y, INNER LOOP: Z\n", title);
    fprintf(out, "%5zu %11.6f %11.6f %11.6f\n", wave->atom_count, origin[0], origin[1], origin[2]);
    for (size_t axis = 0; axis < 3; axis++)
        fprintf(out, "%5d %11.6f %11.6f %11.6f\n", grid->points[axis], axis == 0 ? step : 0,
                axis == 1 ? step : 0, axis == 2 ? step : 0);
    for (const nucleus *atom = wave->atoms; atom < wave->atoms + wave->atom_count; atom++)
        fprintf(out, "%5d %11.6f %11.6f %11.6f %11.6f\n", atom->number, atom->charge, atom->at[0],
                atom->at[1], atom->at[2]);
}
