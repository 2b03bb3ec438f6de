/* Reading and checking an hr_mesh. */
#ifndef LIB_HALO_MESH_H
#define LIB_HALO_MESH_H

#include <headroom/halo.h>

/* Runs over the neighbours of `cell`, both counted from 0. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `other` is a declared name */
#define HR_EACH_NEIGHBOUR(other, mesh, cell)                                                       \
    for (int64_t at_##other = (mesh)->offsets[cell] - (mesh)->base, other;                         \
         at_##other < (mesh)->offsets[(cell) + 1] - (mesh)->base; at_##other++)                    \
        if (((other) = (int64_t)(mesh)->neighbours[at_##other] - (mesh)->base) >= 0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Copies the struct, fills in its defaults, and checks all that it points to. `print` is a hash of
 * the whole, by which ranks compare theirs. */
hr_status hr_mesh_read(const hr_mesh *given, int32_t ranks, hr_mesh *mesh, uint64_t *print);

#endif
