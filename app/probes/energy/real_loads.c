/* Loads like those of programs: small portable kernels, cuBLAS, and the workloads. */
#include "measure/entry.h"
#include "probes/energy/energy_kernels.h"
#include "probes/energy/loads.h"
#include "probes/matrix/product.h"
#include "workloads/atmosphere/trial.h"

#include <headroom/sum.h>
#include <inttypes.h>

extern const entry orbital_workload;

enum { INPUTS = 1 << 25, DEBUG_INPUTS = 1 << 12, CHECKED_INDICES = 24 };

#define ON_HOST(name)                                                                              \
    static double name##_on_host(const motif_args *args, int64_t i) {                              \
        return motif_##name(args, false, i);                                                       \
    }
EACH_MOTIF(ON_HOST)

#define MOTIF_ROW(name) {&energy_##name, name##_on_host},
static const struct motif {
    const hr_kernel *kernel;
    double (*on_host)(const motif_args *args, int64_t i);
} motifs[MOTIF_KINDS] = {EACH_MOTIF(MOTIF_ROW)};

typedef struct motif_run {
    task *work;
    const struct motif *motif;
    motif_args args;
    int64_t count;
} motif_run;

static outcome create_inputs(task *work, int64_t count, motif_args *args) {
    args->mask = count - 1;
    TRY(task_alloc(work, HR_MEMORY_DEVICE, (uint64_t)count * sizeof(double), &args->wide));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, (uint64_t)count * sizeof(float), &args->narrow));
    return from_library(hr_launch(work->stream, &energy_fill, count, args, sizeof *args));
}

static outcome launch_motif(void *state, int64_t repeats) {
    const motif_run *self = state;
    for (int64_t i = 0; i < repeats; i++)
        TRY_HR(hr_launch(self->work->stream, self->motif->kernel, self->count, &self->args,
                         sizeof self->args));
    return OUTCOME_OK;
}

static outcome verify_motif(const motif_run *self) {
    const uint64_t count = (uint64_t)self->count;
    for (uint64_t k = 0; k < CHECKED_INDICES; k++) {
        const int64_t i = (int64_t)(k < 2 ? k * (count - 1) : random_bits(44, k) % count);
        double found = 0;
        TRY(task_copy(self->work, &found, self->args.out + i, sizeof found));
        if (found != self->motif->on_host(&self->args, i))
            return FAIL(OUTCOME_WRONG_ANSWER, "result %" PRId64 " differs from the host's", i);
    }
    return OUTCOME_OK;
}

/* Without a `size`, one block for each unit. */
outcome load_motif(task *work, const energy_load *load, double *amount) {
    motif_run self = {work, &motifs[load->kind], .args.steps = load->steps,
                      .count = load->size ? load->size : 256 * (int64_t)work->info.units};
    const uint64_t bytes = (uint64_t)self.count * sizeof(double);
    timing measured;
    *amount = 0;
    TRY(create_inputs(work, work->on_gpu ? INPUTS : DEBUG_INPUTS, &self.args));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, bytes, &self.args.out));
    TRY_HR(hr_fill(work->stream, self.args.out, 0x7f, bytes));
    TRY(task_time(work, &(timing_plan){.body = launch_motif, .state = &self}, &measured));
    return verify_motif(&self);
}

outcome load_product(task *work, const energy_load *load, double *amount) {
    timing measured;
    *amount = 0;
    return product_time(work, (matrix_format)load->kind, load->size, (timing_plan){0}, &measured);
}

/* As in a survey, a workload keeps to this rank, and shrinks to fit the memory. */
outcome load_orbital(task *work, const energy_load *load, double *amount) {
    (void)load;
    void *request = NULL;
    *amount = 0;
    work->in_survey = true;
    outcome result = orbital_workload.prepare(&(options){0}, &request);
    result = result ? result : orbital_workload.run(work, request);
    orbital_workload.release(request);
    return result;
}

outcome load_atmosphere(task *work, const energy_load *load, double *amount) {
    scenario asked, fitted;
    problem posed;
    mode_trial tried;
    *amount = 0;
    work->in_survey = work->quick = true;
    TRY(scenario_read(&(options){0}, &asked));
    TRY(scenario_fit(work, &asked, &fitted));
    fitted.steps = load->steps;
    outcome result = problem_create(&fitted, &posed);
    result = result ? result : mode_trial_run(&fitted, &posed, fitted.modes[0], &tried);
    problem_destroy(&posed);
    return result;
}

typedef struct sum_run {
    task *work;
    motif_args args; /* for a dot product, the second half of the inputs is `steps` on */
    int64_t terms;
    struct total {
        hr_sum exact;
        double rounded;
    } * total;
} sum_run;

static outcome sum_exactly(void *state, int64_t repeats) {
    const sum_run *self = state;
    hr_stream *stream = self->work->stream;
    hr_sum *sum = &self->total->exact;
    const double *x = self->args.wide;
    for (int64_t i = 0; i < repeats; i++) {
        TRY_HR(hr_fill(stream, sum, 0, sizeof *sum));
        TRY_HR(self->args.steps ? hr_sum_dot(stream, sum, x, x + self->args.steps, self->terms)
                                : hr_sum_add(stream, sum, x, self->terms));
        TRY_HR(hr_sum_round(stream, sum, 1, &self->total->rounded));
    }
    return OUTCOME_OK;
}

/* `kind` is whether it is a dot product. The plain sum is out by far less than a typical term. */
outcome load_exact_sum(task *work, const energy_load *load, double *amount) {
    sum_run self = {work, .terms = load->kind ? load->size / 2 : load->size};
    timing measured;
    double exact = 0, plain = 0;
    *amount = 0;
    self.args.steps = (int32_t)(load->size - self.terms);
    TRY(create_inputs(work, load->size, &self.args));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, sizeof *self.total, &self.total));
    TRY(task_time(work, &(timing_plan){.body = sum_exactly, .state = &self}, &measured));
    TRY(task_copy(work, &exact, &self.total->rounded, sizeof exact));
    TRY(task_reduce(work, &energy_plain_sum, self.terms, &self.args, sizeof self.args, &plain,
                    sizeof plain));
    if (!(fabs(exact - plain) <= 1e-6))
        return FAIL(OUTCOME_WRONG_ANSWER, "the exact sum is %.17g, and a plain one %.17g", exact,
                    plain);
    return OUTCOME_OK;
}
