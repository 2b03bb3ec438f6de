#include "device_kernels.h"

#include <headroom/kernel.h>

HR_KERNEL(fused, vector_args, v, i) {
    v->y[i] = fma(v->a, v->x[i], v->y[i]);
}

HR_KERNEL(unfused, vector_args, v, i) {
    v->y[i] = v->a * v->x[i] + v->y[i];
}

HR_CONSTANT double weights[3] = {2, 3, 5};

HR_FUNCTION double weight_in(const double *table, int64_t i) {
    return table[i % 3];
}

HR_KERNEL(weigh_by_table, vector_args, v, i) {
    v->y[i] = weight_in(weights, i);
}

HR_REDUCE_KERNEL(sum_values, vector_args, v, i, double, HR_SUM, 0) {
    return v->x[i];
}

HR_REDUCE_KERNEL(sum_indices, vector_args, v, i, int64_t, HR_SUM, 0) {
    return i;
}

HR_FUNCTION place place_at(double value, int64_t index) {
    const place made = {value, index};
    return made;
}

HR_FUNCTION place lesser(place a, place b) {
    return b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

HR_REDUCE_KERNEL(find_least, vector_args, v, i, place, lesser, place_at(INFINITY, -1)) {
    return place_at(v->x[i], i);
}

HR_KERNEL(use_atomics, tally_args, args, i) {
    tally *t = args->totals;
    hr_atomic_add(&t->add32, -1);
    hr_atomic_min(&t->min32, (int32_t)(5 - i));
    hr_atomic_max(&t->max32, (int32_t)(i - 5));
    hr_atomic_add(&t->add_unsigned, 2U);
    hr_atomic_max(&t->max_unsigned, 0x7fffff00U + (uint32_t)i);
    hr_atomic_add(&t->add64, -(i << 32));
    hr_atomic_min(&t->min64, -(i << 32));
    hr_atomic_max(&t->max_unsigned64, (uint64_t)i << 50);
    hr_atomic_cas(&t->swapped, (uint64_t)0, (uint64_t)77);
    hr_atomic_add(&t->add_double, 0.5);
    hr_atomic_add(&t->add_float, 0.25F);
    if (hr_atomic_cas(&t->lock, 0U, 1U) == 0)
        hr_atomic_add(&t->winners, 1);
}

/* An inclusive scan of each block's values, by doubling. */
HR_BLOCK_KERNEL(scan_blocks, scan_args, args, block, SCAN_THREADS) {
    HR_SHARED(int32_t, sums, [SCAN_THREADS]);
    int32_t before[HR_SLOTS];
    HR_THREADS(t)
        sums[t] = args->in[block * SCAN_THREADS + t];
    for (int32_t step = 1; step < SCAN_THREADS; step *= 2) {
        HR_THREADS(t)
            before[HR_SLOT(t)] = t >= step ? sums[t - step] : 0;
        HR_THREADS(t) {
            if (t < step)
                continue;
            sums[t] += before[HR_SLOT(t)];
        }
    }
    HR_THREADS(t)
        args->out[block * SCAN_THREADS + t] = sums[t];
}

HR_BLOCK_KERNEL(histogram, scan_args, args, block, SCAN_THREADS) {
    HR_SHARED(int32_t, bins, [HISTOGRAM_BINS]);
    HR_THREADS(t)
        if (t < HISTOGRAM_BINS)
            bins[t] = 0;
    HR_THREADS(t)
        hr_atomic_add(&bins[args->in[block * SCAN_THREADS + t] % HISTOGRAM_BINS], 1);
    HR_THREADS(t)
        if (t < HISTOGRAM_BINS)
            hr_atomic_add(&args->out[t], bins[t]);
}
