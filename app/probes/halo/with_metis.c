#include "probes/halo/with_metis.h"

static outcome unavailable(const char *why, const char *remedy) {
    return FAIL(OUTCOME_UNAVAILABLE,
                "partitioning a graph needs METIS, %s: %s, or run gpmetis elsewhere and give "
                "--partition",
                why, remedy);
}

#ifdef HEADROOM_METIS_FILE

#include <dlfcn.h>
#include <metis.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The graph again in idx_t, whose width is METIS's choice. */
typedef struct metis_call {
    idx_t *offsets, *neighbours, *sizes, *weights, *edge_weights, *parts;
    __typeof__(METIS_PartGraphKway) *cut;
} metis_call;

phrase metis_version(void) {
    return text_format("%d.%d.%d", METIS_VER_MAJOR, METIS_VER_MINOR, METIS_VER_SUBMINOR);
}

static outcome convert(const int32_t *from, int64_t count, idx_t **to) {
    if (!from)
        return OUTCOME_OK;
    *to = calloc((size_t)count, sizeof **to);
    if (!*to)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++)
        (*to)[i] = from[i];
    return OUTCOME_OK;
}

/* METIS adds weights up in idx_t, and does not look for overflow. */
static bool sum_fits(const int32_t *weights, int64_t count) {
    double sum = (double)(weights ? 0 : count);
    for (int64_t i = 0; weights && i < count; i++)
        sum += weights[i];
    return sum < (double)IDX_MAX;
}

static outcome convert_graph(const cell_graph *g, metis_call *call) {
    const int64_t ends = g->offsets[g->cells], weights = (int64_t)g->cells * g->weights_per_cell;
    if (!sum_fits(g->edge_weights, ends) || !sum_fits(g->weights, weights))
        return FAIL(OUTCOME_BAD_INPUT,
                    "the graph's edges or weights add up to more than METIS's %d-bit integers "
                    "hold: give --partition",
                    IDXTYPEWIDTH);
    call->offsets = calloc((size_t)g->cells + 1, sizeof(idx_t));
    call->parts = calloc((size_t)g->cells, sizeof(idx_t));
    if (!call->offsets || !call->parts)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i <= g->cells; i++)
        call->offsets[i] = (idx_t)g->offsets[i];
    TRY(convert(g->neighbours, ends, &call->neighbours));
    TRY(convert(g->sizes, g->cells, &call->sizes));
    TRY(convert(g->weights, weights, &call->weights));
    return convert(g->edge_weights, ends, &call->edge_weights);
}

/* METIS prints its complaints on standard output, which may be carrying results. */
static int cut_quietly(const cell_graph *g, idx_t count, const metis_call *call) {
    idx_t cells = g->cells, weights = g->weights ? g->weights_per_cell : 1, edges_cut = 0;
    fflush(stdout);
    const int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const int status =
        call->cut(&cells, &weights, call->offsets, call->neighbours, call->weights, call->sizes,
                  call->edge_weights, &count, NULL, NULL, NULL, &edges_cut, call->parts);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    return status;
}

static bool find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The width of idx_t is chosen when METIS is built. Its default options, all -1, show it. */
static bool has_our_width(__typeof__(METIS_SetDefaultOptions) *set_defaults) {
    idx_t options[4 * METIS_NOPTIONS] = {0};
    set_defaults(options);
    return options[METIS_NOPTIONS - 1] == -1 && options[METIS_NOPTIONS] == 0;
}

static outcome load_file(const char *file, metis_call *call) {
    __typeof__(METIS_SetDefaultOptions) *set_defaults = NULL;
    void *library = dlopen(file, RTLD_NOW);
    outcome result = OUTCOME_OK;
    if (!library || !find_function(library, "METIS_PartGraphKway", &call->cut) ||
        !find_function(library, "METIS_SetDefaultOptions", &set_defaults))
        result = FAIL(OUTCOME_UNAVAILABLE, "%s", dlerror());
    else if (!has_our_width(set_defaults))
        result = FAIL(OUTCOME_UNAVAILABLE, "%s lacks %d-bit integers", file, IDXTYPEWIDTH);
    if (library && result != OUTCOME_OK)
        dlclose(library);
    return result;
}

/* The program may have moved since it was built, or METIS have been upgraded. */
static outcome load(const char *file, metis_call *call) {
    if (load_file(file, call) == OUTCOME_OK)
        return OUTCOME_OK;
    const phrase why = text_format("which does not load (%s)", failure_message());
    const phrase versioned = text_format("libmetis.so.%d", METIS_VER_MAJOR);
    const char *const others[] = {basename(file), versioned.text, "libmetis.so"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (load_file(others[i], call) == OUTCOME_OK)
            return OUTCOME_OK;
    const phrase remedy = text_format("put %s, with %d-bit integers, on the loader's path",
                                      versioned.text, IDXTYPEWIDTH);
    return unavailable(why.text, remedy.text);
}

static outcome cut(const cell_graph *g, int32_t count, metis_call *call, int32_t *parts) {
    TRY(convert_graph(g, call));
    const int status = cut_quietly(g, count, call);
    if (status != METIS_OK)
        return status == METIS_ERROR_MEMORY
                   ? OUT_OF_MEMORY()
                   : FAIL(OUTCOME_FAILED, "METIS could not cut the graph into %d parts", count);
    for (int32_t cell = 0; cell < g->cells; cell++)
        parts[cell] = (int32_t)call->parts[cell];
    return OUTCOME_OK;
}

outcome metis_partition(const char *file, const cell_graph *graph, int32_t count, int32_t *parts) {
    metis_call call = {0};
    TRY(load(file ? file : HEADROOM_METIS_FILE, &call));
    const outcome result = cut(graph, count, &call, parts);
    free(call.offsets);
    free(call.neighbours);
    free(call.sizes);
    free(call.weights);
    free(call.edge_weights);
    free(call.parts);
    return result;
}

#else

phrase metis_version(void) {
    return (phrase){""};
}

outcome metis_partition(const char *file, const cell_graph *graph, int32_t count, int32_t *parts) {
    (void)file, (void)graph, (void)count, (void)parts;
    return unavailable("which was not built", "install libmetis-dev and build again");
}

#endif
