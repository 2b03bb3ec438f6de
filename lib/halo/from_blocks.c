/* Patterns for structured grids, where the owner of a cell follows from its coordinates. */
#include "core/sized.h"
#include "halo/mix.h"
#include "halo/pattern.h"

#include <inttypes.h>

enum { AXES = 3 };

static hr_status check_axis(hr_blocks *grid, int axis) {
    const int64_t extent = grid->extent[axis] = grid->extent[axis] ? grid->extent[axis] : 1;
    if (extent < 0 || extent > INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "axis %d has %" PRId64 " cells: the most is %d",
                       axis + grid->base, extent, INT32_MAX);
    if (grid->split[axis] < 0 || grid->split[axis] > extent)
        return HR_FAIL(HR_ERROR_ARGUMENT, "axis %d has %" PRId64 " cells, which make no %d blocks",
                       axis + grid->base, extent, grid->split[axis]);
    if (grid->ghosts[axis] < 0 || grid->ghosts[axis] > HR_MOST_RINGS)
        return HR_FAIL(HR_ERROR_ARGUMENT, "axis %d has %d layers of ghosts: the most is %d",
                       axis + grid->base, grid->ghosts[axis], HR_MOST_RINGS);
    grid->periodic[axis] = grid->periodic[axis] != 0;
    return HR_OK;
}

/* The area of the cuts, as a share of the grid's cells. Infinite for a split that is not allowed.
 */
static double cost_of(const hr_blocks *grid, const int32_t split[AXES]) {
    double cost = 0;
    for (int axis = 0; axis < AXES; axis++) {
        if (split[axis] > grid->extent[axis] ||
            (grid->split[axis] != 0 && grid->split[axis] != split[axis]))
            return INFINITY;
        cost += (split[axis] - 1.0) / (double)grid->extent[axis];
    }
    return cost;
}

/* Of equal splits, the first found cuts the contiguous axis least. */
static hr_status choose_split(hr_blocks *grid, int32_t ranks) {
    int32_t best[AXES] = {0};
    double least = INFINITY;
    for (int32_t x = 1; x <= ranks; x++) {
        for (int32_t y = 1; ranks % x == 0 && y <= ranks / x; y++) {
            const int32_t split[AXES] = {x, y, ranks / x / y};
            const double cost = ranks / x % y == 0 ? cost_of(grid, split) : INFINITY;
            if (cost < least * (1 - 1e-12))
                least = cost, best[0] = x, best[1] = y, best[2] = split[2];
        }
    }
    if (best[0] == 0)
        return HR_FAIL(HR_ERROR_ARGUMENT,
                       "no split of this grid, with the counts given, makes a block for each of %d "
                       "ranks",
                       ranks);
    for (int axis = 0; axis < AXES; axis++)
        grid->split[axis] = best[axis];
    return HR_OK;
}

/* An axis of one cell, such as the third of a plane, leaves nothing to choose. */
static bool is_split_given(const hr_blocks *grid) {
    bool any = false, all = true;
    for (int axis = 0; axis < AXES; axis++) {
        any |= grid->split[axis] != 0;
        all &= grid->split[axis] != 0 || grid->extent[axis] == 1;
    }
    return any && all;
}

static hr_status read_grid(const hr_blocks *given, int32_t ranks, hr_blocks *grid) {
    HR_TRY(hr_sized_read("hr_blocks", given, 0, grid, sizeof *grid));
    HR_TRY(hr_check_base(grid->base));
    for (int axis = 0; axis < AXES; axis++)
        HR_TRY(check_axis(grid, axis));
    if (!is_split_given(grid))
        HR_TRY(choose_split(grid, ranks));
    double cells = 1, blocks = 1, largest = 1;
    for (int axis = 0; axis < AXES; axis++) {
        grid->split[axis] = HR_MAX(grid->split[axis], 1);
        cells *= (double)grid->extent[axis];
        blocks *= grid->split[axis];
        largest *= ceil((double)grid->extent[axis] / grid->split[axis]) + 2 * grid->ghosts[axis];
    }
    if (largest > INT32_MAX || blocks >= INT32_MAX)
        return HR_FAIL(HR_ERROR_ARGUMENT, "%g cells in %g blocks of up to %g: the most is %d",
                       cells, blocks, largest, INT32_MAX);
    return HR_OK;
}

static int64_t print_of(const hr_blocks *grid) {
    uint64_t print = 2 * (uint64_t)grid->base + (grid->corners != 0);
    for (int axis = 0; axis < AXES; axis++) {
        print =
            hr_mix_pair(print, (uint64_t)grid->extent[axis] << 32 | (uint32_t)grid->split[axis]);
        print =
            hr_mix_pair(print, 2 * (uint64_t)grid->ghosts[axis] + (uint64_t)grid->periodic[axis]);
    }
    return (int64_t)print;
}

static int64_t block_start(const hr_blocks *grid, int axis, int64_t block) {
    return grid->extent[axis] * block / grid->split[axis];
}

/* A cell's place along each axis, from the block's first owned cell. */
static void locate(const hr_blocks *grid, const hr_part *part, int64_t cell, int64_t at[AXES]) {
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t width = part->extent[axis] + 2 * grid->ghosts[axis];
        at[axis] = cell % width - grid->ghosts[axis];
        cell /= width;
    }
}

static int64_t wrapped(const hr_blocks *grid, const hr_part *part, const int64_t at[AXES],
                       int axis) {
    const int64_t place = (part->origin[axis] + at[axis]) % grid->extent[axis];
    return place < 0 ? place + grid->extent[axis] : place;
}

int64_t hr_block_id(const hr_blocks *grid, const hr_part *part, int64_t cell) {
    int64_t at[AXES], id = 0;
    locate(grid, part, cell, at);
    for (int axis = AXES - 1; axis >= 0; axis--)
        id = id * grid->extent[axis] + wrapped(grid, part, at, axis);
    return id + grid->base;
}

static uint8_t ring_at(const hr_blocks *grid, const hr_part *part, const int64_t at[AXES]) {
    int64_t ring = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t layer = HR_MAX(-at[axis], at[axis] + 1 - part->extent[axis]);
        const int64_t place = part->origin[axis] + at[axis];
        const bool beyond = !grid->periodic[axis] && (place < 0 || place >= grid->extent[axis]);
        if (beyond || (layer > 0 && ring > 0 && !grid->corners))
            return HR_RING_UNUSED;
        ring = HR_MAX(ring, layer);
    }
    return (uint8_t)ring;
}

static void find_owner(const hr_blocks *grid, const hr_part *part, int64_t cell, int64_t ghost) {
    int64_t at[AXES], owner = 0, source = 0;
    locate(grid, part, cell, at);
    for (int axis = AXES - 1; axis >= 0; axis--) {
        const int64_t place = wrapped(grid, part, at, axis), layers = grid->ghosts[axis];
        const int64_t block = ((place + 1) * grid->split[axis] - 1) / grid->extent[axis];
        const int64_t start = block_start(grid, axis, block);
        owner = owner * grid->split[axis] + block;
        source *= block_start(grid, axis, block + 1) - start + 2 * layers;
        source += place - start + layers;
    }
    part->owners[ghost] = (int32_t)owner;
    part->sources[ghost] = (int32_t)source;
}

static void place_block(const hr_blocks *grid, hr_part *part) {
    part->cells = part->owned = 1;
    for (int32_t axis = 0, rest = part->number; axis < AXES; rest /= grid->split[axis++]) {
        const int64_t block = rest % grid->split[axis];
        part->origin[axis] = block_start(grid, axis, block);
        part->extent[axis] = block_start(grid, axis, block + 1) - part->origin[axis];
        part->owned *= part->extent[axis];
        part->cells *= part->extent[axis] + 2 * grid->ghosts[axis];
    }
}

static hr_status fill_block(const hr_blocks *grid, hr_part *part) {
    place_block(grid, part);
    HR_TRY(HR_NEW_ARRAY(part->rings, part->cells));
    const int64_t width = part->extent[0] + 2 * grid->ghosts[0];
    for (int64_t row = 0; row < part->cells; row += width) {
        int64_t at[AXES];
        locate(grid, part, row, at);
        for (int64_t cell = row; cell < row + width; cell++, at[0]++) {
            part->rings[cell] = ring_at(grid, part, at);
            part->ghosts += hr_part_is_ghost(part, cell);
        }
    }
    HR_TRY(hr_part_make_room(part));
    for (int64_t cell = 0, ghost = 0; cell < part->cells; cell++)
        if (hr_part_is_ghost(part, cell))
            find_owner(grid, part, cell, ghost++);
    return HR_OK;
}

hr_status hr_pattern_from_blocks(hr_comm *comm, const hr_blocks *blocks, hr_pattern **pattern) {
    hr_blocks grid = {0};
    hr_pattern *made = NULL;
    hr_status status = blocks && pattern
                           ? read_grid(blocks, comm ? comm->ranks : 1, &grid)
                           : HR_FAIL(HR_ERROR_ARGUMENT, "`blocks` or `pattern` is NULL");
    const int64_t total = status == HR_OK ? grid.split[0] * grid.split[1] * grid.split[2] : 0;
    HR_TRY(hr_pattern_start(comm, HR_FROM_BLOCKS, status, hr_pattern_share(comm, total), &made));
    made->grid = grid;
    made->base = grid.base;
    status = hr_comm_same(made->comm, print_of(&grid), "the grid or its blocks");
    for (int32_t d = 0; d < made->count && status == HR_OK; d++)
        status = fill_block(&grid, &made->parts[d]);
    return hr_pattern_finish(made, status, pattern);
}
