/* What sampling costs a thread. Run it alone, and then under `headroom profile`.
 *
 * It spins on the clock, and adds up the gaps: the time that it lost to interrupts and signals.
 * The difference between the two runs is the sampler's. */
#include "events.h"

#include <stdio.h>

enum { SECONDS = 5, SHORTEST_GAP = 500, LONGEST_GAP = 200000 /* beyond it, another task ran */ };

int main(void) {
    volatile unsigned char depth[32 << 10] = {0}; /* so that each sample copies all that it may */
    const int64_t start = trace_now();
    int64_t lost = depth[0], last = start;
    while (last - start < SECONDS * INT64_C(1000000000)) {
        const int64_t now = trace_now();
        lost += now - last > SHORTEST_GAP && now - last < LONGEST_GAP ? now - last : 0;
        last = now;
    }
    printf("%.3f%% of the time was lost\n", 100.0 * (double)lost / (double)(last - start));
    return 0;
}
