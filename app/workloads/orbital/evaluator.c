#include "workloads/orbital/evaluator.h"

#include <stdlib.h>
#include <sys/param.h>

HR_DECLARE_KERNEL(orbital_tabulate);
HR_DECLARE_KERNEL(orbital_bound_columns);
HR_DECLARE_KERNEL(orbital_screen);
HR_DECLARE_KERNEL(orbital_sum_cpu);
HR_DECLARE_KERNEL(orbital_tabulate_double);
HR_DECLARE_KERNEL(orbital_sum_double);
HR_DECLARE_MODULE(orbital_cuda);

static const hr_kernel orbital_sum_cuda = HR_NATIVE_KERNEL(
    orbital_cuda, "orbital_sum_cuda", orbital_args, CUDA_THREADS, CUDA_SHARED_BYTES);

/* Any tile may keep every term, so columns go in batches whose lists fit in this. */
enum { LIST_BYTES = 48 << 20, ALIGNMENT = 256 };

/* Hands out pieces of one allocation. Without a base it only measures. */
typedef struct arena {
    char *base;
    uint64_t used;
} arena;

static void *take(arena *from, int64_t count, size_t item_bytes) {
    void *piece = from->base ? from->base + from->used : NULL;
    from->used += howmany((uint64_t)count * item_bytes, ALIGNMENT) * ALIGNMENT;
    return piece;
}

static orbital_axis lay_out_axis(const orbital_room *room, size_t axis, int32_t factors,
                                 int32_t peak_stride, arena *from) {
    orbital_axis laid = {.tiles = howmany(room->points[axis], TILE), .peak_stride = peak_stride};
    const int64_t entries = (int64_t)factors * laid.tiles * TILE;
    laid.factors = take(from, factors, sizeof *laid.factors);
    laid.table = take(from, entries, sizeof *laid.table);
    laid.wide_table = room->wide ? take(from, entries, sizeof *laid.wide_table) : NULL;
    laid.peaks = take(from, (int64_t)peak_stride * laid.tiles, sizeof *laid.peaks);
    return laid;
}

static uint64_t lay_out(const orbital_room *room, orbital_evaluator *evaluator) {
    arena from = {.base = evaluator->memory};
    orbital_args *args = &evaluator->args;
    const int32_t terms = room->term_count, parts = room->part_count;
    *args = (orbital_args){.slots = howmany(terms, SCREEN_GROUP) * SCREEN_GROUP,
                           .error = room->wide ? DOUBLE_SCREENING_ERROR : SCREENING_ERROR};
    args->axes[0] = lay_out_axis(room, 0, parts, parts, &from);
    args->axes[1] = lay_out_axis(room, 1, parts, parts, &from);
    args->axes[2] = lay_out_axis(room, 2, terms, args->slots, &from);
    const int64_t columns = args->axes[0].tiles * args->axes[1].tiles, depth = args->axes[2].tiles;
    const int64_t column_bytes = (args->slots + depth * terms) * (int64_t)sizeof(int32_t);
    const int64_t batch = evaluator->batch_columns = MIN(columns, 1 + LIST_BYTES / column_bytes);
    args->terms = take(&from, terms, sizeof *args->terms);
    args->column_peaks = take(&from, batch * args->slots, sizeof *args->column_peaks);
    args->kept = take(&from, batch * depth * terms, sizeof *args->kept);
    args->kept_counts = take(&from, columns * depth, sizeof *args->kept_counts);
    return from.used;
}

static orbital_room room_for(const orbital_expansion *expansion, const orbital_grid *grid) {
    return (orbital_room){.term_count = expansion->term_count,
                          .part_count = expansion->part_count,
                          .points = {grid->points[0], grid->points[1], grid->points[2]}};
}

uint64_t orbital_evaluator_bytes(const orbital_expansion *expansion, const orbital_grid *grid) {
    const orbital_room room = room_for(expansion, grid);
    return lay_out(&room, &(orbital_evaluator){0});
}

outcome orbital_evaluator_reserve(hr_device *device, hr_stream *stream, const orbital_room *room,
                                  orbital_evaluator *evaluator) {
    hr_device_info info = {.size = sizeof info};
    *evaluator = (orbital_evaluator){.device = device, .stream = stream};
    TRY_HR(hr_device_describe(device, &info));
    evaluator->sum = room->wide                    ? &orbital_sum_double
                     : info.kind == HR_DEVICE_CPU  ? &orbital_sum_cpu
                     : info.kind == HR_DEVICE_CUDA ? &orbital_sum_cuda
                                                   : &orbital_sum;
    TRY_HR(hr_alloc(device, HR_MEMORY_DEVICE, lay_out(room, evaluator), &evaluator->memory));
    lay_out(room, evaluator);
    /* For the slots past the last term. */
    const orbital_axis *z = &evaluator->args.axes[2];
    return from_library(hr_fill(stream, z->peaks, 0,
                                (uint64_t)z->tiles * (uint64_t)z->peak_stride * sizeof(float)));
}

void orbital_evaluator_use(orbital_evaluator *evaluator, const orbital_expansion *expansion) {
    orbital_args *args = &evaluator->args;
    args->terms = expansion->terms;
    args->term_count = expansion->term_count;
    for (size_t axis = 0; axis < 3; axis++) {
        args->axes[axis].factors = expansion->factors[axis];
        args->axes[axis].factor_count = orbital_factor_count(expansion, axis);
    }
}

void orbital_evaluator_aim(orbital_evaluator *evaluator, const orbital_grid *grid,
                           const int32_t first[3], const int32_t points[3]) {
    for (size_t i = 0; i < 3; i++) {
        orbital_axis *axis = &evaluator->args.axes[i];
        axis->origin = grid->origin[i];
        axis->spacing = grid->spacing;
        axis->first = first[i];
        axis->points = points[i];
        axis->tiles = howmany(points[i], TILE);
    }
}

outcome orbital_evaluator_create(hr_device *device, hr_stream *stream,
                                 const orbital_expansion *expansion, const orbital_grid *grid,
                                 orbital_evaluator *evaluator) {
    const orbital_room room = room_for(expansion, grid);
    orbital_args *args = &evaluator->args;
    TRY(orbital_evaluator_reserve(device, stream, &room, evaluator));
    orbital_expansion placed = *expansion;
    placed.terms = (orbital_term *)args->terms;
    for (size_t axis = 0; axis < 3; axis++)
        placed.factors[axis] = (orbital_factor *)args->axes[axis].factors;
    orbital_evaluator_use(evaluator, &placed);
    orbital_evaluator_aim(evaluator, grid, (int32_t[3]){0}, grid->points);
    args->pitch = orbital_grid_pitch(grid);
    args->plane = orbital_grid_plane(grid);
    args->column_step = TILE * args->pitch;
    args->layer_step = TILE * args->plane;
    TRY(orbital_expansion_copy(stream, &placed, expansion));
    return from_library(hr_stream_wait(stream));
}

void orbital_evaluator_destroy(orbital_evaluator *evaluator) {
    if (evaluator->memory) {
        hr_stream_wait(evaluator->stream);
        hr_free(evaluator->device, evaluator->memory);
    }
    *evaluator = (orbital_evaluator){0};
}

outcome orbital_queue_tables(const orbital_evaluator *evaluator) {
    const orbital_args *args = &evaluator->args;
    const int64_t factors = 2 * (int64_t)args->axes[0].factor_count + args->term_count;
    if (args->axes[0].wide_table)
        TRY_HR(hr_launch(evaluator->stream, &orbital_tabulate_double, factors, args, sizeof *args));
    return from_library(
        hr_launch(evaluator->stream, &orbital_tabulate, factors, args, sizeof *args));
}

outcome orbital_queue_columns(const orbital_evaluator *evaluator, int64_t first, int64_t end,
                              void *values) {
    hr_stream *stream = evaluator->stream;
    orbital_args args = evaluator->args;
    const int64_t width = args.axes[1].tiles, depth = args.axes[2].tiles;
    const int64_t blocks = evaluator->sum == &orbital_sum_double ? depth * TILE : depth;
    args.values = values;
    args.skipped = first / width * args.layer_step + first % width * args.column_step;
    for (args.first_column = first; args.first_column < end;) {
        const int64_t columns = MIN(evaluator->batch_columns, end - args.first_column);
        TRY_HR(hr_launch(stream, &orbital_bound_columns, columns, &args, sizeof args));
        TRY_HR(hr_launch(stream, &orbital_screen, columns * depth, &args, sizeof args));
        TRY_HR(hr_launch(stream, evaluator->sum, columns * blocks, &args, sizeof args));
        args.first_column += columns;
    }
    return OUTCOME_OK;
}

outcome orbital_queue_layers(const orbital_evaluator *evaluator, int32_t first, int32_t end,
                             float *values) {
    const int64_t width = evaluator->args.axes[1].tiles;
    return orbital_queue_columns(evaluator, first * width, end * width, values);
}

static double weighted_mean(const orbital_axis axes[3], const int32_t *counts) {
    double sum = 0;
    for (int32_t x = 0; x < axes[0].tiles; x++)
        for (int32_t y = 0; y < axes[1].tiles; y++)
            for (int32_t z = 0; z < axes[2].tiles; z++)
                sum += (double)*counts++ * orbital_tile_size(&axes[0], x) *
                       orbital_tile_size(&axes[1], y) * orbital_tile_size(&axes[2], z);
    return sum / axes[0].points / axes[1].points / axes[2].points;
}

outcome orbital_mean_terms(const orbital_evaluator *evaluator, double *mean) {
    const orbital_axis *axes = evaluator->args.axes;
    const size_t tiles = (size_t)axes[0].tiles * (size_t)axes[1].tiles * (size_t)axes[2].tiles;
    int32_t *counts = calloc(tiles, sizeof *counts);
    if (!counts)
        return orbital_out_of_memory();
    hr_status status =
        hr_copy(evaluator->stream, counts, evaluator->args.kept_counts, tiles * sizeof *counts);
    if (status == HR_OK)
        status = hr_stream_wait(evaluator->stream);
    *mean = weighted_mean(axes, counts);
    free(counts);
    return from_library(status);
}
