/* What one figure's distance from its limit means. docs/results.md states the rules. */
#ifndef APP_ANALYSIS_VERDICT_H
#define APP_ANALYSIS_VERDICT_H

#include "results/saved.h"
#include "support/text.h"

typedef enum verdict {
    VERDICT_FAILED,
    VERDICT_SKIPPED,
    VERDICT_NO_LIMIT, /* a time or a plain number, which has none */
    VERDICT_UNKNOWN,
    VERDICT_BEYOND_LIMIT,
    VERDICT_ABOVE_ROOF,
    /* Where it is known what sound hardware reaches: */
    VERDICT_HEALTHY,
    VERDICT_LITTLE_LOW,
    VERDICT_LOW,
    /* Elsewhere: */
    VERDICT_AT_LIMIT,
    VERDICT_NEAR_LIMIT,
    VERDICT_HEADROOM
} verdict;

/* How a verdict or a finding should strike the reader, worst first. */
typedef enum tone { TONE_BAD, TONE_DOUBTFUL, TONE_PLAIN, TONE_GOOD } tone;

/* The share of its limit that sound hardware reaches, and what to look at when it does not. */
typedef struct expectation {
    const char *name_prefix;
    const char *kind;               /* of device; NULL for any */
    const char *param, *param_text; /* a parameter that must have this text, or with NULL none */
    double healthy;
    const char *advice;
} expectation;

bool lower_is_better(const figure *entry);
bool is_workload(const figure *entry);
bool is_noisy(const figure *entry);

/* 1 at the limit and less when slower; NaN without a value or a limit. */
double share_of_limit(const figure *entry);

/* NULL where nothing is known. */
const expectation *expectation_of(const figure *entry);

verdict verdict_of(const figure *entry);
tone verdict_tone(const figure *entry);

/* "healthy", "2.3× headroom, noisy"; empty for a steady figure that has no limit. */
phrase verdict_words(const figure *entry);

#endif
