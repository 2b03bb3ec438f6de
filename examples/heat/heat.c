/* Heat flow along a rod, on the device named: heat cpu, heat debug or heat cuda:0. It starts from a
 * sine, whose decay is known exactly, and every device prints the same digits. */
#include "heat.h"

#include <headroom/device.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 5000, STEPS = 200, WAVES = 101 };

static void check(hr_status status) {
    if (status == HR_OK)
        return;
    fprintf(stderr, "heat: %s\n", hr_error_message());
    exit(status == HR_ERROR_UNAVAILABLE ? 5 : 1);
}

static double simulate(hr_device *device, hr_stream *stream, const double *start, double rate) {
    const size_t bytes = (POINTS + 2) * sizeof *start;
    void *rods[2], *total = NULL;
    check(hr_alloc(device, HR_MEMORY_MAPPED, sizeof(double), &total));
    for (int i = 0; i < 2; i++) {
        check(hr_alloc(device, HR_MEMORY_DEVICE, bytes, &rods[i]));
        check(hr_copy(stream, rods[i], start, bytes));
    }
    const heat_args there = {rods[0], rods[1], POINTS, rate},
                    back = {rods[1], rods[0], POINTS, rate};
    for (int step = 0; step < STEPS; step += 2) {
        check(hr_launch(stream, &heat_step, POINTS, &there, sizeof there));
        check(hr_launch(stream, &heat_step_tiled, (POINTS + TILE - 1) / TILE, &back, sizeof back));
    }
    check(hr_reduce(stream, &heat_total, POINTS, &there, sizeof there, total, sizeof(double)));
    check(hr_stream_wait(stream));
    const double heat = *(const double *)total;
    hr_free(device, rods[0]);
    hr_free(device, rods[1]);
    hr_free(device, total);
    return heat;
}

int main(int argc, char **argv) {
    static double start[POINTS + 2];
    const double rate = 0.25, angle = WAVES * acos(-1) / (POINTS + 1);
    for (int i = 1; i <= POINTS; i++)
        start[i] = sin(angle * i);

    const char *name = argc > 1 ? argv[1] : "cpu";
    hr_device *device = NULL;
    hr_stream *stream = NULL;
    check(hr_device_open(name, NULL, &device));
    check(hr_stream_create(device, &stream));
    const double heat = simulate(device, stream, start, rate);
    hr_stream_destroy(stream);
    hr_device_close(device);

    const double exact = pow(1 - 4 * rate * pow(sin(angle / 2), 2), STEPS) / tan(angle / 2);
    printf("%s: heat %.17g, exactly %.12g\n", name, heat, exact);
    return fabs(heat - exact) <= 1e-10 * exact ? 0 : 3;
}
