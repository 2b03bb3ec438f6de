/* This rank's parts laid end to end, and their stencils in the order that stages take them: every
 * part's interior, then every part's perimeter, first ring of ghosts, second ring and so on. The
 * last ring is only read, and has none. */
#ifndef APP_WORKLOADS_ATMOSPHERE_LAYOUT_H
#define APP_WORKLOADS_ATMOSPHERE_LAYOUT_H

#include "workloads/atmosphere/problem.h"

#include <headroom/halo.h>

typedef struct part_layout {
    hr_pattern *pattern;
    hr_domain_info *domains;
    int32_t domain_count, depth;
    int64_t interior;
    int64_t ends[MAX_DEPTH + 1]; /* [r] is how many cells are owned or in rings up to r */
} part_layout;

/* Collective. The caller destroys the layout, even after a failure. */
outcome layout_create(const scenario *s, const problem *p, int32_t depth, part_layout *made);
void layout_destroy(part_layout *layout);

/* Fills ends[depth - 1] stencils, and factors for ends[depth] cells. */
outcome layout_tabulate(const part_layout *layout, const problem *p, stencil *stencils,
                        cell_factors *factors);

/* The number in the whole grid of one of this rank's cells. */
int64_t layout_id_of(const part_layout *layout, int64_t cell);

#endif
