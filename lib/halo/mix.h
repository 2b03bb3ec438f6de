/* A bijection that scatters bits: the last step of SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef LIB_HALO_MIX_H
#define LIB_HALO_MIX_H

#include <headroom/kernel.h>

#define HR_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

HR_FUNCTION uint64_t hr_mix(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* A hash of the two, in this order. */
HR_FUNCTION uint64_t hr_mix_pair(uint64_t a, uint64_t b) {
    return hr_mix(a * HR_GOLDEN + b + 1);
}

#endif
