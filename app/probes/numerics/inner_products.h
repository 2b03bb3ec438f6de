#ifndef APP_PROBES_NUMERICS_INNER_PRODUCTS_H
#define APP_PROBES_NUMERICS_INNER_PRODUCTS_H

#include <stdint.h>

/* A block of threads takes one tile of cases. Below FP64, an instruction takes 32 bytes of each a
 * and b. */
enum { TILE_CASES = 8, INSTRUCTION_BYTES = 32, MMA_THREADS = 32, WGMMA_THREADS = 128 };

typedef struct inner_products_args {
    const void *a, *b, *c; /* doubles for FP64, and otherwise floats */
    void *d;
    int32_t count, k;
} inner_products_args;

#endif
