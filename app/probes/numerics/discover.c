/* Each experiment is built so that its answer depends on one parameter, and otherwise only on those
 * found before it. Most cancel a large pair of products, so that what alignment did to a small
 * third term is all that is left, and the rounding of the result has nothing to round. */
#include "probes/numerics/discover.h"

#include <math.h>

enum { LEAST_BLOCK = 4, LEAST_BITS = 4, MOST_OBSERVATIONS = 8 * (MODEL_MAX_ALIGNMENT_BITS + 1) };

typedef struct lab {
    const matrix_unit *unit;
    unit_model model;
    format_traits format;
    int32_t top, bottom; /* exponents between which a product has normal factors */
    size_t k;            /* of every trial */
    outcome status;      /* once the unit has failed, it is asked nothing more */
} lab;

static double ask(lab *in, const trial *one) {
    float d = NAN;
    if (in->status == OUTCOME_OK)
        in->status = unit_try(in->unit, one, in->k, &d);
    return d;
}

/* Sets a product to x y 2^exponent. */
static void set(trial *one, size_t place, double x, double y, int32_t exponent) {
    one->a[place] = (float)ldexp(x, exponent / 2);
    one->b[place] = (float)ldexp(y, exponent - exponent / 2);
}

/* The same, counting from the end: no block may follow, for it would align the result again. */
static void set_last(const lab *in, trial *one, size_t slot, double x, double y, int32_t exponent) {
    set(one, in->k - 1 - slot, x, y, exponent);
}

static outcome check_it_multiplies(lab *in) {
    trial one = {.c = 1};
    set(&one, 0, 1.5, 1, 1);
    const double d = ask(in, &one);
    TRY(in->status);
    return d == 4 ? OUTCOME_OK : FAIL(OUTCOME_WRONG_ANSWER, "1.5 * 2 + 1 came out as %g", d);
}

/* Within a block the order of the terms cannot matter. Across two, a tiny product survives only if
 * it comes after the large terms have cancelled. */
static bool shares_first_block(lab *in, size_t place) {
    trial early = {.c = -ldexpf(1, in->top)}, late = early;
    set(&early, 0, 1, 1, in->bottom);
    set(&early, place, 1, 1, in->top);
    set(&late, 0, 1, 1, in->top);
    set(&late, place, 1, 1, in->bottom);
    return ask(in, &early) == ask(in, &late);
}

static outcome find_block(lab *in) {
    size_t block = 1;
    while (block <= MODEL_MAX_BLOCK && shares_first_block(in, block))
        block++;
    TRY(in->status);
    if (block < LEAST_BLOCK || block > MODEL_MAX_BLOCK)
        return FAIL(OUTCOME_WRONG_ANSWER, "it adds %s than %d products at once: no model fits",
                    block < LEAST_BLOCK ? "fewer" : "more",
                    block < LEAST_BLOCK ? LEAST_BLOCK : MODEL_MAX_BLOCK);
    in->model.block = (int32_t)block;
    in->k = block > in->unit->depth && block % in->unit->depth == 0 ? block : in->unit->depth;
    return OUTCOME_OK;
}

/* What is left of `small` 2^(top - gap), in those units, beside +-large^2 2^top. The small term is
 * c if that is aligned with the products, because c has the wider range. */
static double remains(lab *in, double large, double small, int32_t gap) {
    trial one = {0};
    set_last(in, &one, 0, large, large, in->top);
    set_last(in, &one, 1, -large, large, in->top);
    if (in->model.adds_c_late)
        set_last(in, &one, 2, small, 1, in->top - gap);
    else
        one.c = (float)ldexp(small, in->top - gap);
    return ldexp(ask(in, &one), gap - in->top);
}

static rounding rounding_of(bool positive_grew, bool negative_grew) {
    if (positive_grew)
        return negative_grew ? ROUND_NEAREST_EVEN : ROUND_UP;
    return negative_grew ? ROUND_DOWN : ROUND_TOWARD_ZERO;
}

static void find_alignment(lab *in) {
    unit_model *model = &in->model;
    model->adds_c_late = remains(in, 1, 1, 100) == 1;
    const int32_t range = in->top - in->bottom;
    const int32_t widest =
        model->adds_c_late && range < MODEL_MAX_ALIGNMENT_BITS ? range : MODEL_MAX_ALIGNMENT_BITS;
    int32_t kept = 0;
    while (kept < widest && remains(in, 1, 1, kept + 1) == 1)
        kept++;
    model->alignment_bits = kept;
    model->alignment_rounding =
        rounding_of(remains(in, 1, 1.5, kept) > 1.5, remains(in, 1, -1.5, kept) < -1.5);
    /* 1.5^2 is over 2. If that raises the block's exponent, the last bit kept is now lost. */
    model->normalises_products = remains(in, 1.5, 1, kept) != 1;
}

/* (2 - u)(2 - v) - 2 (2 - u) + 2 v = u v, which is the last of the first product's `bits`. */
static bool product_keeps(lab *in, int32_t bits) {
    const double u = ldexp(1, 1 - bits / 2), v = ldexp(1, 1 - (bits - bits / 2));
    trial one = {0};
    set_last(in, &one, 0, 2 - u, 2 - v, 0);
    set_last(in, &one, 1, 2 - u, -2, 0);
    set_last(in, &one, 2, v, 2, 0);
    return ask(in, &one) == u * v;
}

static void find_product_bits(lab *in) {
    const int32_t precision = in->format.precision;
    for (int32_t bits = precision + 1;
         bits <= 2 * precision && bits <= in->model.alignment_bits + 1 && !in->model.product_bits;
         bits++)
        if (!product_keeps(in, bits))
            in->model.product_bits = bits - 1;
}

static void find_subnormals(lab *in) {
    trial input = {0}, output = {.c = 0x1p-127F};
    input.a[0] = ldexpf(1, in->format.min_exponent - 1);
    input.b[0] = ldexpf(1, -in->format.min_exponent);
    in->model.flushes_inputs = ask(in, &input) == 0;
    in->model.flushes_outputs = ask(in, &output) == 0;
}

/* The last two parameters show only through the rounding of the result, so each candidate for them
 * is run through the model, and the one that explains the most answers is taken. */

/* `copies` products of size^2 2^exponent, and two small ones times 2^(exponent - gap). */
typedef struct observation {
    int32_t copies, exponent, gap;
    double sign, size, small[2], answer;
} observation;

typedef struct evidence {
    observation items[MOST_OBSERVATIONS];
    size_t count, explained;
} evidence;

static trial trial_of(const lab *in, const observation *seen) {
    trial one = {0};
    for (size_t i = 0; i < 2; i++)
        set_last(in, &one, i, seen->sign * seen->small[i], 1, seen->exponent - seen->gap);
    for (size_t i = 0; i < (size_t)seen->copies; i++)
        set_last(in, &one, 2 + i, seen->sign * seen->size, seen->size, seen->exponent);
    return one;
}

static void observe(lab *in, evidence *all, observation seen) {
    const trial one = trial_of(in, &seen);
    seen.answer = ask(in, &one);
    all->items[all->count++] = seen;
}

static void consider(lab *in, evidence *all, const unit_model *candidate) {
    size_t explained = 0;
    for (const observation *seen = all->items; seen < all->items + all->count; seen++) {
        const trial one = trial_of(in, seen);
        explained += model_inner_product(candidate, one.a, one.b, in->k, 0) == seen->answer;
    }
    if (explained > all->explained) {
        all->explained = explained;
        in->model = *candidate;
    }
}

/* A full block of large products carries far, and so makes the longest total. */
static void find_result(lab *in) {
    evidence all = {0};
    unit_model candidate = in->model;
    for (int32_t gap = 0; gap <= candidate.alignment_bits && gap <= in->top - in->bottom; gap++)
        for (int32_t i = 0; i < 4; i++)
            observe(in, &all,
                    (observation){candidate.block - 2, in->top, gap, .sign = i & 1 ? -1 : 1,
                                  .size = 1.75, .small = {i & 2 ? 1.5 : 1}});
    for (candidate.result_bits = 24; candidate.result_bits >= LEAST_BITS; candidate.result_bits--)
        for (rounding mode = 0; mode < ROUNDING_COUNT && all.explained < all.count; mode++) {
            candidate.result_rounding = mode;
            consider(in, &all, &candidate);
        }
}

/* The total is put where the rounding to the least subnormal turns, and a far smaller product tips
 * it over, unless the floor has cost that product its bits. Where alignment rounds up or down, it
 * takes a pair that should cancel to show the loss. */
static void find_floor(lab *in) {
    evidence all = {0};
    unit_model candidate = in->model;
    const int32_t least = -125 - candidate.result_bits;
    const int32_t turn = least - (candidate.result_rounding == ROUND_NEAREST_EVEN);
    for (int32_t gap = 0; gap <= candidate.alignment_bits; gap++)
        for (int32_t i = 0; i < 8; i++)
            observe(in, &all,
                    (observation){1, turn, gap, .sign = i & 1 ? -1 : 1, .size = 1,
                                  .small = {i & 2 ? -1 : 1, i & 4 ? 1 : 0}});
    consider(in, &all, &candidate);
    for (candidate.exponent_floor = turn; candidate.exponent_floor <= -126;
         candidate.exponent_floor++)
        consider(in, &all, &candidate);
}

outcome discover_model(const matrix_unit *unit, unit_model *found) {
    const format_traits format = format_describe(unit->format);
    const bool has_float_range = format.min_exponent == -126;
    lab in = {
        .unit = unit,
        .model = {.format = unit->format, .result_bits = 24, .exponent_floor = MODEL_NO_FLOOR},
        .format = format,
        .top = has_float_range ? 30 : 2 * format.max_exponent,
        .bottom = has_float_range ? -30 : 2 * format.min_exponent,
        .k = UNIT_MAX_K};
    TRY(check_it_multiplies(&in));
    TRY(find_block(&in));
    find_alignment(&in);
    find_product_bits(&in);
    find_subnormals(&in);
    find_result(&in);
    if (has_float_range)
        find_floor(&in);
    TRY(in.status);
    *found = in.model;
    return OUTCOME_OK;
}
