/* A small picture of a field, gathered as its slabs pass: one of the three planes through a point.
 */
#ifndef APP_WORKLOADS_ORBITAL_SLICE_H
#define APP_WORKLOADS_ORBITAL_SLICE_H

#include "workloads/orbital/slabs.h"

enum { SLICE_SIDE = 64, SLICE_CELLS = SLICE_SIDE * SLICE_SIDE, SLICE_LEVELS = 12 };

typedef struct slice {
    int32_t through[3], cells[3];
    int32_t stride;               /* points from one cell to the next */
    float values[3][SLICE_CELLS]; /* by the axis that is normal to the plane; 0 until seen */
} slice;

/* Rows run from the top down. A cell is '.' where it is faint, and otherwise a letter from 'a' up
 * to 'l' at the peak, each `ratio` times the one before; capitals are negative. */
typedef struct slice_picture {
    size_t normal, across, up; /* axes */
    int32_t columns, rows;
    double peak;
    char cells[SLICE_CELLS + 1];
} slice_picture;

void slice_begin(const orbital_grid *grid, const int32_t through[3], slice *made);
void slice_take(slice *into, const slab *next);

/* Collective: gives rank 0 what the others have taken. */
outcome slice_gather(slice *into);

/* Draws the plane that shows most. */
void slice_draw(const slice *of, double ratio, slice_picture *picture);

#endif
