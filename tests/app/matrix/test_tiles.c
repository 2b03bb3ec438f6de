/* Every instruction that the device has gives the host's sums, and the check notices when not. */
#include "probes/matrix/product.h"
#include "probes/matrix/trial.h"
#include "support/devices.h"
#include "support/test_task.h"

#include <math.h>

static const timing_plan briefly = {.max_repeats = 37, .seconds = 1e-6, .min_samples = 1};

static void run_or_skip(outcome (*body)(task *work, void *state)) {
    json_t *lines = NULL;
    int tried = 0;
    const outcome result = run_as_task(test_device_name, body, &tried, &lines);
    json_decref(lines);
    assert_ok(result);
    if (tried == 0)
        skip();
}

/* One number of A, B or the metadata changes on the device, but not in the host's matrices. */
static void expect_noticed(bench *table, arrangement shape, void *stored, uint8_t byte) {
    trial result;
    assert_ok(task_copy(table->work, stored, &byte, 1));
    assert_int_equal(bench_time(table, shape, briefly, &result), OUTCOME_WRONG_ANSWER);
    assert_ok(bench_load(table, table->host->op, false));
}

static void try_faults(bench *table, arrangement shape) {
    const instruction *op = table->host->op;
    const struct stored_operands *host = &table->host->stored;
    const int top = 2 * storage_bytes(matrix_formats[op->format].kind) - 1; /* of number 1 */
    expect_noticed(table, shape, (uint8_t *)table->stored->a + top,
                   ((const uint8_t *)host->a)[top] ^ 0x81);
    expect_noticed(table, shape, (uint8_t *)table->stored->b + top + top / 2 + 1,
                   ((const uint8_t *)host->b)[top + top / 2 + 1] ^ 0x81);
    if (op->sparse)
        expect_noticed(table, shape, table->stored->kept, (uint8_t)(host->kept[0] & 0xf0) | 0xe);
}

static void try_instruction(bench *table, const instruction *op, bool zeros) {
    trial result;
    arrangement shape = {table->work->info.units, instruction_most_warps(op), 1};
    assert_ok(bench_load(table, op, zeros));
    for (int32_t chains = op->on_cpu ? op->most_chains : 1; chains <= op->most_chains;
         chains *= 2) {
        shape.chains = chains;
        assert_ok(bench_time(table, shape, briefly, &result));
        assert_int_equal(bench_verify(table, table->last_rounds + 1), OUTCOME_WRONG_ANSWER);
    }
    if (!zeros)
        try_faults(table, shape);
}

static outcome try_instructions(task *work, void *tried) {
    bench table;
    assert_ok(bench_open(work, &table));
    for (const instruction *op = instructions; op < instructions + instruction_count; op++) {
        if (!instruction_applies(work, op) || instruction_load(work, op) == OUTCOME_UNAVAILABLE)
            continue;
        try_instruction(&table, op, false);
        try_instruction(&table, op, true);
        ++*(int *)tried;
    }
    bench_close(&table);
    return OUTCOME_OK;
}

static void sums_follow_the_operands_and_the_rounds(void **state) {
    (void)state;
    run_or_skip(try_instructions);
}

/* Whatever order a unit adds in, no partial sum can pass the size of all the terms. */
static double largest_partial_sum(const operands *made, int row, int column) {
    double size = MOST_CHAINS + A_SLICES * matrix_formats[made->op->format].most_rounds + 1;
    for (int slice = 0; slice < B_SLICES; slice++)
        for (int k = 0; k < made->op->k; k++)
            size += fabs(made->a[slice][row][k] * made->b[slice][column][k]);
    return size;
}

static void no_sum_can_be_rounded(void **state) {
    (void)state;
    static operands made;
    for (const instruction *op = instructions; op < instructions + instruction_count; op++) {
        const format_facts *format = &matrix_formats[op->format];
        operands_make(&made, op, false);
        double largest = 0;
        for (int i = 0; i < op->m * op->n; i++)
            largest = fmax(largest, largest_partial_sum(&made, i / op->n, i % op->n));
        assert_true(largest < format->exact_below);
        assert_true(largest > (double)format->largest * format->largest);
        assert_true(format->kind.sum != SUM_FLOAT ||
                    format_round(format->kind.format, format->largest) == format->largest);
    }
}

enum { SIZE = 32 };

static outcome try_product_check(task *work, void *tried) {
    static double numbers[2][SIZE][SIZE], sums[SIZE * SIZE];
    product_fill_args args = {.kind = matrix_formats[MATRIX_FP64].kind};
    TRY(task_alloc(work, HR_MEMORY_DEVICE, sizeof numbers, &args.numbers));
    TRY_HR(hr_launch(work->stream, &product_fill, 2 * SIZE * SIZE, &args, sizeof args));
    TRY(task_copy(work, numbers, args.numbers, sizeof numbers));
    for (int k = 0; k < SIZE; k++) {
        for (int i = 0; i < SIZE * SIZE; i++)
            sums[i] += numbers[0][i / SIZE][k] * numbers[1][i % SIZE][k];
        TRY(task_copy(work, args.numbers, sums, sizeof sums));
        assert_int_equal(product_verify(work, MATRIX_FP64, SIZE, args.numbers),
                         k == SIZE - 1 ? OUTCOME_OK : OUTCOME_WRONG_ANSWER);
    }
    ++*(int *)tried;
    return OUTCOME_OK;
}

static void a_product_that_lacks_a_term_is_wrong(void **state) {
    (void)state;
    run_or_skip(try_product_check);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sum_can_be_rounded),
        cmocka_unit_test(a_product_that_lacks_a_term_is_wrong),
        cmocka_unit_test(sums_follow_the_operands_and_the_rounds),
    };
    test_device_open(argc, argv);
    return test_device_close(cmocka_run_group_tests(tests, NULL, NULL));
}
