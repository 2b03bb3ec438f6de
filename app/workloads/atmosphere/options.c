/* The atmosphere workload's options. */
#include "mesh/icosahedron.h"
#include "workloads/atmosphere/scenario.h"
#include "workloads/atmosphere/stage.h"

enum { MAX_LEVELS = 100000, MAX_TRACERS = 10000 };

const option_spec atmosphere_options[] = {
    {"cells", "N", "columns: 10*4^k+2, such as 2562, 40962 or 163842 (default: 10242)"},
    {"levels", "L", "levels in a column (default: 96)"},
    {"tracers", "T", "fields carried by the wind (default: 9)"},
    {"steps", "S", "time steps, whose length the grid sets (default: a quarter turn)"},
    {"parts", "P", "parts to cut the grid into (default: one for each rank)"},
    {"depth", "D", "keep D rings of ghosts, compute in them, and exchange every D stages"},
    {"overlap", NULL, "compute the perimeter first, and the interior during the exchange"},
    {"compare", NULL, "time plain exchange, overlap and a deep halo, and say which wins"},
    {0},
};

const char *exchange_mode_name(exchange_mode mode) {
    if (mode.depth > 1)
        return mode.overlap ? "deep with overlap" : "deep";
    return mode.overlap ? "overlap" : "plain";
}

static outcome read_modes(const options *given, scenario *asked) {
    const bool compare = options_text(given, "compare"), overlap = options_text(given, "overlap");
    int64_t depth = compare ? STAGES : 1;
    TRY(options_integer(given, "depth", 1, MAX_DEPTH, &depth));
    if (compare && overlap)
        return FAIL(OUTCOME_BAD_INPUT, "--compare runs with and without overlap: drop --overlap");
    if (compare && depth == 1)
        return FAIL(OUTCOME_BAD_INPUT, "with --compare, --depth is the deep halo's: 2 or more");
    if (compare && asked->parts == 1)
        return FAIL(OUTCOME_BAD_INPUT, "one part has no exchange to compare: give more --parts");
    if (compare) {
        asked->modes[asked->mode_count++] = (exchange_mode){1, false};
        asked->modes[asked->mode_count++] = (exchange_mode){1, true};
    }
    asked->modes[asked->mode_count++] = (exchange_mode){(int32_t)depth, overlap};
    return OUTCOME_OK;
}

outcome scenario_read(const options *given, scenario *asked) {
    *asked = (scenario){0};
    TRY(options_integer(given, "cells", 1, INT64_MAX, &asked->cells));
    if (asked->cells > 0 && icosahedron_check_cells(asked->cells) != OUTCOME_OK)
        return FAIL(OUTCOME_BAD_INPUT, "--cells: %s", failure_message());
    TRY(options_integer(given, "levels", 1, MAX_LEVELS, &asked->levels));
    TRY(options_integer(given, "tracers", 1, MAX_TRACERS, &asked->tracers));
    TRY(options_integer(given, "steps", 1, INT32_MAX, &asked->steps));
    TRY(options_integer(given, "parts", 1, INT32_MAX, &asked->parts));
    return read_modes(given, asked);
}
