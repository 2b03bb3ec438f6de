/* Work can take no less time than its bytes, its operations or its instructions need at their
 * roofs. The one that needs longest bounds it. */
#include "profile/ledger/page.h"

#include <math.h>

typedef struct roof {
    const char *name, *variant, *unit, *bound_by;
    count_kind count;
} roof;

enum { DRAM, L2, L1, FIRST_CEILING };

static const roof roofs[] = {[DRAM] = {"memory.triad", NULL, "B/s", "dram", COUNT_DRAM_READ_BYTES},
                             [L2] = {"cache.bandwidth", "L2", "B/s", "l2", COUNT_L2_BYTES},
                             [L1] = {"cache.bandwidth", "L1", "B/s", "l1", COUNT_L1_BYTES},
                             {"compute.fp64", NULL, "FLOP/s", "fp64", COUNT_FP64},
                             {"compute.fp32", NULL, "FLOP/s", "fp32", COUNT_FP32},
                             {"compute.fp16", NULL, "FLOP/s", "fp16", COUNT_FP16},
                             {"matrix.fp64", NULL, "FLOP/s", "tensor", COUNT_MATRIX_FP64},
                             {"matrix.tf32", NULL, "FLOP/s", "tensor", COUNT_MATRIX_TF32},
                             {"matrix.bf16", NULL, "FLOP/s", "tensor", COUNT_MATRIX_BF16},
                             {"matrix.fp16", NULL, "FLOP/s", "tensor", COUNT_MATRIX_FP16},
                             {"matrix.fp8", NULL, "FLOP/s", "tensor", COUNT_MATRIX_FP8},
                             {"matrix.int8", NULL, "OP/s", "tensor", COUNT_MATRIX_INT8}};

static const roof links[] = {{"transfer.to_device", "pinned", "B/s", NULL, COUNT_KINDS},
                             {"transfer.to_host", "pinned", "B/s", NULL, COUNT_KINDS}};

/* Threads that one multiprocessor can serve each clock (the CUDA programming guide's table). */
static const struct {
    count_kind count;
    double per_clock;
} issue_rates[] = {
    {COUNT_INSTRUCTIONS, 128}, {COUNT_INTEGER_INSTRUCTIONS, 128}, {COUNT_SPECIAL_INSTRUCTIONS, 16}};

/* Arithmetic at its peak also takes nearly every slot for an instruction, and is the better name.
 */
static const double clearly_more = 1.25;

/* With no figure for L2, no kernel is blamed for being as slow as an L2 of so many DRAMs. */
static const double slowest_l2 = 1.5;

static limit limit_of(const page *p, uint8_t device, const roof *which) {
    return limits_find(p->b->all->limits, page_gpu(p, device), which->name, which->variant);
}

static void try_roof(roof_fit *fit, limit rate, const char *bound_by, double amount) {
    if (rate.value <= 0 || !(amount / rate.value > fit->least))
        return;
    fit->least = amount / rate.value;
    fit->nearest = rate;
    fit->bound_by = bound_by;
}

/* The roofline shows the arithmetic that takes longest. */
static roof_fit fit_amounts(const page *p, uint8_t device, const double amounts[COUNT_KINDS]) {
    roof_fit fit = {0};
    double longest = -1;
    for (const roof *r = roofs; r < roofs + COUNT_OF(roofs); r++) {
        const double amount = amounts[r->count];
        if (!(amount > 0))
            continue;
        const limit rate = limit_of(p, device, r);
        const double time = rate.value > 0 ? amount / rate.value : 0;
        try_roof(&fit, rate, r->bound_by, amount);
        if (rate.value <= 0 && r != &roofs[L1])
            fit.unknown_least = fmax(
                fit.unknown_least,
                r == &roofs[L2] ? amount / (slowest_l2 * limit_of(p, device, &roofs[DRAM]).value)
                                : INFINITY);
        if (r >= &roofs[FIRST_CEILING] && time > longest) {
            longest = time;
            fit.operations = amount;
            fit.operations_roof = r->name;
        }
    }
    return fit;
}

double dram_bytes(const kernel_counts *counts) {
    return fmax(counts->of[COUNT_DRAM_READ_BYTES], 0) + fmax(counts->of[COUNT_DRAM_WRITE_BYTES], 0);
}

roof_fit fit_kernel(const page *p, const kernel_facts *kernel) {
    const trace_device *device = page_gpu(p, kernel->key.device);
    kernel_counts counts = kernel->counts;
    counts.of[COUNT_DRAM_READ_BYTES] = dram_bytes(&counts);
    counts.of[COUNT_L1_BYTES] += fmax(counts.of[COUNT_SHARED_BYTES], 0);
    roof_fit fit = fit_amounts(p, kernel->key.device, counts.of);
    for (size_t i = 0; i < COUNT_OF(issue_rates); i++) {
        const limit rate = {issue_rates[i].per_clock * device->units * 1e3 * device->clock_khz,
                            "hardware", "the rate at which instructions issue, at the top clock"};
        if (counts.of[issue_rates[i].count] > clearly_more * fit.least * rate.value)
            try_roof(&fit, rate, "instructions", counts.of[issue_rates[i].count]);
    }
    return fit;
}

/* A node's roofs are shared by its ranks. A profiler that sees only its own rank assumes them all.
 */
double ranks_on_node(const page *p) {
    return p->shelf->count > 1 ? (double)p->shelf->count : fmax(p->b->ranks, 1);
}

/* A host region that launches kernels did not do its work at the CPU's roofs, nor in its time. */
roof_fit fit_range(const page *p, const account *range) {
    const uint8_t device = range->key.device;
    const bool on_host = range->key.type != SPAN_STREAM_REGION;
    const double sharers = on_host ? ranks_on_node(p) : 1;
    double amounts[COUNT_KINDS] = {[COUNT_DRAM_READ_BYTES] = sharers * range->bytes};
    for (uint8_t kind = COUNT_FP64; kind <= (uint8_t)COUNT_MATRIX_INT8; kind++)
        amounts[kind] = sharers * account_find(&p->b->totals, (row_key){OF_DECLARED, kind,
                                                                        .name = range->key.name})
                                      ->operations;
    if (on_host ? range_within(p, OF_LAUNCHED, range->key.name)->count > 0 : device == ON_HOST)
        return (roof_fit){0};
    return fit_amounts(p, device, amounts);
}

void put_fit(record *entry, const roof_fit *fit, double share) {
    entry->bound.bytes = entry->counted.bytes > 0 ? roofs[DRAM].name : NULL;
    entry->bound.operations = fit->operations_roof;
    if (fit->least > 0)
        entry->limit = (limit){share * entry->value, fit->nearest.kind, fit->nearest.basis};
}

static void write_roof(page *p, uint8_t device, const roof *which) {
    const limit found = limit_of(p, device, which);
    if (found.value > 0)
        page_put(p, device,
                 &(record){"profile.roof",
                           which->unit,
                           {TEXT("name", which->name),
                            TEXT(which->variant ? "variant" : NULL, which->variant)},
                           .value = found.value},
                 DETAILS(TEXT("kind", found.kind), TEXT("basis", found.basis)));
}

void write_roofs(page *p) {
    for (size_t i = 0; i < COUNT_OF(roofs); i++)
        write_roof(p, ON_HOST, &roofs[i]);
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        for (size_t i = 0; p->b->gpus[device].present && i < COUNT_OF(roofs) + COUNT_OF(links); i++)
            write_roof(p, device, i < COUNT_OF(roofs) ? &roofs[i] : &links[i - COUNT_OF(roofs)]);
}
