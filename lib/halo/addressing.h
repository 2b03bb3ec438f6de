/* From a task to its values' addresses. */
#ifndef LIB_HALO_ADDRESSING_H
#define LIB_HALO_ADDRESSING_H

#include "halo/launches.h"

#include <headroom/kernel.h>

HR_FUNCTION halo_place place_in(const halo_run *run, uint32_t index) {
    const uint32_t level = run->first.level + index, cell = run->first.cell + level / run->levels;
    const halo_place place = {run->first.slab + cell / run->cells, cell % run->cells,
                              level % run->levels};
    return place;
}

HR_FUNCTION char *origin_of(const halo_args *args, const halo_side *side) {
    if (side->slot == HALO_BUFFER)
        return side->buffer + (args->odd ? side->odd : 0);
    return args->arrays.table ? args->arrays.table[side->slot] : args->arrays.listed[side->slot];
}

HR_FUNCTION int64_t cell_at(const halo_side *side, uint32_t cell) {
    return side->cells ? (int64_t)side->cells[cell] : (int64_t)cell;
}

HR_FUNCTION int64_t offset_of(const halo_side *side, halo_place place, int32_t width) {
    return place.slab * side->slab_stride + cell_at(side, place.cell) * side->cell_stride +
           (int64_t)place.level * width;
}

/* Where term `k` of a sum lies, for the value at `place`. NULL if the field is not that deep. */
HR_FUNCTION const char *term_of(const halo_args *args, const halo_add *task, int32_t k,
                                halo_place place) {
    const halo_term term = task->terms[k];
    const halo_side *link = &task->links[term.link];
    if (term.place >= link->count)
        return NULL;
    place.cell = (uint32_t)term.place;
    return origin_of(args, link) + offset_of(link, place, task->run.width);
}

HR_FUNCTION uint64_t bits_at(const char *address, int32_t width) {
    return width == 8 ? *(const uint64_t *)address : *(const uint32_t *)address;
}

#endif
