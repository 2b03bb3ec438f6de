/* Comparing ghosts with their owners, and checksums. */
#include "halo/addressing.h"
#include "halo/mix.h"

HR_FUNCTION void note_stale(const halo_args *args, const halo_copy *task, halo_place place,
                            uint64_t held, uint64_t due) {
    halo_stale *stale = args->stale;
    const int64_t cell = task->to.slot * ((int64_t)1 << 32) + cell_at(&task->to, place.cell);
    const int64_t value = (int64_t)place.slab * task->run.levels + place.level;
    if (args->finding == HALO_FIND_CELL) {
        hr_atomic_add(&stale->count, (int64_t)1);
        hr_atomic_min(&stale->cell, cell);
    } else if (cell == stale->cell && args->finding == HALO_FIND_VALUE) {
        hr_atomic_min(&stale->value, value);
    } else if (cell == stale->cell && value == stale->value) {
        stale->held = held;
        stale->due = due;
    }
}

/* Takes the tasks that would fill the ghosts. */
HR_BLOCK_KERNEL(hr_compare_ghosts, halo_args, args, block, HALO_THREADS) {
    const halo_copy task = ((const halo_copy *)args->tasks)[block];
    const char *from = origin_of(args, &task.from), *to = origin_of(args, &task.to);
    const int32_t width = task.run.width;
    HR_THREADS(t) {
        for (uint32_t index = (uint32_t)t; index < task.run.count; index += HALO_THREADS) {
            const halo_place place = place_in(&task.run, index);
            const uint64_t due = bits_at(from + offset_of(&task.from, place, width), width);
            const uint64_t held = bits_at(to + offset_of(&task.to, place, width), width);
            if (held != due)
                note_stale(args, &task, place, held, due);
        }
    }
}

/* One cell's levels in one slab. Users keep checksums, so the formula is fixed for good:
 * docs/halo-transports.md gives it. */
HR_REDUCE_KERNEL(hr_checksum_cells, checksum_args, args, i, uint64_t, HR_SUM, 0) {
    const int64_t slab = i / args->count, owned = i % args->count;
    const char *values =
        args->array + slab * args->slab_stride + args->cells[owned] * args->cell_stride;
    uint64_t key = hr_mix((uint64_t)args->ids[owned]) + (uint64_t)(slab * args->levels) * HR_GOLDEN;
    uint64_t total = 0;
    for (int64_t level = 0; level < args->levels; level++) {
        key += HR_GOLDEN;
        total += hr_mix(key ^ bits_at(values + level * args->width, args->width));
    }
    return total;
}
