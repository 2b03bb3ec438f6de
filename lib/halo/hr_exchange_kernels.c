/* Packing, unpacking and reverse sums on a GPU. Halos are small, so the limit is latency: a block
 * reads its task, its indices and its values, with all of a thread's loads in flight together.
 * Neighbouring threads take neighbouring values of the buffer, which may lie across PCIe. */
#include "halo/addressing.h"

HR_BLOCK_KERNEL(hr_copy_cells, halo_args, args, block, HALO_THREADS) {
    const halo_copy task = ((const halo_copy *)args->tasks)[block];
    const char *from = origin_of(args, &task.from);
    char *to = origin_of(args, &task.to);
    const int32_t width = task.run.width;
    HR_THREADS(t) {
        uint64_t bits[HALO_BATCH] = {0};
        int64_t offsets[HALO_BATCH] = {0};
        HR_UNROLL
        for (int32_t k = 0; k < HALO_BATCH; k++) {
            const uint32_t index = (uint32_t)(k * HALO_THREADS + t);
            if (index < task.run.count) {
                const halo_place place = place_in(&task.run, index);
                offsets[k] = offset_of(&task.to, place, width);
                bits[k] = bits_at(from + offset_of(&task.from, place, width), width);
            }
        }
        HR_UNROLL
        for (int32_t k = 0; k < HALO_BATCH; k++) {
            const bool within = (uint32_t)(k * HALO_THREADS + t) < task.run.count;
            if (within && width == 8)
                *(uint64_t *)(to + offsets[k]) = bits[k];
            else if (within)
                *(uint32_t *)(to + offsets[k]) = (uint32_t)bits[k];
        }
    }
}

HR_FUNCTION void add_value(char *to, const char *from, int32_t type) {
    if (type == HR_FLOAT64)
        *(double *)to += *(const double *)from;
    else if (type == HR_FLOAT32)
        *(float *)to += *(const float *)from;
    else if (type == HR_INT64)
        *(uint64_t *)to += *(const uint64_t *)from;
    else
        *(uint32_t *)to += *(const uint32_t *)from;
}

HR_BLOCK_KERNEL(hr_add_ghosts, halo_args, args, block, HALO_THREADS) {
    const halo_add task = ((const halo_add *)args->tasks)[block];
    char *to = origin_of(args, &task.to);
    HR_THREADS(t) {
        for (uint32_t index = (uint32_t)t; index < task.run.count; index += HALO_THREADS) {
            const halo_place place = place_in(&task.run, index);
            char *total = to + offset_of(&task.to, place, task.run.width);
            const int32_t end = task.starts[place.cell + 1];
            for (int32_t k = task.starts[place.cell]; k < end; k++) {
                const char *term = term_of(args, &task, k, place);
                if (term)
                    add_value(total, term, task.run.type);
            }
        }
    }
}

HR_KERNEL(hr_list_arrays, halo_arrays, arrays, i) {
    arrays->table[i] = arrays->listed[i];
}
