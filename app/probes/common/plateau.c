#include "probes/common/plateau.h"

#include <math.h>

/* As ratios: the most that a flat run may vary, and the least that two levels differ by. */
static const double flat = 1.15, apart = 1.15;

static double ratio(double a, double b) {
    return a > b ? a / b : b / a;
}

static size_t median_point(const double *values, size_t first, size_t last) {
    for (size_t i = first; i < last; i++) {
        size_t below = 0;
        for (size_t k = first; k <= last; k++)
            below += values[k] < values[i] || (values[k] == values[i] && k < i);
        if (below == (last - first) / 2)
            return i;
    }
    return last;
}

static void claim(level *found, const double *values, size_t first, size_t last) {
    found->found = true;
    found->first = first;
    found->last = last;
    found->typical = median_point(values, first, last);
}

/* Main memory is the largest size, with the points before it that are beyond every cache and about
 * as fast. The largest stands for them, since a cache's help fades only slowly. */
static void find_memory(const double *bytes, const double *values, size_t count, double cache,
                        level *memory) {
    size_t first = count - 1;
    while (first > 0 && bytes[first - 1] > cache &&
           ratio(values[first - 1], values[count - 1]) <= flat)
        first--;
    if (bytes[count - 1] >= 2 * cache) {
        claim(memory, values, first, count - 1);
        memory->typical = count - 1;
    }
}

typedef struct search {
    const double *values;
    size_t begin, end;
    double before, memory; /* the values to stand apart from; 0 where there is none */
} search;

static bool stands_apart(const search *s, const level *cache, double value) {
    return (s->before == 0 || ratio(value, s->before) > apart) &&
           (s->memory == 0 || ratio(value, s->memory) > fmax(apart, cache->contrast));
}

static void find_cache(const search *s, level *cache) {
    size_t longest = 1;
    for (size_t first = s->begin; first < s->end; first++) {
        double low = s->values[first], high = low;
        for (size_t last = first; last < s->end && stands_apart(s, cache, s->values[last]);
             last++) {
            low = fmin(low, s->values[last]);
            high = fmax(high, s->values[last]);
            if (high > flat * low)
                break;
            if (last - first + 1 > longest) {
                longest = last - first + 1;
                claim(cache, s->values, first, last);
            }
        }
    }
}

static void find_capacity(const double *bytes, const double *values, level *own,
                          const level *next) {
    const double mine = values[own->typical], theirs = values[next->typical];
    size_t last = own->last;
    while (last + 1 < next->first && bytes[last + 1] <= own->nominal_bytes &&
           ratio(values[last + 1], mine) < ratio(values[last + 1], theirs))
        last++;
    own->capacity_bytes = bytes[last];
}

void find_levels(const double *bytes, const double *values, size_t count, level *levels,
                 size_t level_count) {
    level *memory = &levels[level_count - 1], *previous = NULL;
    if (count == 0)
        return;
    find_memory(bytes, values, count, level_count > 1 ? memory[-1].nominal_bytes : 0, memory);
    search s = {.values = values, .memory = memory->found ? values[memory->typical] : 0};
    for (level *cache = levels; cache <= memory; cache++) {
        s.begin = s.end;
        while (s.end < count && bytes[s.end] <= cache->nominal_bytes)
            s.end++;
        find_cache(&s, cache);
        if (!cache->found)
            continue;
        if (previous)
            find_capacity(bytes, values, previous, cache);
        previous = cache;
        s.before = values[cache->typical];
    }
}
