/* The tables of what the host did: driver calls, functions and MPI. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"

#include <stdlib.h>

static void add_calls(profile_view *view) {
    static const sheet_column columns[] = {{"Driver call or wait", COLUMN_WORDS},
                                           TIME_COLUMNS("Time"),
                                           {"Calls", 0},
                                           {"Each", 0},
                                           {"Called at", COLUMN_PLACE},
                                           {0}};
    sheet *table = &view->sheets[SHEET_CALLS];
    *table = (sheet){view->memory,
                     "Driver calls and waits",
                     "Time on the host. A wait costs nothing while the GPU has work.",
                     columns,
                     3,
                     {0}};
    const merged_list calls = merged_named(&view->frame, "profile.call");
    for (size_t i = 0; i < calls.count; i++) {
        const merged *call = calls.items[i];
        sheet_add_row(table, merged_param(call, "name"));
        sheet_time(table, call, view->wall);
        sheet_count(table, merged_detail(call, "count"));
        sheet_value(table, call->total / merged_detail(call, "count"), "s");
        sheet_text(table, place_in_code(view->memory, call->largest));
    }
}

/* The file and line alone, since the row names the function. */
static phrase where_it_ran(const figure *function) {
    const char *state = fields_text(function->details, "state"),
               *module = fields_text(function->details, "module");
    if (state)
        return text_format("in %s",
                           same_text(state, "mpi") ? "MPI" : text_format("the %s", state).text);
    const phrase line = line_of_site(function);
    return *line.text || !module ? line : text_format("%s", module);
}

static void add_functions(profile_view *view) {
    static const sheet_column columns[] = {
        {"Host function", COLUMN_WORDS}, TIME_COLUMNS("CPU time"), {"In steady state", COLUMN_PAGE},
        {"With libraries", COLUMN_PAGE}, {"Where", COLUMN_WORDS},  {0}};
    sheet *table = &view->sheets[SHEET_FUNCTIONS];
    *table = (sheet){view->memory,
                     "Host functions",
                     "Sampled CPU time in the function itself, over all threads, and its share of "
                     "all that was sampled. With libraries adds the library code that it calls.",
                     columns,
                     view->uses_gpu ? 3 : 5,
                     {0}};
    const merged_list functions = merged_named(&view->frame, "profile.function");
    const double sampled = merged_list_total(functions) / view->ranks;
    for (size_t i = 0; i < functions.count; i++) {
        const merged *function = functions.items[i];
        sheet_add_row(table, merged_param(function, "name"));
        sheet_time(table, function, sampled);
        sheet_value(table, merged_detail(function, "steady_seconds") / view->ranks, "s");
        sheet_value(table, merged_detail(function, "with_libraries") / view->ranks, "s");
        sheet_text(table, where_it_ran(function->largest).text);
    }
}

static void add_mpi(profile_view *view) {
    static const sheet_column columns[] = {{"MPI call", COLUMN_WORDS},
                                           TIME_COLUMNS("Time"),
                                           {"Calls", 0},
                                           {"Each", 0},
                                           {"Bytes", 0},
                                           {0}};
    sheet *table = &view->sheets[SHEET_MPI];
    *table = (sheet){view->memory,
                     "MPI",
                     "A call's time includes waiting for other ranks, so a wide range over ranks "
                     "suggests imbalance.",
                     columns,
                     3,
                     {0}};
    const merged_list calls = merged_named(&view->frame, "profile.mpi");
    for (size_t i = 0; i < calls.count; i++) {
        const merged *call = calls.items[i];
        sheet_add_row(table, merged_param(call, "name"));
        sheet_time(table, call, view->wall);
        sheet_count(table, merged_detail(call, "count"));
        sheet_value(table, call->total / merged_detail(call, "count"), "s");
        sheet_size(table, merged_detail(call, "bytes"));
    }
}

static double size_class(const merged *messages) {
    const double bytes = fields_number(messages->largest->params, "bytes");
    return bytes > 0 ? bytes : 0;
}

static int smallest_first(const void *a, const void *b) {
    const double first = size_class(*(const merged *const *)a),
                 second = size_class(*(const merged *const *)b);
    return (first > second) - (first < second);
}

static void add_messages(profile_view *view) {
    static const sheet_column columns[] = {{"Message size", COLUMN_WORDS},
                                           {"Calls", 0},
                                           {"Share", COLUMN_SHARE},
                                           {"Time", 0},
                                           {"Each", 0},
                                           {"Bytes", 0},
                                           {0}};
    sheet *table = &view->sheets[SHEET_MESSAGES];
    *table =
        (sheet){view->memory,
                "Message sizes",
                "The time is that of the calls, without the later wait for a non-blocking one.",
                columns,
                0,
                {0}};
    const merged_list sizes = merged_named(&view->frame, "profile.message");
    const double calls = merged_list_total(sizes);
    if (sizes.count > 0)
        qsort(sizes.items, sizes.count, sizeof(merged *), smallest_first);
    for (size_t i = 0; i < sizes.count; i++) {
        const double least = size_class(sizes.items[i]),
                     seconds = merged_detail(sizes.items[i], "seconds");
        sheet_add_row(
            table,
            least > 0
                ? say_joined(say_size(least).text, " to under ", say_size(2 * least).text).text
                : "no data");
        sheet_count(table, sizes.items[i]->total);
        sheet_percent(table, sizes.items[i]->total / calls);
        sheet_value(table, seconds / view->ranks, "s");
        sheet_value(table, seconds / sizes.items[i]->total, "s");
        sheet_size(table, merged_detail(sizes.items[i], "bytes"));
    }
}

void add_host_sheets(profile_view *view) {
    add_calls(view);
    add_functions(view);
    add_mpi(view);
    add_messages(view);
}
