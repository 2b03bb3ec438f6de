/* Finding the levels of a memory hierarchy in a curve against size. */
#ifndef APP_PROBES_COMMON_PLATEAU_H
#define APP_PROBES_COMMON_PLATEAU_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_LEVELS = 6 };

typedef struct level {
    const char *name;
    double nominal_bytes; /* the most that it could hold; 0 for main memory, which comes last */
    double contrast;      /* the least ratio between it and main memory, if more than the usual */

    bool found;
    size_t first, last, typical; /* its points, and the one with their median value */
    double capacity_bytes;       /* the last size before the curve is half way to the next level */
} level;

/* Sizes ascend. The nominal sizes say only where to look: a level is the longest flat run of points
 * there that stands apart from the level before it and from main memory. A level with no such run,
 * such as a guest's share of a busy last cache, is not found. */
void find_levels(const double *bytes, const double *values, size_t count, level *levels,
                 size_t level_count);

#endif
