/* plain.c with Headroom's exchange and sum: stencil_ported [FILE] */
#include "port.h"

static void simulate(const hr_pattern *pattern, block b, double *u[2]) {
    const hr_field field = {.size = sizeof field, .type = HR_FLOAT64};
    hr_halo *halo = NULL;
    check(hr_halo_create(pattern, NULL, &field, 1, NULL, &halo));
    for (int step = 0; step < STEPS; step++) {
        void *data[] = {u[step % 2]};
        check(hr_halo_begin(halo, NULL, data));
        check(hr_halo_end(halo, NULL));
        diffuse(b, u[step % 2], u[1 - step % 2]);
    }
    hr_halo_destroy(halo);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    hr_comm *comm = NULL;
    hr_pattern *pattern = NULL;
    const block b = decompose(&comm, &pattern);
    double *u[2] = {first_field(b), first_field(b)};
    simulate(pattern, b, u);
    save(b, u[STEPS % 2], heat_of(comm, b, u[STEPS % 2]), argv[1]);
    free(u[0]);
    free(u[1]);
    hr_pattern_destroy(pattern);
    hr_comm_destroy(comm);
    MPI_Finalize();
    return 0;
}
