/* The tables of what the GPUs did. */
#include "analysis/profile/view.h"
#include "analysis/wording.h"

#include <math.h>
#include <string.h>

static phrase launch_shape(const figure *kernel) {
    const double grid = detail_of(kernel, "grid"), block = detail_of(kernel, "block");
    return grid > 0 ? text_format("%s × %s", say_number(grid).text, say_number(block).text)
                    : (phrase){""};
}

static void add_kernel(profile_view *view, const merged *kernel, double all_kernels) {
    sheet *table = &view->sheets[SHEET_KERNELS];
    const figure *entry = kernel->largest;
    const double count = merged_detail(kernel, "count");
    sheet_add_row(table, merged_param(kernel, "name"));
    sheet_time(table, kernel, all_kernels);
    sheet_count(table, count);
    sheet_value(table, kernel->total / count, "s");
    sheet_text(table, detail_of(entry, "communication") > 0 ? "NCCL" : say_roof_share(kernel).text);
    sheet_text(table, launch_shape(entry).text);
    sheet_percent(table, detail_of(entry, "occupancy"));
    sheet_percent(table, merged_detail(kernel, "in_graphs") / count);
    sheet_text(table, place_in_code(view->memory, entry));
}

static void add_counts(sheet *table, const figure *entry, const merged *kernel) {
    static const char *const matrices[] = {"matrix_fp64", "matrix_tf32", "matrix_bf16",
                                           "matrix_fp16", "matrix_fp8",  "matrix_int8"};
    double tensor = 0;
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        tensor += detail_of(entry, matrices[i]);
    const double seconds =
        kernel->largest->counted.seconds > 0 ? kernel->largest->counted.seconds : entry->value;
    sheet_add_row(table, merged_param(kernel, "name"));
    sheet_value(table,
                (detail_of(entry, "dram_read_bytes") + detail_of(entry, "dram_write_bytes")) /
                    seconds,
                "B/s");
    sheet_value(table, detail_of(entry, "l2_bytes") / seconds, "B/s");
    sheet_value(table, l1_bytes_of(entry) / seconds, "B/s");
    sheet_value(table, detail_of(entry, "fp64") / seconds, "FLOP/s");
    sheet_value(table, detail_of(entry, "fp32") / seconds, "FLOP/s");
    sheet_value(table, detail_of(entry, "fp16") / seconds, "FLOP/s");
    sheet_value(table, tensor / seconds, "FLOP/s");
    sheet_count(table, detail_of(kernel->largest, "registers"));
    sheet_size(table, detail_of(kernel->largest, "shared_bytes"));
}

static void add_kernels(profile_view *view) {
    static const sheet_column columns[] = {{"Kernel", COLUMN_WORDS},
                                           TIME_COLUMNS("Time"),
                                           {"Launches", 0},
                                           {"Each", 0},
                                           {"Of roof", 0},
                                           {"Grid × block", COLUMN_PAGE},
                                           {"Occupancy", COLUMN_PAGE},
                                           {"In graphs", COLUMN_PAGE},
                                           {"Launched at", COLUMN_PLACE},
                                           {0}};
    static const sheet_column rates[] = {{"Kernel", COLUMN_WORDS},
                                         {"DRAM", 0},
                                         {"L2", 0},
                                         {"L1", COLUMN_PAGE},
                                         {"FP64", 0},
                                         {"FP32", 0},
                                         {"FP16", COLUMN_PAGE},
                                         {"Tensor", 0},
                                         {"Registers", COLUMN_PAGE},
                                         {"Shared", COLUMN_PAGE},
                                         {0}};
    view->sheets[SHEET_KERNELS] =
        view_sheet(view, "Kernels",
                   "Shares are of all kernels' time. The roof is the limit that a kernel comes "
                   "nearest to. Occupancy is the most that its registers and shared memory allow. "
                   "An underlined name opens in full.",
                   columns, 5);
    view->sheets[SHEET_RATES] = view_sheet(
        view, "Kernels' rates",
        "From the GPU's counters, for the mean launch. L1 includes shared memory.", rates, 0);
    const merged_list kernels = merged_named(&view->frame, "profile.kernel");
    const double all_kernels = merged_list_total(kernels) / view->ranks;
    view->sheets[SHEET_KERNELS].least_seconds = 0.01 * all_kernels;
    for (size_t i = 0; i < kernels.count; i++) {
        const figure *counts =
            merged_of_rank(merged_beside(&view->frame, kernels.items[i], "profile.counts"),
                           kernels.items[i]->largest);
        add_kernel(view, kernels.items[i], all_kernels);
        if (counts)
            add_counts(&view->sheets[SHEET_RATES], counts, kernels.items[i]);
    }
}

static phrase copy_title(const merged *copy) {
    const char *memory = merged_param(copy, "memory");
    return say_joined(say_key(merged_param(copy, "direction")).text, ", ",
                      same_text(memory, "device") ? "" : memory);
}

static void add_moves(profile_view *view, sheet *table, const merged *moves, const char *title) {
    const double count = merged_detail(moves, "count"), bytes = merged_detail(moves, "bytes");
    sheet_add_row(table, title);
    sheet_time(table, moves, view->wall);
    sheet_count(table, count);
    sheet_size(table, bytes);
    sheet_value(table, bytes / moves->total, "B/s");
    sheet_size(table, bytes / count);
    sheet_count(table, merged_detail(moves, "faults"));
    sheet_text(table, place_in_code(view->memory, moves->largest));
}

void add_gpu_sheets(profile_view *view) {
#define MOVE_COLUMNS                                                                               \
    TIME_COLUMNS("Time"), {"Count", 0}, {"Bytes", 0}, {"Rate", 0}, {"Each", COLUMN_PAGE},          \
        {"Faults", 0}, {                                                                           \
        "Made at", COLUMN_PLACE                                                                    \
    }
    static const sheet_column copy_columns[] = {{"Copy", COLUMN_WORDS}, MOVE_COLUMNS, {0}};
    static const sheet_column paging_columns[] = {
        {"Managed memory", COLUMN_WORDS}, MOVE_COLUMNS, {0}};
    const merged_list copies = merged_named(&view->frame, "profile.copy"),
                      pages = merged_named(&view->frame, "profile.paging");
    add_kernels(view);
    view->sheets[SHEET_COPIES] = view_sheet(view, "Copies", NULL, copy_columns, 2);
    view->sheets[SHEET_PAGING] = view_sheet(view, "Managed memory", NULL, paging_columns, 2);
    for (size_t i = 0; i < copies.count; i++)
        add_moves(view, &view->sheets[SHEET_COPIES], copies.items[i],
                  copy_title(copies.items[i]).text);
    for (size_t i = 0; i < pages.count; i++)
        add_moves(view, &view->sheets[SHEET_PAGING], pages.items[i],
                  say_key(merged_param(pages.items[i], "kind")).text);
}
