#include "probes/energy/loads.h"

#include "machine/hardware.h"
#include "probes/energy/energy_kernels.h"
#include "probes/memory/stream_kernels.h"

#define FOR_TERM(which, words) .role = ROLE_TERM, .term = (which), .title = (words)
#define TILES(name, format, words, part)                                                           \
    { name, load_tiles, MATRIX_##format, .share = (part), FOR_TERM(TERM_MATRIX_##format, words) }
#define MIXED .role = ROLE_MIXED
#define UNSEEN .role = ROLE_UNSEEN

/* Hot and cool loads of different kinds take turns, so that no kind has a temperature of its own.
 * Each launch of those that are fitted lasts some tenths of a millisecond. */
static const energy_load gpu_loads[] = {
    {"idle", load_idle, .role = ROLE_IDLE},
    {"one SM at rest", load_rest, .size = 1, FOR_TERM(TERM_BASE, NULL)},
    {"all SMs at rest", load_rest, FOR_TERM(TERM_ACTIVE, NULL)},
    {"special", load_special, .steps = 1024, .share = 1,
     FOR_TERM(TERM_SPECIAL, "Special function")},
    {"dram_read", load_stream, STREAM_READ, FOR_TERM(TERM_DRAM_READ, "Memory read")},
    {"fp64", load_chains, FP64, .steps = 16384, .share = 1,
     FOR_TERM(TERM_FP64, "FP64 multiply-add")},
    {"shared", load_shared, .steps = 2048, .share = 1, FOR_TERM(TERM_SHARED, "Shared memory read")},
    TILES("matrix_bf16", BF16, "BF16 matrix", 0.4),
    {"integer", load_chains, INT32, .steps = 8192, .share = 1,
     FOR_TERM(TERM_INTEGER, "INT32 multiply-add")},
    {"l2", load_cache, 2, FOR_TERM(TERM_L2, "L2 read")},
    TILES("matrix_fp64", FP64, "FP64 matrix", 0.7),
    {"fp16", load_chains, FP16, .steps = 8192, .share = 1,
     FOR_TERM(TERM_FP16, "FP16x2 multiply-add")},
    TILES("matrix_int8", INT8, "INT8 matrix", 0.4),
    {"dram_write", load_stream, STREAM_WRITE, FOR_TERM(TERM_DRAM_WRITE, "Memory write")},
    TILES("matrix_tf32", TF32, "TF32 matrix", 0.4),
    {"l1", load_cache, 1, .share = 1, FOR_TERM(TERM_L1, "L1 read")},
    TILES("matrix_fp8", FP8, "FP8 matrix", 0.4),
    {"fp32", load_chains, FP32, .steps = 16384, .share = 1,
     FOR_TERM(TERM_FP32, "FP32 multiply-add")},
    TILES("matrix_fp16", FP16, "FP16 matrix", 0.4),
    {"selections", load_motif, MOTIF_selections, .steps = 8192, .share = 1,
     FOR_TERM(TERM_OTHER, NULL)},

    {"FP64 outer products", load_motif, MOTIF_products_fp64, .steps = 2048, .share = 0.7, MIXED},
    {"plain triad", load_stream, STREAM_TRIAD, .size = 2048, MIXED},
    {"xorshift", load_motif, MOTIF_logic, .steps = 4096, .share = 1, MIXED},
    {"FP32 outer products", load_motif, MOTIF_products_fp32, .steps = 4096, .share = 0.7, MIXED},
    {"thin copy", load_stream, STREAM_COPY, .size = 256, MIXED},
    {"plain matrix product", load_motif, MOTIF_row_by_column, 1 << 19, 1024, MIXED},
    {"FP64 filter", load_motif, MOTIF_filter, 1 << 24, 16, MIXED},
    {"all SMs at rest again", load_rest, .role = ROLE_DRIFT},

    {"small stencil", load_motif, MOTIF_stencil, 1 << 18, UNSEEN},
    {"small n-body", load_motif, MOTIF_gravity, 1 << 13, 4096, UNSEEN},
    {"cuBLAS BF16 256", load_product, MATRIX_BF16, 256, UNSEEN},
    {"orbital workload", load_orbital, UNSEEN},
    {"cuBLAS FP64 512", load_product, MATRIX_FP64, 512, UNSEEN},
    {"7-point stencil", load_motif, MOTIF_stencil, 1 << 25, UNSEEN},
    {"cuBLAS FP16 1024", load_product, MATRIX_FP16, 1024, UNSEEN},
    {"random gather", load_motif, MOTIF_gather, 1 << 21, 8, UNSEEN},
    {"atmosphere workload", load_atmosphere, .steps = 2, UNSEEN},
    {"Monte Carlo", load_motif, MOTIF_monte_carlo, 1 << 20, 128, UNSEEN},
    {"cuBLAS TF32 1024", load_product, MATRIX_TF32, 1024, UNSEEN},
    {"exact sum", load_exact_sum, .size = 1 << 26, UNSEEN},
    {"n-body", load_motif, MOTIF_gravity, 1 << 18, 1024, UNSEEN},
    {"transpose", load_motif, MOTIF_transpose, 1 << 24, UNSEEN},
    {"cuBLAS INT8 2048", load_product, MATRIX_INT8, 2048, UNSEEN},
    {"Mandelbrot", load_motif, MOTIF_escape, 1 << 21, 1024, UNSEEN},
    {"exact dot product", load_exact_sum, true, 1 << 26, UNSEEN},
    {"sparse matrix by vector", load_motif, MOTIF_sparse, 1 << 20, 27, UNSEEN},
    {"cuBLAS FP64 2048", load_product, MATRIX_FP64, 2048, UNSEEN},
    {"cuBLAS BF16 4096", load_product, MATRIX_BF16, 4096, UNSEEN},
    {"cuBLAS FP8 4096", load_product, MATRIX_FP8, 4096, UNSEEN},
};

/* A CPU has no model, so a term here gives only a cost's unit. */
static const energy_load cpu_loads[] = {
    {"idle", load_idle, .role = ROLE_IDLE},
    {"all cores waiting", load_rest, FOR_TERM(TERM_ACTIVE, NULL)},
    {"fp64", load_chains, FP64, .steps = 4096, FOR_TERM(TERM_FP64, "FP64 multiply-add")},
    {"l1", load_cache, 1, FOR_TERM(TERM_L1, "L1 read")},
    {"dram_read", load_stream, STREAM_READ, FOR_TERM(TERM_DRAM_READ, "Memory read")},
    {"l2", load_cache, 2, FOR_TERM(TERM_L2, "L2 read")},
    {"fp32", load_chains, FP32, .steps = 4096, FOR_TERM(TERM_FP32, "FP32 multiply-add")},
    {"l3", load_cache, 3, FOR_TERM(TERM_L2, "L3 read")},
    {"dram_write", load_stream, STREAM_WRITE, FOR_TERM(TERM_DRAM_WRITE, "Memory write")},
    {"all cores waiting again", load_rest, .role = ROLE_DRIFT},
};

_Static_assert(COUNT_OF(gpu_loads) <= MAX_LOADS, "raise MAX_LOADS");

const energy_load *loads_for(bool on_gpu, size_t *count) {
    *count = on_gpu ? COUNT_OF(gpu_loads) : COUNT_OF(cpu_loads);
    return on_gpu ? gpu_loads : cpu_loads;
}

typedef struct loan {
    load_result *result;
    outcome (*time)(task *lent, const timing_plan *plan, void *state);
    void *state;
} loan;

/* The lender's own figures go nowhere, so any time serves. */
static outcome time_instead(task *lent, const timing_plan *plan, timing *measured, void *state) {
    const loan *self = state;
    *measured = (timing){.seconds = {1}, .count = 1, .median = 1};
    return self->time(lent, plan, self->state);
}

static outcome run_lent(task *lent, void *state) {
    load_result *result = ((const loan *)state)->result;
    lent->info.units = result->units;
    lent->quick = false;
    return result->load->run(lent, result->load, &result->amount);
}

outcome load_run(const task *work, load_result *result,
                 outcome (*time)(task *lent, const timing_plan *plan, void *state), void *state) {
    loan terms = {result, time, state};
    TRY(task_check_stop(work));
    return task_borrow(work, &(borrower){time_instead, &terms}, run_lent);
}

outcome load_run_once(task *lent, const timing_plan *plan, int64_t repeats) {
    if (plan->before)
        TRY(plan->before(plan->state));
    TRY(plan->body(plan->state, plan->before ? 1 : repeats));
    return from_library(hr_stream_wait(lent->stream));
}
