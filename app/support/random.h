/* Seeded random numbers that any index can compute for itself, on the host or in a kernel. */
#ifndef APP_SUPPORT_RANDOM_H
#define APP_SUPPORT_RANDOM_H

#include "bits.h"

/* Output `index` of SplitMix64 (Steele, Lea and Flood, OOPSLA 2014), in the sequence `seed`. */
HOST_AND_DEVICE uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t z = seed * 0xd1342543de82ef95U + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Uniform in [0, 1). */
HOST_AND_DEVICE double random_unit(uint64_t seed, uint64_t index) {
    return (double)(int64_t)(random_bits(seed, index) >> 11) * 0x1p-53;
}

#endif
