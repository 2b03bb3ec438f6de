/* Two loops in regions, with their work declared. To see them on the roofline:
 *     headroom profile -- regions */
#include <headroom/region.h>
#include <stdio.h>

enum { CELLS = 1 << 22, STEPS = 20 };

static double a[CELLS], b[CELLS], c[CELLS];

static void triad(double scale) {
    hr_region_begin("triad");
    for (int i = 0; i < CELLS; i++)
        a[i] = b[i] + scale * c[i];
    hr_region_work(3.0 * sizeof a, 2.0 * CELLS, HR_FP64);
    hr_region_end("triad");
}

static double dot(void) {
    double sum = 0;
    hr_region_begin("dot");
    for (int i = 0; i < CELLS; i++)
        sum += a[i] * b[i];
    hr_region_work(2.0 * sizeof a, 2.0 * CELLS, HR_FP64);
    hr_region_end("dot");
    return sum;
}

int main(void) {
    double total = 0;
    for (int i = 0; i < CELLS; i++) {
        b[i] = 1;
        c[i] = i % 3;
    }
    for (int step = 0; step < STEPS; step++) {
        hr_region_begin("step");
        triad(step);
        total += dot();
        hr_region_end("step");
    }
    printf("total %.0f\n", total);
    return 0;
}
