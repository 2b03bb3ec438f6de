/* What the matrix units can do: for each format, every instruction's rate and latency, the best
 * one's rate once the power cap has taken hold, and cuBLAS beside it. */
#include "measure/entry.h"
#include "probes/common/team.h"
#include "probes/matrix/figures.h"
#include "probes/matrix/product.h"

#include <headroom_private.h>

typedef struct probe {
    task *work;
    bench table;
    trial best;                     /* the format's fastest dense instruction so far */
    double one_core_per_clock;      /* of that instruction, on a CPU core that runs alone */
    bool skipped[FAMILY_COUNT + 1]; /* the last is cuBLAS */
} probe;

/* A few milliseconds, which is over before a GPU lowers its clock. */
static timing_plan burst(const task *work) {
    return (timing_plan){.sample_seconds = work->quick       ? 3e-4
                                           : work->in_survey ? 6e-4
                                                             : 2e-3,
                         .seconds = 1e-3,
                         .min_samples = work->quick ? 3 : 5};
}

static timing_plan sustained(const task *work) {
    const bool brief = work->quick || !work->on_gpu;
    return (timing_plan){.sample_seconds = brief             ? 2e-3
                                           : work->in_survey ? 8e-3
                                                             : 30e-3,
                         .seconds = 1e-3,
                         .min_samples = work->quick ? 7 : 21,
                         .watch_clock = true};
}

static arrangement fullest(const task *work, const instruction *op) {
    return (arrangement){work->info.units, instruction_most_warps(op), op->most_chains};
}

static outcome record_rate(probe *p, const trial *result, bool zeros, const char *axis) {
    matrix_figure figure;
    figure_of_rate(&figure, p->work, result, zeros, axis, false);
    /* Only the headline is tested for shared cores, and the chip's limit may be another unit's. */
    if (!p->work->on_gpu)
        figure.line.limit = (limit){0};
    return task_record(p->work, &figure.line);
}

static outcome measure_rate(probe *p, arrangement shape, bool zeros, const char *axis) {
    trial result;
    TRY(bench_time(&p->table, shape, burst(p->work), &result));
    return record_rate(p, &result, zeros, axis);
}

/* One chain against warps, and one warp for each of an SM's four tensor cores against chains. */
static outcome measure_curves(probe *p, const instruction *op) {
    const int32_t units = p->work->info.units;
    for (int32_t warps = instruction_team(op); warps <= instruction_most_warps(op); warps *= 2)
        TRY(measure_rate(p, (arrangement){units, warps, 1}, false, "warps"));
    for (int32_t chains = 1; op->most_chains > 1 && chains <= op->most_chains; chains *= 2)
        TRY(measure_rate(p, (arrangement){units, GROUP_WARPS, chains}, false, "chains"));
    return OUTCOME_OK;
}

static outcome measure_latency(probe *p, const instruction *op) {
    trial result;
    matrix_figure figure;
    TRY(bench_time(&p->table, (arrangement){1, instruction_team(op), 1}, burst(p->work), &result));
    figure_of_latency(&figure, &result);
    return task_record(p->work, &figure.line);
}

static double speed_of(const trial *result) {
    return result->op ? result->operations / result->measured.median : 0;
}

/* The best so far is held back, since the best of all is measured again as the headline. */
static outcome compete(probe *p, const instruction *op) {
    trial result;
    TRY(bench_time(&p->table, fullest(p->work, op), burst(p->work), &result));
    const bool better =
        p->work->on_gpu ? !p->best.op || trial_per_clock(&result) > 0.99 * trial_per_clock(&p->best)
                        : speed_of(&result) > speed_of(&p->best);
    if (op->sparse || !better)
        return record_rate(p, &result, false, NULL);
    if (p->best.op)
        TRY(record_rate(p, &p->best, false, NULL));
    p->best = result;
    return OUTCOME_OK;
}

static outcome measure_instruction(probe *p, const instruction *op) {
    const task *work = p->work;
    TRY(bench_load(&p->table, op, false));
    TRY(compete(p, op));
    if (work->on_gpu)
        TRY(measure_latency(p, op));
    if (work->on_gpu && (op->format == MATRIX_FP16 || !(work->in_survey || work->quick)))
        TRY(measure_curves(p, op));
    if (work->quick && op->format != MATRIX_BF16)
        return OUTCOME_OK;
    TRY(bench_load(&p->table, op, true));
    return measure_rate(p, fullest(work, op), true, NULL);
}

/* Skips stand in the short table, so one speaks for all the formats. */
static outcome skip_once(probe *p, matrix_format format, family which, const char *reason) {
    matrix_figure figure;
    if (p->skipped[which])
        return OUTCOME_OK;
    p->skipped[which] = true;
    figure_name(&figure, format, which == FAMILY_COUNT ? "cublas" : family_names[which]);
    return task_skip(p->work, &figure.line, reason);
}

/* Leaves `speed` alone if there is none. */
static outcome measure_product(probe *p, matrix_format format, double *speed) {
    const int64_t size = p->work->quick ? 4096 : 8192;
    timing_plan plan = sustained(p->work);
    timing measured;
    matrix_figure figure;
    if (format == MATRIX_FP64) /* one product takes 20 ms at best */
        plan.min_samples = 5;
    const outcome result = product_time(p->work, format, size, plan, &measured);
    if (result)
        return result == OUTCOME_UNAVAILABLE ? skip_once(p, format, FAMILY_COUNT, failure_message())
                                             : result;
    figure_of_product(&figure, p->work, format, size, &measured);
    *speed = record_value(&figure.line);
    return task_record(p->work, &figure.line);
}

static outcome time_one_core(probe *p) {
    trial result;
    TRY(bench_time(&p->table, (arrangement){1, 1, 1}, burst(p->work), &result));
    p->one_core_per_clock = trial_per_clock(&result);
    return OUTCOME_OK;
}

static outcome record_headline(probe *p, double cublas) {
    const format_facts *format = &matrix_formats[p->best.op->format];
    const phrase title = text_format("%s matrix", format->title);
    const bool shared = team_shares_cores(trial_per_clock(&p->best), p->one_core_per_clock);
    matrix_figure figure;
    figure_of_rate(&figure, p->work, &p->best, false, NULL, shared);
    figure.line.headline = figure.line.roof = title.text;
    if (cublas > 0)
        fields_add(figure.line.details, NUMBER("cublas", cublas));
    if (p->one_core_per_clock > 0)
        fields_add(figure.line.details,
                   NUMBER("per_clock_on_one_core_alone", p->one_core_per_clock));
    if (cublas > 1.1 * speed_of(&p->best))
        figure.line.warning = "cuBLAS is faster, so this roof is too low: the card may have an "
                              "instruction that this build lacks";
    return task_record(p->work, &figure.line);
}

static outcome measure_headline(probe *p) {
    const instruction *op = p->best.op;
    double cublas = 0;
    if (p->work->on_gpu)
        TRY(measure_product(p, op->format, &cublas));
    TRY(bench_load(&p->table, op, false));
    TRY(bench_time(&p->table, p->best.shape, sustained(p->work), &p->best));
    if (!p->work->on_gpu && p->work->info.units > 1)
        TRY(time_one_core(p));
    return record_headline(p, cublas);
}

static phrase why_absent(const task *work, matrix_format format) {
    const format_facts *facts = &matrix_formats[format];
    if (!work->on_gpu)
        return text_format("this CPU has no AVX-512 %s or AMX",
                           format == MATRIX_INT8 ? "VNNI" : "BF16");
    const hr_gpu_facts *card = hr_gpu_facts_of(work->device);
    if (10 * card->major + card->minor >= facts->since)
        return text_format("Headroom has no %s kernel for %s", facts->title,
                           work->info.architecture);
    return text_format("this GPU (%s) has no %s matrix units: they came with sm_%d",
                       work->info.architecture, facts->title, facts->since);
}

static outcome skip_format(task *work, matrix_format format, const char *reason) {
    matrix_figure figure;
    const phrase title = text_format("%s matrix", matrix_formats[format].title);
    figure_name(&figure, format, NULL);
    figure.line.headline = title.text;
    return task_skip(work, &figure.line, reason);
}

static outcome measure_format(probe *p, matrix_format format) {
    const instruction *unloaded = NULL;
    phrase reason = why_absent(p->work, format);
    p->best.op = NULL;
    for (const instruction *op = instructions; op < instructions + instruction_count; op++) {
        if (op->format != format || !instruction_applies(p->work, op))
            continue;
        const outcome loaded = instruction_load(p->work, op);
        if (loaded == OUTCOME_UNAVAILABLE) {
            unloaded = op;
            reason = text_format("%s", failure_message());
        } else {
            TRY(loaded ? loaded : measure_instruction(p, op));
        }
    }
    if (p->best.op && unloaded)
        TRY(skip_once(p, format, unloaded->family, reason.text));
    if (p->best.op)
        return measure_headline(p);
    return skip_format(p->work, format, reason.text);
}

static outcome measure_formats(task *work, void *state) {
    for (matrix_format format = 0; format < MATRIX_FORMAT_COUNT; format++)
        if (work->on_gpu || format == MATRIX_BF16 || format == MATRIX_INT8)
            TRY(measure_format(state, format));
    return OUTCOME_OK;
}

static outcome run_matrix(task *work, void *state) {
    (void)state;
    probe p = {.work = work};
    outcome result = bench_open(work, &p.table);
    result = result ? result : team_run(work, work->hardware->units, measure_formats, &p);
    bench_close(&p.table);
    return result;
}

const entry matrix_probe = {
    .name = "matrix",
    .kind = ENTRY_PROBE,
    .summary = "tensor-core peaks and latencies beside cuBLAS; the CPU's dot instructions",
    .in_survey = true,
    .time_limit = 120,
    .record_name = "matrix.bf16",
    .record_unit = "FLOP/s",
    .run = run_matrix,
};
