#include "probes/common/checksum.h"

#include "measure/common_kernels.h"

enum { WORDS = CHECKSUM_SLOTS * CHECKSUM_STRIDE };

outcome checksum_create(task *work, uint32_t **slots) {
    TRY(task_alloc(work, HR_MEMORY_DEVICE, WORDS * sizeof **slots, slots));
    return from_library(hr_fill(work->stream, *slots, 0, WORDS * sizeof **slots));
}

outcome checksum_verify(task *work, uint32_t *slots, uint32_t expected) {
    uint32_t words[WORDS], sum = 0;
    TRY(task_copy(work, words, slots, sizeof words));
    TRY_HR(hr_fill(work->stream, slots, 0, sizeof words));
    for (int i = 0; i < WORDS; i++)
        sum += words[i];
    if (sum != expected)
        return FAIL(OUTCOME_WRONG_ANSWER, "the words read add up to %08x, not %08x", sum, expected);
    return OUTCOME_OK;
}

outcome checksum_of_pattern(task *work, uint64_t seed, int64_t first, int64_t count,
                            uint32_t *sum) {
    const pattern_args args = {.seed = seed, .first = first};
    return task_reduce(work, &pattern_checksum, count, &args, sizeof args, sum, sizeof *sum);
}
