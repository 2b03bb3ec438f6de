/* Checks an orbital's values on a grid: that all were written, and that a sample of them is what
 * the reference gives. */
#ifndef APP_WORKLOADS_ORBITAL_VERIFY_H
#define APP_WORKLOADS_ORBITAL_VERIFY_H

#include "workloads/orbital/grid.h"
#include "workloads/orbital/reference.h"

#include <headroom/device.h>

/* Output is filled with this byte beforehand, which makes every float a NaN. */
enum { ORBITAL_POISON = 0xff, ORBITAL_SAMPLES = 512 };

/* What each precision may lose, as a share of the magnitude that was summed. */
#define ROUNDING_ERROR 2e-6
#define DOUBLE_ROUNDING_ERROR 1e-13

typedef struct orbital_samples {
    orbital_grid grid;
    int32_t indices[ORBITAL_SAMPLES][3];
    int64_t offsets[ORBITAL_SAMPLES];
    point_value expected[ORBITAL_SAMPLES];
} orbital_samples;

/* The grid's corners, and points near nuclei, at the edges of tiles and anywhere. */
void orbital_place_sample(const wavefunction *wave, const orbital_grid *grid, size_t sample,
                          int32_t index[3], double at[3]);
void orbital_choose_samples(const wavefunction *wave, const double *dense, const orbital_grid *grid,
                            orbital_samples *samples);

/* Each gives OUTCOME_WRONG_ANSWER, or the largest error in the sample. The first waits. */
outcome orbital_verify_on_device(const orbital_samples *samples, hr_device *device,
                                 hr_stream *stream, const float *values, double *largest_error);
outcome orbital_verify_on_host(const orbital_samples *samples, const float *values,
                               double *largest_error);

#endif
