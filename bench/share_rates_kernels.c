#include "share_rates.h"

#include <headroom/kernel.h>

HR_BLOCK_KERNEL(churn, churn_args, a, item, WIDTH) {
    float x[HR_SLOTS];
    HR_THREADS(t)
        x[HR_SLOT(t)] = (float)((a->first + item + t) % WIDTH) / WIDTH;
    for (int32_t round = 0; round < a->rounds; round++) {
        HR_THREADS(t) {
            HR_UNROLL
            for (int32_t step = 0; step < 32; step++)
                x[HR_SLOT(t)] = fmaf(x[HR_SLOT(t)], x[HR_SLOT(t)], -1.9F);
        }
    }
    HR_THREADS(t)
        a->to[item * WIDTH + t] = x[HR_SLOT(t)];
}
