#ifndef BENCH_SHARE_RATES_H
#define BENCH_SHARE_RATES_H

#include <headroom/kernel_abi.h>

enum { WIDTH = 1024 }; /* floats of an item */

typedef struct churn_args {
    float *to;
    int64_t first;
    int32_t rounds;
} churn_args;

/* Arithmetic alone, a block for each item. */
HR_DECLARE_KERNEL(churn);

#endif
