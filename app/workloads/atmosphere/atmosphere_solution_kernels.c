/* The starting state, and the last one held against the solutions. */
#include "workloads/atmosphere/solution.h"

#include <headroom/kernel.h>

HR_FUNCTION double first_value(const cell_factors *cell, const level_factors *level) {
    return cell->first_hill * (1 + 0.5 * level->sine);
}

HR_KERNEL(atmosphere_start, solution_args, a, i) {
    const int64_t cell = i / a->shape.pitch, k = i % a->shape.pitch, levels = a->shape.levels;
    for (int32_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        const int64_t at = column_start(&a->shape, tracer, cell) + k;
        a->fields[0][at] =
            k < levels ? first_value(&a->cells[cell], &a->levels[tracer * levels + k]) : 0;
        a->fields[1][at] = a->fields[2][at] = NAN;
    }
}

/* One owned value, and the factors that belong to it. */
typedef struct sample {
    const cell_factors *cell;
    const level_factors *level;
    int64_t at;
    double value, truth;
} sample;

HR_FUNCTION sample sample_of(const solution_args *a, int64_t i, int64_t tracer) {
    const int64_t cell = a->stencils[i / a->shape.levels].cell, k = i % a->shape.levels;
    sample s;
    s.cell = &a->cells[cell];
    s.level = &a->levels[tracer * a->shape.levels + k];
    s.at = column_start(&a->shape, tracer, cell) + k;
    s.value = a->fields[0][s.at];
    s.truth = s.cell->last_hill * s.level->last_profile;
    return s;
}

HR_KERNEL(atmosphere_terms, solution_args, a, i) {
    for (int32_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        const sample s = sample_of(a, i, tracer);
        double first = fabs(s.value - s.truth), second = s.truth;
        if (a->term == ERROR_SQUARE)
            first *= first, second *= second;
        if (a->term == LAST_MASS)
            first = s.value, second = first_value(s.cell, s.level);
        const int64_t to = tracer * a->owned * a->shape.levels + i;
        a->fields[1][to] = s.cell->area * first;
        a->fields[2][to] = s.cell->area * second;
    }
}

HR_FUNCTION departure departure_of(double size, int64_t at) {
    const departure made = {size >= 0 ? size : INFINITY, at};
    return made;
}

HR_FUNCTION departure further(departure a, departure b) {
    return b.size > a.size || (b.size == a.size && b.at < a.at) ? b : a;
}

HR_REDUCE_KERNEL(atmosphere_departure, solution_args, a, i, departure, further,
                 departure_of(0, 0)) {
    departure most = departure_of(0, 0);
    for (int32_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        const sample s = sample_of(a, i, tracer);
        const wave *w = &s.cell->last_wave;
        const double swing = w->real * s.level->sine + w->imaginary * s.level->cosine;
        most = further(most, departure_of(fabs(s.value - (w->mean + 0.5 * swing)), s.at));
    }
    return most;
}

HR_FUNCTION extremes extremes_of(double error, double truth) {
    const extremes made = {error, truth};
    return made;
}

HR_FUNCTION extremes larger(extremes a, extremes b) {
    return extremes_of(HR_MAX(a.error, b.error), HR_MAX(a.truth, b.truth));
}

HR_REDUCE_KERNEL(atmosphere_extremes, solution_args, a, i, extremes, larger, extremes_of(0, 0)) {
    extremes most = extremes_of(0, 0);
    for (int32_t tracer = 0; tracer < a->shape.tracers; tracer++) {
        const sample s = sample_of(a, i, tracer);
        most = larger(most, extremes_of(fabs(s.value - s.truth), s.truth));
    }
    return most;
}
