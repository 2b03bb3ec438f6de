#include "probes/matrix/product.h"

#include "machine/cublas.h"
#include "probes/matrix/trial.h"

#include <math.h>

enum { CHECKED_ENTRIES = 16 };

/* The tolerances are shares of a typical entry. Sixteen lost terms of 8192 would be 4% of one. */
static const struct {
    cublas_input input;
    double tolerance;
} inputs[MATRIX_FORMAT_COUNT] = {
    {CUBLAS_INPUT_FP64, 1e-12}, {CUBLAS_INPUT_TF32, 1e-3}, {CUBLAS_INPUT_BF16, 1e-3},
    {CUBLAS_INPUT_FP16, 1e-3},  {CUBLAS_INPUT_E4M3, 1e-2}, {CUBLAS_INPUT_INT8, 0},
};

typedef struct product {
    cublas_product *planned;
    char *a, *b; /* B follows A in one allocation */
    void *sums;
} product;

static uint64_t sum_bytes(matrix_format format) {
    return format == MATRIX_FP64 ? sizeof(double) : sizeof(float);
}

static double dot(storage kind, int64_t size, int64_t row, int64_t column) {
    double sum = 0;
    for (int64_t k = 0; k < size; k++)
        sum += product_operand(kind, row * size + k) *
               product_operand(kind, (size + column) * size + k);
    return sum;
}

outcome product_verify(task *work, matrix_format format, int64_t size, const void *sums) {
    const storage kind = matrix_formats[format].kind;
    const uint64_t count = (uint64_t)(size * size), bytes = sum_bytes(format);
    for (uint64_t n = 0; n < CHECKED_ENTRIES; n++) {
        const uint64_t i = n < 2 ? n * (count - 1) : random_bits(32, n) % count;
        union {
            double wide;
            float narrow;
            int32_t whole;
        } found = {0};
        TRY(task_copy(work, &found, (const char *)sums + i * bytes, bytes));
        const double error =
            sum_get(kind.sum, &found, 0) - dot(kind, size, (int64_t)i / size, (int64_t)i % size);
        if (!(fabs(error) <= inputs[format].tolerance * sqrt((double)size) / 3))
            return FAIL(OUTCOME_WRONG_ANSWER, "an entry of cuBLAS's %s product is out by %g",
                        matrix_formats[format].title, error);
    }
    return OUTCOME_OK;
}

static outcome multiply(void *state, int64_t repeats) {
    const product *p = state;
    for (int64_t i = 0; i < repeats; i++)
        TRY(cublas_multiply(p->planned, 1, p->a, p->b, 0, p->sums));
    return OUTCOME_OK;
}

static outcome prepare(task *work, matrix_format format, int64_t size, product *p) {
    const storage kind = matrix_formats[format].kind;
    const uint64_t one = (uint64_t)(size * size * storage_bytes(kind));
    const uint64_t sums = (uint64_t)(size * size) * sum_bytes(format);
    uint64_t available = 0;
    TRY(task_free_bytes(work, HR_MEMORY_DEVICE, &available));
    if (available < 2 * one + sums + 2 * (uint64_t)CUBLAS_WORKSPACE_BYTES)
        return FAIL(OUTCOME_UNAVAILABLE, "cuBLAS's matrices need %s of free memory",
                    text_bytes(2 * one + sums).text);
    TRY(cublas_plan(work, &(cublas_shape){inputs[format].input, size, size, size, false},
                    &p->planned));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, 2 * one, &p->a));
    TRY(task_alloc(work, HR_MEMORY_DEVICE, sums, &p->sums));
    p->b = p->a + one;
    const product_fill_args args = {p->a, kind};
    TRY_HR(hr_fill(work->stream, p->sums, 0x7f, sums));
    return from_library(
        hr_launch(work->stream, &product_fill, 2 * size * size, &args, sizeof args));
}

outcome product_time(task *work, matrix_format format, int64_t size, timing_plan plan,
                     timing *measured) {
    product p = {0};
    plan.body = multiply;
    plan.state = &p;
    outcome result = prepare(work, format, size, &p);
    result = result ? result : time_settled(work, &plan, measured);
    result = result ? result : product_verify(work, format, size, p.sums);
    cublas_destroy(p.planned);
    task_free(work, p.a);
    task_free(work, p.sums);
    return result;
}
