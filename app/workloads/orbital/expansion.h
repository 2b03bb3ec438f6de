/* An orbital rewritten as the terms of tiles.h. It does not depend on the grid. */
#ifndef APP_WORKLOADS_ORBITAL_EXPANSION_H
#define APP_WORKLOADS_ORBITAL_EXPANSION_H

#include "workloads/orbital/tiles.h"
#include "workloads/orbital/wavefunction.h"

#include <headroom/device.h>

typedef struct orbital_expansion {
    orbital_term *terms;
    orbital_factor *factors[3];
    int32_t term_count, part_count;
} orbital_expansion;

/* `dense` holds a coefficient for each basis function. The caller destroys the expansion, even
 * after a failure. */
outcome orbital_expand(const wavefunction *wave, const double *dense, orbital_expansion *expansion);
void orbital_expansion_destroy(orbital_expansion *expansion);

static inline int32_t orbital_factor_count(const orbital_expansion *expansion, size_t axis) {
    return axis == 2 ? expansion->term_count : expansion->part_count;
}

/* Queues a copy of its arrays to those of `to`, which may be on a device. */
outcome orbital_expansion_copy(hr_stream *stream, const orbital_expansion *to,
                               const orbital_expansion *from);

#endif
