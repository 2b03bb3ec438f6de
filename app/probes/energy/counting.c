#include "probes/energy/counting.h"

#include <headroom_private.h>

#ifdef HEADROOM_HAVE_CUPTI

static outcome refused(void) {
    return FAIL(OUTCOME_UNAVAILABLE, "the GPU's counters cannot be read: %s", counters_failure());
}

outcome counting_open(const task *work, counters **reader) {
    const bool pushed = hr_gpu_push(work->device);
    *reader = counters_open();
    hr_gpu_pop(work->device, pushed);
    return *reader ? OUTCOME_OK : refused();
}

void counting_close(const task *work, counters *reader) {
    const bool pushed = hr_gpu_push(work->device);
    counters_close(reader);
    hr_gpu_pop(work->device, pushed);
}

typedef struct count_job {
    counters *reader;
    load_result *result;
} count_job;

/* The runs before load the code and warm the caches. */
static outcome take_reading(task *lent, const timing_plan *plan, const count_job *job,
                            bool (*begin)(counters *reader), kernel_counts *counts) {
    const int64_t repeats = job->result->load->run == load_tiles ? COUNTED_ROUNDS : 1;
    TRY(load_run_once(lent, plan, 2 * repeats));
    if (!begin(job->reader))
        return refused();
    const outcome ran = load_run_once(lent, plan, repeats);
    const bool counted = counters_end(job->reader, counts);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts->of[kind] /= (double)repeats;
    return ran || counted ? ran : refused();
}

static outcome take_readings(task *lent, const timing_plan *plan, const count_job *job) {
    kernel_counts in_place = {0};
    TRY(take_reading(lent, plan, job, counters_begin, &job->result->counts));
    /* The first reading in place disturbs the caches. */
    outcome again = OUTCOME_OK;
    for (int reading = 0; reading < 2 && again == OUTCOME_OK; reading++)
        again = take_reading(lent, plan, job, counters_begin_in_place, &in_place);
    job->result->cold = again != OUTCOME_OK || !counts_amend(&job->result->counts, &in_place);
    return again == OUTCOME_UNAVAILABLE ? OUTCOME_OK : again;
}

static outcome count_plan(task *lent, const timing_plan *plan, void *job) {
    const bool pushed = hr_gpu_push(lent->device);
    const outcome result = take_readings(lent, plan, job);
    hr_gpu_pop(lent->device, pushed);
    return result;
}

outcome counting_count(const task *work, counters *reader, load_result *result) {
    return load_run(work, result, count_plan, &(count_job){reader, result});
}

#else

static outcome not_built(void) {
    return FAIL(OUTCOME_UNAVAILABLE, "the GPU's counters cannot be read: this Headroom was built "
                                     "without CUPTI, which comes with the CUDA toolkit");
}

outcome counting_open(const task *work, counters **reader) {
    (void)work;
    *reader = NULL;
    return not_built();
}

void counting_close(const task *work, counters *reader) {
    (void)work, (void)reader;
}

outcome counting_count(const task *work, counters *reader, load_result *result) {
    (void)work, (void)reader, (void)result;
    return not_built();
}

#endif
