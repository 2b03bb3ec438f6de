#include "workloads/genotype/request.h"

#include "measure/job.h"
#include "support/output_file.h"

#include <stdlib.h>
#include <string.h>

const option_spec genotype_options[] = {
    {"bed", "FILE.bed", "PLINK calls, with FILE.bim and FILE.fam beside them"},
    {"variants", "V", "variants to generate (default: 32768 on a GPU)"},
    {"samples", "S", "samples to generate (default: 90000 on a GPU)"},
    {"missing", "SHARE", "share of the generated calls that are missing, such as 0.05"},
    {"metric", "ccc|duo", "count copies of each allele, or carriers of the second (default: ccc)"},
    {"threshold", "T", "an edge is a score above T (default: 0.7)"},
    {"edges", "OUT.tsv", "write the edges, if there are at most 10000000"},
    {0},
};

static outcome read_between(const options *given, const char *name, double least, double most,
                            double *value) {
    if (options_numbers(given, name, "", 1, value) == OUTCOME_OK && *value >= least &&
        *value <= most)
        return OUTCOME_OK;
    return FAIL(OUTCOME_BAD_INPUT, "--%s is '%s'; it takes a number from %g to %g", name,
                options_text(given, name), least, most);
}

static outcome read_sizes(const options *given, cohort *of) {
    int64_t variants = 0, samples = 0;
    TRY(options_integer(given, "variants", 2, MOST_VARIANTS, &variants));
    TRY(options_integer(given, "samples", 1, MOST_SAMPLES, &samples));
    of->variants = (int32_t)variants;
    of->samples = (int32_t)samples;
    return read_between(given, "missing", 0, 1, &of->missing);
}

static outcome read_scoring(const options *given, genotype_request *request) {
    static const char *const metrics[] = {"ccc", "duo"};
    const char *edges = options_text(given, "edges");
    size_t metric = 0;
    TRY(options_choice(given, "metric", metrics, COUNT_OF(metrics), &metric));
    request->plan = (study){.ploidy = metric == 0 ? 2 : 1, .threshold = 0.7, .saves_edges = edges};
    TRY(read_between(given, "threshold", -1000, 1000, &request->plan.threshold));
    if (!edges)
        return OUTCOME_OK;
    TRY(job_expand_path(edges, &request->edges));
    return job_speaks() ? output_check(request->edges) : OUTCOME_OK;
}

static outcome protect_input(const plink_file files[PLINK_FILES], const char *edges,
                             const char *json) {
    for (int i = 0; i < PLINK_FILES; i++) {
        TRY(keep_apart("edges", edges, "the input", files[i].name));
        TRY(keep_apart("json", json, "the input", files[i].name));
    }
    return OUTCOME_OK;
}

static outcome read_files(const char *bed, const char *json, genotype_request *request) {
    plink_file files[PLINK_FILES] = {{0}};
    outcome result = plink_open(bed, files);
    if (result == OUTCOME_OK)
        result = protect_input(files, request->edges, json);
    if (result == OUTCOME_OK)
        result = plink_read(files, &request->plan.of);
    plink_close(files);
    return result;
}

outcome genotype_request_read(const options *given, genotype_request *request) {
    static const options none;
    given = given ? given : &none;
    const char *bed = options_text(given, "bed");
    const bool generated = options_text(given, "variants") || options_text(given, "samples") ||
                           options_text(given, "missing");
    if (bed && generated)
        return FAIL(OUTCOME_BAD_INPUT,
                    "--variants, --samples and --missing are for generated calls, not for --bed");
    TRY(read_scoring(given, request));
    request->built_in = !bed && !generated && !request->edges;
    return bed ? read_files(bed, options_text(given, "json"), request)
               : read_sizes(given, &request->plan.of);
}

void genotype_request_destroy(genotype_request *request) {
    cohort_destroy(&request->plan.of);
    free(request->edges);
}
