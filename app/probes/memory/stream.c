#include "probes/memory/stream.h"

#include "machine/hardware.h"
#include "measure/common_kernels.h"
#include "probes/common/checksum.h"

#include <inttypes.h>

/* Elements between the CPU's arrays, so that equal indices fall in different cache sets. */
enum { STAGGER = 2208 };

static outcome fill_window(stream_arrays *arrays, int64_t first, int64_t count) {
    const stream_args *s = &arrays->args;
    const pattern_args fills[] = {{s->a, 0, first},
                                  {(double *)s->b, STREAM_SEED_B, first},
                                  {(double *)s->c, STREAM_SEED_C, first}};
    for (size_t i = 0; i < COUNT_OF(fills); i++)
        TRY_HR(hr_launch(arrays->work->stream, &pattern_fill, count, &fills[i], sizeof fills[i]));
    return task_check_stop(arrays->work);
}

outcome stream_arrays_create(task *work, uint64_t wanted_bytes, int64_t window,
                             stream_arrays *arrays) {
    *arrays = (stream_arrays){.work = work};
    TRY(footprint_choose(work, 3, wanted_bytes, (uint64_t)window * sizeof(double), &arrays->size));
    const int64_t count = (int64_t)(arrays->size.bytes / sizeof(double));
    const int64_t stride = count + (work->on_gpu ? 0 : STAGGER);
    stream_args *s = &arrays->args;
    TRY(task_alloc(work, HR_MEMORY_DEVICE, 3 * (uint64_t)stride * sizeof(double), &s->a));
    TRY(checksum_create(work, &s->checksum));
    s->b = s->a + stride;
    s->c = s->b + stride;
    for (int64_t first = 0; first < count; first += window)
        TRY(fill_window(arrays, first, window));
    return OUTCOME_OK;
}

void stream_arrays_destroy(stream_arrays *arrays) {
    if (arrays->work) {
        task_free(arrays->work, arrays->args.a);
        task_free(arrays->work, arrays->args.checksum);
    }
    *arrays = (stream_arrays){0};
}

typedef struct streamer {
    stream_arrays *arrays;
    const stream_shape *shape;
    int64_t elements, launches;
} streamer;

static outcome launch_windows(void *state, int64_t repeats) {
    streamer *s = state;
    stream_args *args = &s->arrays->args;
    for (int64_t i = 0; i < repeats; i++, s->launches++) {
        args->first = window_next(&s->arrays->cursor, args->count, s->elements);
        TRY_HR(hr_launch(s->arrays->work->stream, &s->shape->kernel, s->shape->blocks, args,
                         sizeof *args));
    }
    return OUTCOME_OK;
}

static outcome verify_written(task *work, const stream_args *args) {
    int64_t wrong = 0;
    TRY(task_reduce(work, &stream_count_wrong, args->count, args, sizeof *args, &wrong,
                    sizeof wrong));
    if (wrong > 0)
        return FAIL(OUTCOME_WRONG_ANSWER, "%" PRId64 " of %" PRId64 " elements are wrong", wrong,
                    args->count);
    return OUTCOME_OK;
}

/* Visits each window that the launches visited, in their order, so that the windows which come next
 * are still the longest untouched. */
static outcome verify(const streamer *s, int64_t cursor) {
    task *work = s->arrays->work;
    stream_args args = s->arrays->args;
    const int64_t windows = s->elements / args.count;
    uint32_t expected = 0, sum = 0;
    for (int64_t k = 0; k < windows && k < s->launches; k++) {
        args.first = window_next(&cursor, args.count, s->elements);
        TRY(args.operation == STREAM_READ
                ? checksum_of_pattern(work, STREAM_SEED_B, args.first, args.count, &sum)
                : verify_written(work, &args));
        expected += sum * (uint32_t)(s->launches / windows + (k < s->launches % windows));
    }
    s->arrays->cursor = cursor;
    return checksum_verify(work, args.checksum, expected);
}

outcome stream_measure(stream_arrays *arrays, int operation, const stream_shape *shape,
                       timing *measured) {
    streamer s = {arrays, shape, (int64_t)(arrays->size.bytes / sizeof(double)), 0};
    const int64_t cursor = arrays->cursor;
    const timing_plan plan = {.body = launch_windows,
                              .state = &s,
                              .sample_seconds = 4e-3,
                              .seconds = shape->seconds,
                              .min_samples = shape->min_samples,
                              .watch_clock = arrays->work->on_gpu && shape->min_samples > 5};
    arrays->args.operation = operation;
    arrays->args.count = shape->window;
    arrays->args.blocks = (int32_t)shape->blocks;
    arrays->args.way = shape->way;
    TRY(task_time(arrays->work, &plan, measured));
    return verify(&s, cursor);
}

record stream_record(const stream_arrays *arrays, int operation, int64_t window,
                     const timing *measured) {
    static const struct {
        const char *name, *method;
        int arrays;
    } operations[] = {
        {"memory.read", "a sum over b: 8 bytes an element", 1},
        {"memory.write", "a[i] = varying bits: 8 bytes an element, without any write-allocate read",
         1},
        {"memory.copy", "a[i] = b[i]: 16 bytes an element, read plus written, as STREAM counts", 2},
        {"memory.triad",
         "a[i] = b[i] + s c[i]: 24 bytes an element, read plus written, as STREAM counts", 3},
    };
    const double bytes = 8.0 * operations[operation].arrays * (double)window;
    return (record){
        .name = operations[operation].name,
        .unit = "B/s",
        .params = {NUMBER("bytes", arrays->size.bytes * (uint64_t)operations[operation].arrays)},
        .timing = measured,
        .work = bytes,
        .level = "DRAM",
        .counted = {.bytes = bytes, .method = operations[operation].method},
        .verified = operation == STREAM_READ
                        ? CHECKSUM_VERIFIED
                        : "every element written, against its value worked out from the seed",
        .limit = hardware_memory_limit(arrays->work->hardware),
        .warning = footprint_warning(&arrays->size)};
}
