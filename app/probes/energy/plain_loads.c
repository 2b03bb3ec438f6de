/* Loads of one kind of work each, most of them borrowed from the other probes. */
#include "measure/common_kernels.h"
#include "probes/cache/cache.h"
#include "probes/cache/reread.h"
#include "probes/common/checksum.h"
#include "probes/common/team.h"
#include "probes/compute/chains_kernels.h"
#include "probes/compute/compute.h"
#include "probes/energy/energy_kernels.h"
#include "probes/energy/loads.h"
#include "probes/matrix/trial.h"
#include "probes/memory/stream.h"

#include <headroom_private.h>
#include <inttypes.h>
#include <time.h>

enum { SEED = 43, NAPS = 50, CHECKED_THREADS = 8 };

static outcome time_on_host(task *work, outcome (*body)(void *state, int64_t repeats)) {
    timing measured;
    return task_time(work, &(timing_plan){.body = body, .state = work, .clock = CLOCK_OF_HOST},
                     &measured);
}

static outcome sleep_on_host(void *work, int64_t repeats) {
    (void)work;
    for (int64_t i = 0; i < repeats; i++)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return OUTCOME_OK;
}

outcome load_idle(task *work, const energy_load *load, double *amount) {
    (void)load;
    *amount = 0;
    return time_on_host(work, sleep_on_host);
}

static outcome spin_on_host(void *work, int64_t repeats) {
    const double end = hr_clock_seconds() + 1e-3 * (double)repeats;
#pragma omp parallel num_threads(((const task *)work)->info.units)
    while (hr_clock_seconds() < end)
        continue;
    return OUTCOME_OK;
}

typedef struct native_run {
    task *work;
    hr_kernel kernel;
    native_args args;
    int64_t blocks, launches;
} native_run;

#define NATIVE(entry, threads) HR_NATIVE_KERNEL(energy_gpu, entry, native_args, threads, 0)

static outcome launch_native(void *state, int64_t repeats) {
    native_run *self = state;
    for (int64_t i = 0; i < repeats; i++, self->launches++)
        TRY_HR(hr_launch(self->work->stream, &self->kernel, self->blocks, &self->args,
                         sizeof self->args));
    return OUTCOME_OK;
}

static outcome time_native(native_run *self) {
    timing measured;
    return task_time(self->work, &(timing_plan){.body = launch_native, .state = self}, &measured);
}

/* Each block adds `sum` to the checksum at each step. */
static outcome time_with_checksum(native_run *self, uint32_t sum) {
    TRY(checksum_create(self->work, &self->args.checksum));
    TRY(time_native(self));
    return checksum_verify(self->work, self->args.checksum,
                           sum * (uint32_t)(self->args.steps * self->blocks * self->launches));
}

outcome load_rest(task *work, const energy_load *load, double *amount) {
    *amount = 0;
    if (!work->on_gpu)
        return time_on_host(work, spin_on_host);
    native_run self = {work, NATIVE("energy_rest", REST_THREADS), .args.steps = NAPS,
                       .blocks = load->size ? load->size : work->info.units};
    return time_with_checksum(&self, REST_THREADS);
}

outcome load_shared(task *work, const energy_load *load, double *amount) {
    native_run self = {work, NATIVE("energy_shared", SHARED_THREADS), .args.steps = load->steps,
                       .blocks = work->info.units};
    pattern_args fill = {.seed = SEED};
    uint32_t sum = 0;
    TRY(task_alloc(work, HR_MEMORY_DEVICE, SHARED_READ_BYTES, &fill.values));
    TRY_HR(hr_launch(work->stream, &pattern_fill, SHARED_READ_BYTES / 8, &fill, sizeof fill));
    TRY(checksum_of_pattern(work, SEED, 0, SHARED_READ_BYTES / 8, &sum));
    self.args.in = fill.values;
    *amount = (double)self.blocks * load->steps * SHARED_READ_BYTES;
    return time_with_checksum(&self, sum);
}

static double special_sum(int64_t thread, int32_t steps) {
    double sum = 0;
    for (int k = 0; k < SPECIAL_CHAINS; k++) {
        float x = special_start(thread, k);
        for (int32_t n = 0; n < steps; n++) {
            x += SPECIAL_STRIDE;
            sum += sqrt(exp2(1 / sqrt(log2((double)x))));
        }
    }
    return sum;
}

/* The tolerance is under one term's share of the sum. */
outcome load_special(task *work, const energy_load *load, double *amount) {
    native_run self = {work, NATIVE("energy_special", SPECIAL_THREADS), .args.steps = load->steps,
                       .blocks = work->info.units};
    const int64_t threads = self.blocks * SPECIAL_THREADS;
    TRY(task_alloc(work, HR_MEMORY_DEVICE, (uint64_t)threads * sizeof(float), &self.args.out));
    TRY_HR(hr_fill(work->stream, self.args.out, 0, (uint64_t)threads * sizeof(float)));
    TRY(time_native(&self));
    for (int64_t k = 0; k < CHECKED_THREADS; k++) {
        const int64_t i = k * (threads - 1) / (CHECKED_THREADS - 1);
        float found = 0;
        TRY(task_copy(work, &found, self.args.out + i, sizeof found));
        if (!(fabs(found - special_sum(i, load->steps)) <= 0.5))
            return FAIL(OUTCOME_WRONG_ANSWER, "thread %" PRId64 " has the wrong sum", i);
    }
    *amount = (double)threads * load->steps * SPECIAL_CHAINS * SPECIAL_DEPTH;
    return OUTCOME_OK;
}

outcome load_chains(task *work, const energy_load *load, double *amount) {
    const int64_t words =
        work->info.units * (work->on_gpu ? CHAIN_BLOCK_WORDS : 16 * CHAIN_CPU_WORDS);
    TRY(compute_time_chains(work, (arithmetic)load->kind, load->steps, words, amount));
    *amount /= load->kind == FP16 ? 2 : 1;
    return OUTCOME_OK;
}

/* The table has each format's widest and fastest dense instruction last. */
static const instruction *widest_instruction(task *work, matrix_format format) {
    for (const instruction *op = instructions + instruction_count; op-- > instructions;)
        if (op->format == format && !op->sparse && instruction_applies(work, op) &&
            instruction_load(work, op) == OUTCOME_OK)
            return op;
    return NULL;
}

outcome load_tiles(task *work, const energy_load *load, double *amount) {
    const instruction *op = widest_instruction(work, (matrix_format)load->kind);
    if (!op)
        return FAIL(OUTCOME_UNAVAILABLE, "Headroom has no %s matrix kernel for %s",
                    matrix_formats[load->kind].title, work->info.architecture);
    const arrangement shape = {work->info.units, instruction_most_warps(op), op->most_chains};
    bench table;
    trial timed = {0};
    outcome result = bench_open(work, &table);
    result = result ? result : bench_load(&table, op, false);
    result = result ? result : bench_time(&table, shape, (timing_plan){0}, &timed);
    bench_close(&table);
    *amount = timed.operations;
    return result;
}

/* Half of the level, which must be well beyond the one before. A large GPU's L2 is two halves,
 * each of which keeps its own copy. */
static outcome cached_bytes(const task *work, int level, uint64_t *bytes) {
    if (work->on_gpu) {
        *bytes = level == 1 ? 2 * (uint64_t)L2_STEP_BYTES
                            : last_cache_bytes(work) / 4 / L2_STEP_BYTES * L2_STEP_BYTES;
        return level == 1 || *bytes > L1_KERNEL_LIMIT
                   ? OUTCOME_OK
                   : FAIL(OUTCOME_UNAVAILABLE, "this GPU's L2 is too small to tell from L1");
    }
    const int threads = work->info.units;
    const uint64_t grain = (uint64_t)threads * CPU_STEP_BYTES;
    const uint64_t below = level > 1 ? team_cache_bytes(work->machine, threads, level - 1) : 0;
    *bytes = team_cache_bytes(work->machine, threads, level) / 2 / grain * grain;
    return *bytes > 2 * below
               ? OUTCOME_OK
               : FAIL(OUTCOME_UNAVAILABLE, "this CPU has no L%d, or none much larger than its L%d",
                      level, level - 1);
}

outcome load_cache(task *work, const energy_load *load, double *amount) {
    uint64_t bytes = 0;
    TRY(cached_bytes(work, load->kind, &bytes));
    return cache_time_rereading(work, bytes, amount);
}

#define STREAM(entry) HR_NATIVE_KERNEL(stream_gpu, entry, stream_args, 256, 0)

/* `size` is 0, or the threads on each SM of a plain grid-stride loop. */
static stream_shape gpu_stream_shape(const task *work, const energy_load *load, int64_t elements) {
    static const hr_kernel kernels[STREAM_OPERATIONS] = {
        STREAM("stream_read_4"), STREAM("stream_write_1"), STREAM("stream_copy_plain"),
        STREAM("stream_triad_plain")};
    const int64_t each = load->kind == STREAM_READ ? 8 : 2;
    const int64_t threads = load->size ? load->size * work->info.units : elements / each;
    return (stream_shape){kernels[load->kind], threads / 256, .window = elements};
}

outcome load_stream(task *work, const energy_load *load, double *amount) {
    enum { GPU_GRAIN = 1 << 21, CPU_SHARE = 1017 * STREAM_CPU_GRAIN };
    const int64_t window = work->on_gpu ? GPU_GRAIN : work->info.units * (int64_t)CPU_SHARE;
    stream_arrays arrays;
    timing measured;
    TRY(stream_arrays_create(work, (work->on_gpu ? 512U : 128U) << 20, window, &arrays));
    arrays.args.share = CPU_SHARE;
    const int64_t elements = (int64_t)(arrays.size.bytes / sizeof(double));
    const stream_shape on_cpu = {stream_on_cpu, work->info.units, elements, .way = {1, 2, 1}};
    const stream_shape shape = work->on_gpu ? gpu_stream_shape(work, load, elements) : on_cpu;
    TRY(stream_measure(&arrays, load->kind, &shape, &measured));
    *amount = stream_record(&arrays, load->kind, elements, &measured).work;
    return OUTCOME_OK;
}
