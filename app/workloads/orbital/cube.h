/* The text of a Gaussian cube file: one orbital, in bohr, z fastest. */
#ifndef APP_WORKLOADS_ORBITAL_CUBE_H
#define APP_WORKLOADS_ORBITAL_CUBE_H

#include "workloads/orbital/grid.h"

enum { CUBE_FIELD = 13, CUBE_FIELDS_A_LINE = 6 };

/* `title` is one line. */
void cube_write_header(FILE *out, const char *title, const wavefunction *wave,
                       const orbital_grid *grid);

/* The length of the text of a row of z. */
static inline size_t cube_row_bytes(int32_t points) {
    const size_t count = (size_t)points;
    return count * CUBE_FIELD + (count + CUBE_FIELDS_A_LINE - 1) / CUBE_FIELDS_A_LINE;
}

/* Writes that text, without a final zero. Each field is what printf's %13.5E gives. */
void cube_format_row(const float *values, int32_t points, char *text);

#endif
