/* Exact accumulation on a GPU, against memory bandwidth.
 *
 * Each thread keeps a few doubles as slices of a fixed-point window, 42 bits apart. A slice starts
 * at a splitter, so adding a value rounds the value to the slice's last place, and what is left
 * over is exact and goes on to the next: three additions a slice, and no branch. The window moves
 * up when a batch outgrows it.
 *
 * Whatever falls below the window, or is too large for any, goes to a table in shared memory: the
 * long integer in 16-bit digits, by 32-bit atomics, with 32 columns so that neighbouring threads
 * use different banks. At the end the slices go there too, and the block adds the table to the sum.
 */
#include "sum/digits.h"
#include "sum/launches.h"

/* On the host only the debug device runs these kernels, so unrolling would just slow the build. */
#if !HR_ON_GPU
#undef HR_UNROLL
#define HR_UNROLL
#endif

/* A slice takes 512 additions of numbers that are ROOM bits below its top. MARGIN more keep the
 * window from moving again soon. */
enum { SLICE_BITS = 42, MOST_SLICES = 4, ROOM = 12, MARGIN = 8, HIGHEST_TOP = NOT_FINITE - 1 };
enum { LOWEST_TOP = 1 + SLICE_BITS * (MOST_SLICES - 1) };

/* Below this exponent field, a product's rounding error may itself be rounded. */
enum { LEAST_SPLIT_PRODUCT = 64 };

enum { COLUMNS = 32, ALL_ROWS = 2 * (DIGITS - 1), FIRST_DOUBLE_ROW = 68, DOUBLE_ROWS = 134 };

#define ROWS(terms) ((terms) == DOUBLE_PRODUCTS ? ALL_ROWS : DOUBLE_ROWS)
#define FIRST_ROW(terms) ((terms) == DOUBLE_PRODUCTS ? 0 : FIRST_DOUBLE_ROW)
#define SLICES(terms) ((terms) == FLOATS ? 2 : (terms) == DOUBLE_PRODUCTS ? 4 : 3)

/* One thread's. `terms` is a constant once the functions are inlined. */
typedef struct window {
    double slices[MOST_SLICES];
    int32_t top;     /* the first slice's exponent field */
    int32_t *column; /* of the table */
    hr_sum *sum;
} window;

HR_FUNCTION void table_add(const window *w, int32_t terms, term t) {
    int32_t *digit = w->column + (t.position / 16 - FIRST_ROW(terms)) * COLUMNS;
    const uint32_t shift = (uint32_t)t.position % 16;
    const uint64_t low = t.magnitude << shift;
    HR_UNROLL
    for (int32_t k = 0; k < 4; k++)
        hr_atomic_add(&digit[k * COLUMNS], t.sign * (int32_t)(low >> 16 * k & 0xffff));
    hr_atomic_add(&digit[4 * COLUMNS],
                  t.sign * (int32_t)((uint32_t)(t.magnitude >> 48) >> (16 - shift)));
}

HR_FUNCTION void spill(const window *w, int32_t terms, double value) {
    if (exponent_field(value) == NOT_FINITE)
        hr_atomic_max(&w->sum->words_[word_of_special(value)], (int64_t)1);
    else if (value != 0)
        table_add(w, terms, term_of(value));
}

HR_FUNCTION void spill_product(const window *w, double x, double y) {
    term halves[2];
    if (exponent_field(x) == NOT_FINITE || exponent_field(y) == NOT_FINITE) {
        hr_atomic_max(&w->sum->words_[word_of_special(x * y)], (int64_t)1);
        return;
    }
    terms_of_product(x, y, halves);
    table_add(w, DOUBLE_PRODUCTS, halves[0]);
    table_add(w, DOUBLE_PRODUCTS, halves[1]);
}

HR_FUNCTION void window_open(window *w, int32_t top) {
    w->top = top;
    HR_UNROLL
    for (int32_t k = 0; k < MOST_SLICES; k++)
        w->slices[k] = splitter(top - SLICE_BITS * k);
}

HR_FUNCTION void window_empty(const window *w, int32_t terms) {
    const int32_t used = SLICES(terms);
    HR_UNROLL
    for (int32_t k = 0; k < used; k++)
        spill(w, terms, w->slices[k] - splitter(w->top - SLICE_BITS * k));
}

/* Gives what is left of `value` below slices `first` to `end`. */
HR_FUNCTION double window_add(window *w, int32_t first, int32_t end, double value) {
    HR_UNROLL
    for (int32_t k = first; k < end; k++) {
        const double before = w->slices[k];
        w->slices[k] = before + value;
        value -= w->slices[k] - before;
    }
    return value;
}

/* Of a batch of products, the second half is their rounding errors, which start one slice down. */
HR_FUNCTION void add_batch(window *w, int32_t terms, double batch[BATCH], int32_t largest) {
    bool left_over = largest + ROOM + MARGIN > HIGHEST_TOP;
    if (!left_over) {
        if (largest + ROOM > w->top) {
            window_empty(w, terms);
            window_open(w, largest + ROOM + MARGIN);
        }
        HR_UNROLL
        for (int32_t j = 0; j < BATCH; j++) {
            const int32_t first = j >= ELEMENTS_A_BATCH(terms);
            batch[j] = window_add(w, first, first + (terms == FLOATS ? 2 : 3), batch[j]);
            left_over |= batch[j] != 0;
        }
    }
    if (left_over) {
        HR_UNROLL
        for (int32_t j = 0; j < BATCH; j++)
            spill(w, terms, batch[j]);
    }
}

HR_FUNCTION double element(const void *array, int32_t terms, int64_t index, bool there) {
    if (terms == FLOATS || terms == FLOAT_PRODUCTS)
        return there ? ((const float *)array)[index] : 0;
    return there ? ((const double *)array)[index] : 0;
}

/* The thread's elements are SUM_THREADS apart, from `first`; those from `count` on are zero. */
HR_FUNCTION void add_tile(window *w, int32_t terms, const accumulate_args *a, int64_t first) {
    const int32_t left = (int32_t)HR_MIN(a->count - first, BATCH * SUM_THREADS),
                  n = ELEMENTS_A_BATCH(terms);
    double batch[BATCH], y[BATCH];
    uint32_t largest = 0;
    bool splits = true;
    HR_UNROLL
    for (int32_t j = 0; j < n; j++) {
        batch[j] = element(a->x, terms, first + j * SUM_THREADS, j * SUM_THREADS < left);
        y[j] = terms < DOUBLE_PRODUCTS
                   ? 0
                   : element(a->y, terms, first + j * SUM_THREADS, j * SUM_THREADS < left);
    }
    HR_UNROLL
    for (int32_t j = 0; j < n; j++) {
        const double x = batch[j];
        batch[j] = terms < DOUBLE_PRODUCTS ? x : x * y[j];
        const uint32_t size = (uint32_t)(bits_of(batch[j]) >> 32) & 0x7fffffff;
        largest = HR_MAX(largest, size);
        if (terms == DOUBLE_PRODUCTS) {
            batch[(j + n) % BATCH] = fma(x, y[j], -batch[j]);
            splits &= size >= LEAST_SPLIT_PRODUCT << 20 || x == 0 || y[j] == 0;
        }
    }
    if (terms != DOUBLE_PRODUCTS || (splits && largest >> 20 != NOT_FINITE))
        add_batch(w, terms, batch, (int32_t)(largest >> 20));
    else
        for (int32_t at = 0; at < left && at < n * SUM_THREADS; at += SUM_THREADS)
            spill_product(w, ((const double *)a->x)[first + at],
                          ((const double *)a->y)[first + at]);
}

HR_FUNCTION void add_share(const accumulate_args *a, int32_t terms, int64_t block, int32_t thread,
                           int32_t *table) {
    const int64_t tile = ELEMENTS_A_BATCH(terms) * SUM_THREADS;
    window w;
    w.column = table + thread % COLUMNS;
    w.sum = a->sum;
    window_open(&w, LOWEST_TOP);
    for (int64_t first = block * tile + thread; first < a->count; first += a->blocks * tile)
        add_tile(&w, terms, a, first);
    window_empty(&w, terms);
}

/* Two rows make one digit. Each thread starts at another column, and so in another bank. */
HR_FUNCTION void share_rows(hr_sum *sum, int32_t terms, int32_t pair, const int32_t *table) {
    int64_t low = 0, high = 0;
    for (int32_t k = 0; k < COLUMNS; k++) {
        low += table[2 * pair * COLUMNS + (pair + k) % COLUMNS];
        high += table[(2 * pair + 1) * COLUMNS + (pair + k) % COLUMNS];
    }
    if (low + high * 65536 != 0)
        share_digit(sum, FIRST_ROW(terms) / 2 + pair, low + high * 65536);
}

/* clang-format off */
#define ACCUMULATE_KERNEL(name, terms)                                                             \
    HR_BLOCK_KERNEL(name, accumulate_args, a, block, SUM_THREADS) {                                \
        HR_SHARED(int32_t, table, [ROWS(terms) * COLUMNS]);                                        \
        HR_THREADS(t) {                                                                            \
            for (int32_t i = t; i < ROWS(terms) * COLUMNS; i += SUM_THREADS)                       \
                table[i] = 0;                                                                      \
        }                                                                                          \
        HR_THREADS(t) {                                                                            \
            add_share(a, terms, block, t, table);                                                  \
        }                                                                                          \
        HR_THREADS(t) {                                                                            \
            if (t < ROWS(terms) / 2)                                                               \
                share_rows(a->sum, terms, t, table);                                               \
        }                                                                                          \
    }

ACCUMULATE_KERNEL(hr_accumulate_doubles, DOUBLES)
ACCUMULATE_KERNEL(hr_accumulate_floats, FLOATS)
ACCUMULATE_KERNEL(hr_accumulate_double_products, DOUBLE_PRODUCTS)
ACCUMULATE_KERNEL(hr_accumulate_float_products, FLOAT_PRODUCTS)
/* clang-format on */
