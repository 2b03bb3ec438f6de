#include "halo/mesh.h"

#include "core/sized.h"
#include "halo/mix.h"
#include "halo/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

static hr_status check_counts(const hr_mesh *mesh) {
    HR_TRY(hr_check_base(mesh->base));
    if (mesh->cells < 0 || mesh->cells > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the mesh has %" PRId64 " cells: the most is %d",
                       mesh->cells, INT32_MAX);
    if (mesh->depth < 0 || mesh->depth > HR_MOST_RINGS)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the depth is %d: it must be from 1 to %d", mesh->depth,
                       HR_MOST_RINGS);
    if (mesh->part_count < 0 || mesh->part_count == INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the count of parts is %d", mesh->part_count);
    if (mesh->cells > 0 && (!mesh->offsets || !mesh->parts))
        return HR_FAIL(HR_ERROR_ARGUMENT, "the mesh has no `offsets` or no `parts`");
    if (mesh->cells > 0 && mesh->offsets[0] != mesh->base)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the mesh's first offset is %" PRId64 ", not the base %d",
                       mesh->offsets[0], mesh->base);
    if (mesh->cells > 0 && !mesh->neighbours && mesh->offsets[mesh->cells] > mesh->base)
        return HR_FAIL(HR_ERROR_ARGUMENT, "the mesh has no `neighbours`");
    return HR_OK;
}

static hr_status check_cells(const hr_mesh *mesh) {
    for (int64_t cell = 0; cell < mesh->cells; cell++) {
        if (mesh->offsets[cell + 1] < mesh->offsets[cell])
            return HR_FAIL(HR_ERROR_ARGUMENT, "the mesh's offsets fall after cell %" PRId64,
                           cell + mesh->base);
        if (mesh->parts[cell] < 0 || mesh->parts[cell] >= mesh->part_count)
            return HR_FAIL(HR_ERROR_ARGUMENT,
                           "nobody owns cell %" PRId64 ": its part is %d, and they are 0 to %d",
                           cell + mesh->base, mesh->parts[cell], mesh->part_count - 1);
    }
    return HR_OK;
}

/* An edge adds its hash from one end, and takes it away from the other. */
static hr_status weigh_edges(const hr_mesh *mesh, uint64_t *balance, uint64_t *print) {
    uint64_t up = 0, down = 0;
    for (int64_t cell = 0; cell < mesh->cells; cell++) {
        HR_EACH_NEIGHBOUR(other, mesh, cell) {
            if (other >= mesh->cells)
                return HR_FAIL(HR_ERROR_ARGUMENT,
                               "cell %" PRId64 " has the neighbour %" PRId64
                               ", and the mesh has %" PRId64 " cells",
                               cell + mesh->base, other + mesh->base, mesh->cells);
            const uint64_t hash =
                hr_mix((uint64_t)(HR_MIN(cell, other) << 32 | HR_MAX(cell, other)));
            up += hash * (cell < other);
            down += hash * (cell > other);
        }
        *print += hr_mix_pair((uint64_t)cell, (uint64_t)mesh->parts[cell] << 32);
    }
    *balance = up - down;
    *print += up;
    return HR_OK;
}

static hr_status check_twins(const hr_mesh *mesh, int64_t cell) {
    HR_EACH_NEIGHBOUR(other, mesh, cell) {
        bool found = false;
        HR_EACH_NEIGHBOUR(back, mesh, other)
            found |= back == cell;
        if (!found)
            return HR_FAIL(HR_ERROR_ARGUMENT,
                           "cell %" PRId64 " has the neighbour %" PRId64 ", but not the reverse",
                           cell + mesh->base, other + mesh->base);
    }
    return HR_OK;
}

/* Only a cell whose edges do not balance is searched, so that a hub takes no quadratic time. */
static hr_status find_one_way_edge(const hr_mesh *mesh) {
    uint64_t *balances = NULL;
    HR_TRY(HR_NEW_ARRAY(balances, mesh->cells));
    for (int64_t cell = 0; cell < mesh->cells; cell++) {
        HR_EACH_NEIGHBOUR(other, mesh, cell) {
            balances[cell] += hr_mix((uint64_t)other + 1);
            balances[other] -= hr_mix((uint64_t)cell + 1);
        }
    }
    hr_status status = HR_OK;
    for (int64_t cell = 0; cell < mesh->cells && status == HR_OK; cell++)
        status = balances[cell] != 0 ? check_twins(mesh, cell) : HR_OK;
    free(balances);
    return status;
}

hr_status hr_mesh_read(const hr_mesh *given, int32_t ranks, hr_mesh *mesh, uint64_t *print) {
    HR_TRY(hr_sized_read("hr_mesh", given, 0, mesh, sizeof *mesh));
    HR_TRY(check_counts(mesh));
    mesh->part_count = mesh->part_count ? mesh->part_count : ranks;
    mesh->depth = mesh->depth ? mesh->depth : 1;
    *print =
        hr_mix_pair((uint64_t)mesh->part_count, 2 * (uint64_t)mesh->depth + (uint64_t)mesh->base);
    HR_TRY(check_cells(mesh));
    uint64_t balance = 0;
    HR_TRY(weigh_edges(mesh, &balance, print));
    return balance == 0 ? HR_OK : find_one_way_edge(mesh);
}
