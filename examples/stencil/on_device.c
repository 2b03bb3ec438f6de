/* ported.c on a device, computing while the ghosts travel: stencil_on_device [DEVICE [FILE]] */
#include "port.h"
#include "stencil_kernels.h"

static void advance(hr_halo *halo, hr_stream *stream, block b, void *u, void *next) {
    const stencil_args a = {u, next, b.nx, b.ny};
    check(hr_halo_begin(halo, stream, &u));
    check(hr_launch(stream, &diffuse_interior, (a.nx - 2) * (a.ny - 2), &a, sizeof a));
    check(hr_halo_end(halo, stream));
    check(hr_launch(stream, &diffuse_perimeter, 2 * (a.nx + a.ny) - 4, &a, sizeof a));
}

static void simulate(hr_halo *halo, hr_device *device, block b, double *on_host) {
    hr_stream *stream = NULL;
    void *u[2] = {NULL, NULL};
    check(hr_stream_create(device, &stream));
    for (int i = 0; i < 2; i++) {
        check(hr_alloc(device, HR_MEMORY_DEVICE, bytes_of(b), &u[i]));
        check(hr_copy(stream, u[i], on_host, bytes_of(b)));
    }
    for (int step = 0; step < STEPS; step++)
        advance(halo, stream, b, u[step % 2], u[1 - step % 2]);
    check(hr_copy(stream, on_host, u[STEPS % 2], bytes_of(b)));
    check(hr_stream_wait(stream));
    hr_free(device, u[0]);
    hr_free(device, u[1]);
    hr_stream_destroy(stream);
}

static void run_on(const char *name, const hr_pattern *pattern, block b, double *u) {
    const hr_field field = {.size = sizeof field, .type = HR_FLOAT64};
    hr_device *device = NULL;
    hr_halo *halo = NULL;
    check(hr_device_open(name, NULL, &device));
    check(hr_halo_create(pattern, device, &field, 1, NULL, &halo));
    simulate(halo, device, b, u);
    hr_halo_destroy(halo);
    hr_device_close(device);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    hr_comm *comm = NULL;
    hr_pattern *pattern = NULL;
    const block b = decompose(&comm, &pattern);
    if (b.nx < 2 || b.ny < 2)
        stop("too many ranks for this grid", 2);
    double *u = first_field(b);
    run_on(argc > 1 ? argv[1] : "cpu", pattern, b, u);
    save(b, u, heat_of(comm, b, u), argc > 2 ? argv[2] : NULL);
    free(u);
    hr_pattern_destroy(pattern);
    hr_comm_destroy(comm);
    MPI_Finalize();
    return 0;
}
