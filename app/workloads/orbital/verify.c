#include "workloads/orbital/verify.h"

#include "support/random.h"
#include "workloads/orbital/tiles.h"

#include <inttypes.h>

HR_DECLARE_KERNEL(orbital_gather);
HR_DECLARE_KERNEL(orbital_count_unwritten);

enum { CORNERS = 8, SEED = 60 };

/* Each kind of sample takes its turn after the corners. */
enum { AT_NUCLEUS, NEAR_NUCLEUS, AT_TILE_EDGE, ANYWHERE, SAMPLE_KINDS };

static int32_t choose_index(const wavefunction *wave, const orbital_grid *grid, size_t sample,
                            size_t axis) {
    const int32_t points = grid->points[axis];
    if (sample < CORNERS)
        return sample >> axis & 1 ? points - 1 : 0;
    const double draw = random_unit(SEED, 4 * sample + axis);
    const nucleus *atom = &wave->atoms[random_bits(SEED, 4 * sample + 3) % wave->atom_count];
    const size_t kind = sample % SAMPLE_KINDS;
    const double near = atom->at[axis] + (kind == NEAR_NUCLEUS ? 2 * draw - 1 : 0);
    double index = round((near - grid->origin[axis]) / grid->spacing);
    if (kind == AT_TILE_EDGE)
        index = round(draw * points / TILE) * TILE - (double)(sample / SAMPLE_KINDS >> axis & 1);
    if (kind == ANYWHERE || index < 0 || index >= points)
        index = floor(draw * points);
    return (int32_t)index;
}

void orbital_place_sample(const wavefunction *wave, const orbital_grid *grid, size_t sample,
                          int32_t index[3], double at[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        index[axis] = choose_index(wave, grid, sample, axis);
        at[axis] = grid->origin[axis] + index[axis] * grid->spacing;
    }
}

void orbital_choose_samples(const wavefunction *wave, const double *dense, const orbital_grid *grid,
                            orbital_samples *samples) {
    samples->grid = *grid;
    for (size_t i = 0; i < ORBITAL_SAMPLES; i++) {
        int32_t *index = samples->indices[i];
        double at[3];
        orbital_place_sample(wave, grid, i, index, at);
        samples->offsets[i] =
            index[0] * orbital_grid_plane(grid) + index[1] * orbital_grid_pitch(grid) + index[2];
        samples->expected[i] = orbital_at_point(wave, dense, at);
    }
}

/* What is read from the values, on the host or on the device. */
typedef struct findings {
    int64_t unwritten;
    float sampled[ORBITAL_SAMPLES];
} findings;

static outcome judge(const orbital_samples *samples, const findings *found, double *largest_error) {
    if (found->unwritten > 0)
        return FAIL(OUTCOME_WRONG_ANSWER, "%" PRId64 " points are unwritten or not finite",
                    found->unwritten);
    *largest_error = 0;
    for (size_t i = 0; i < ORBITAL_SAMPLES; i++) {
        const point_value expected = samples->expected[i];
        const int32_t *index = samples->indices[i];
        const double error = fabs(found->sampled[i] - expected.value);
        if (!(error <= SCREENING_ERROR + ROUNDING_ERROR * expected.magnitude))
            return FAIL(OUTCOME_WRONG_ANSWER,
                        "point (%d, %d, %d) is %.8g, but the reference gives %.8g", index[0],
                        index[1], index[2], found->sampled[i], expected.value);
        *largest_error = fmax(*largest_error, error);
    }
    return OUTCOME_OK;
}

static orbital_scan_args scan_of(const orbital_grid *grid, const float *values) {
    return (orbital_scan_args){values, orbital_grid_pitch(grid), grid->points[2]};
}

static int64_t row_count(const orbital_grid *grid) {
    return (int64_t)grid->points[0] * grid->points[1];
}

outcome orbital_verify_on_host(const orbital_samples *samples, const float *values,
                               double *largest_error) {
    const orbital_scan_args scan = scan_of(&samples->grid, values);
    findings found = {0};
    for (int64_t row = 0; row < row_count(&samples->grid); row++)
        found.unwritten += orbital_unwritten_in_row(&scan, row);
    for (size_t i = 0; i < ORBITAL_SAMPLES; i++)
        found.sampled[i] = values[samples->offsets[i]];
    return judge(samples, &found, largest_error);
}

typedef struct device_scratch {
    int64_t offsets[ORBITAL_SAMPLES];
    findings found;
} device_scratch;

static outcome inspect(const orbital_samples *samples, hr_stream *stream, const float *values,
                       device_scratch *scratch, findings *found) {
    const orbital_scan_args scan = scan_of(&samples->grid, values);
    const orbital_gather_args gather = {values, scratch->offsets, scratch->found.sampled};
    TRY_HR(hr_copy(stream, scratch->offsets, samples->offsets, sizeof scratch->offsets));
    TRY_HR(hr_launch(stream, &orbital_gather, ORBITAL_SAMPLES, &gather, sizeof gather));
    TRY_HR(hr_reduce(stream, &orbital_count_unwritten, row_count(&samples->grid), &scan,
                     sizeof scan, &scratch->found.unwritten, sizeof(int64_t)));
    TRY_HR(hr_copy(stream, found, &scratch->found, sizeof *found));
    return from_library(hr_stream_wait(stream));
}

outcome orbital_verify_on_device(const orbital_samples *samples, hr_device *device,
                                 hr_stream *stream, const float *values, double *largest_error) {
    void *scratch = NULL;
    findings found;
    TRY_HR(hr_alloc(device, HR_MEMORY_DEVICE, sizeof(device_scratch), &scratch));
    const outcome result = inspect(samples, stream, values, scratch, &found);
    hr_stream_wait(stream);
    hr_free(device, scratch);
    return result == OUTCOME_OK ? judge(samples, &found, largest_error) : result;
}
