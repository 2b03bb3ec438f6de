#include "debug_kernels.h"

#include <headroom/kernel.h>
#include <string.h>

HR_KERNEL(copy_values, planted_args, a, i) {
    a->out[i] = a->in[i];
}

/* Run one thread at a time, in any order, the faulty form still gives the right sum. */
HR_KERNEL(add_up, planted_args, a, i) {
    if (a->faulty)
        a->out[0] += a->in[i];
    else
        hr_atomic_add(a->out, a->in[i]);
}

HR_KERNEL(shift_left, planted_args, a, i) {
    a->out[i] = (a->faulty ? a->out : a->in)[(i + 1) % WIDTH];
}

HR_BLOCK_KERNEL(reverse_in_block, planted_args, a, block, WIDTH) {
    HR_SHARED(int32_t, tile, [WIDTH]);
    HR_THREADS(t)
        tile[t] = 0;
    HR_THREADS(t) {
        tile[t] = a->in[t];
        if (a->faulty)
            a->out[t] = tile[WIDTH - 1 - t];
    }
    HR_THREADS(t)
        a->out[t] = tile[WIDTH - 1 - t];
}

/* On a GPU one thread may still be reading `first` when another overwrites it. */
HR_BLOCK_KERNEL(broadcast_in_block, planted_args, a, block, WIDTH) {
    HR_SHARED(int32_t, tile, [WIDTH]);
    HR_THREADS(t)
        tile[t] = a->in[t];
    const int32_t first = tile[0];
    if (!a->faulty)
        HR_THREADS(t) {
        }
    HR_THREADS(t)
        tile[t] = first + t;
    HR_THREADS(t)
        a->out[t] = tile[t];
}

HR_KERNEL(take_tickets, planted_args, a, i) {
    a->out[i + 1] = hr_atomic_add(a->out, 1);
}

HR_KERNEL(write_bytes, planted_args, a, i) {
    ((uint8_t *)a->out)[i] = (uint8_t)i;
}

HR_KERNEL(copy_by_memcpy, planted_args, a, i) {
    memcpy(a->out + (a->faulty ? 0 : 8 * i), a->in + 8 * i, 8 * sizeof *a->in);
}
