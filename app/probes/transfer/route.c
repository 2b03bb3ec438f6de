#include "probes/transfer/route.h"

#include "measure/common_kernels.h"
#include "probes/transfer/move.h"
#include "support/text.h"

#include <headroom_private.h>
#include <string.h>

static const hr_kernel move_bytes =
    HR_NATIVE_KERNEL(move_gpu, "move_bytes", move_args, MOVE_THREADS, 0);

static bool is_managed(const crossing *c) {
    return c->route == PREFETCHED || c->route == FAULTED;
}

static bool goes(const crossing *c, int way) {
    return c->direction == way || c->direction == DUPLEX;
}

static void touch_pages(const crossing *c) {
    for (uint64_t at = 0; at < c->bytes; at += 4096)
        (void)*(const volatile char *)(c->host[TO_HOST] + at);
}

static outcome start(const crossing *c, int way) {
    const move_args move = {way == TO_DEVICE ? c->device[way] : c->host[way],
                            way == TO_DEVICE ? c->host[way] : c->device[way], c->bytes};
    if (c->route == PINNED || c->route == PAGEABLE)
        return from_library(hr_copy(c->streams[way], move.to, move.from, move.bytes));
    if (c->route == PREFETCHED)
        return from_library(
            hr_gpu_prefetch(c->streams[way], c->host[way], c->bytes, way == TO_DEVICE));
    if (c->route == MAPPED || way == TO_DEVICE)
        return from_library(
            hr_launch(c->streams[way], &move_bytes, c->work->info.units, &move, sizeof move));
    touch_pages(c);
    return OUTCOME_OK;
}

static outcome wait_for_all(const crossing *c) {
    for (int way = TO_DEVICE; way <= TO_HOST; way++)
        if (goes(c, way))
            TRY_HR(hr_stream_wait(c->streams[way]));
    return OUTCOME_OK;
}

/* These calls hold their thread, so each direction needs a thread of its own. */
static outcome cross_on_two_threads(const crossing *c, int64_t repeats) {
    phrase errors[2] = {{""}, {""}};
#pragma omp parallel for num_threads(2)
    for (int way = TO_DEVICE; way <= TO_HOST; way++)
        for (int64_t i = 0; i < repeats && !*errors[way].text; i++)
            if (start(c, way) != OUTCOME_OK ||
                from_library(hr_stream_wait(c->streams[way])) != OUTCOME_OK)
                errors[way] = text_format("%s", failure_message());
    const char *error = errors[*errors[TO_DEVICE].text ? TO_DEVICE : TO_HOST].text;
    return *error ? FAIL(OUTCOME_FAILED, "%s", error) : OUTCOME_OK;
}

static outcome cross(void *state, int64_t repeats) {
    const crossing *c = state;
    if (c->direction == DUPLEX && (c->route == PAGEABLE || c->route == PREFETCHED))
        return cross_on_two_threads(c, repeats);
    for (int64_t i = 0; i < repeats; i++) {
        for (int way = TO_DEVICE; way <= TO_HOST; way++)
            if (goes(c, way))
                TRY(start(c, way));
        TRY(wait_for_all(c));
    }
    return OUTCOME_OK;
}

/* Managed pages go back to where they must start from. */
static outcome send_pages_back(void *state) {
    const crossing *c = state;
    for (int way = TO_DEVICE; way <= TO_HOST; way++)
        if (goes(c, way))
            TRY_HR(hr_gpu_prefetch(c->streams[way], c->host[way], c->bytes, way == TO_HOST));
    return wait_for_all(c);
}

/* Managed memory bound for the host gets its pattern back from a kernel, so the host sees the
 * pattern only if the pages crossed. */
static outcome spoil_destinations(const crossing *c) {
    const pattern_args fill = {.values = (double *)c->host[TO_HOST], .seed = TRANSFER_SEED};
    if (goes(c, TO_HOST))
        memset(c->host[TO_HOST], 0, c->bytes);
    if (goes(c, TO_HOST) && is_managed(c))
        TRY_HR(
            hr_launch(c->work->stream, &pattern_fill, (int64_t)c->bytes / 8, &fill, sizeof fill));
    TRY_HR(hr_fill(c->work->stream, c->device[TO_DEVICE], 0, c->bytes));
    return from_library(hr_stream_wait(c->work->stream));
}

static outcome verify(const crossing *c) {
    char *arrived = c->route == PREFETCHED ? c->host[TO_DEVICE] : c->device[TO_DEVICE];
    const pattern_args args = {.values = (double *)arrived, .seed = TRANSFER_SEED};
    int64_t wrong = 0;
    if (goes(c, TO_DEVICE))
        TRY(task_reduce(c->work, &pattern_count_wrong, (int64_t)c->bytes / 8, &args, sizeof args,
                        &wrong, sizeof wrong));
    if (wrong > 0 || (goes(c, TO_HOST) && memcmp(c->host[TO_HOST], c->pattern, c->bytes) != 0))
        return FAIL(OUTCOME_WRONG_ANSWER, "%s arrived changed on the %s", text_bytes(c->bytes).text,
                    wrong > 0 ? "device" : "host");
    return OUTCOME_OK;
}

outcome crossing_measure(crossing *c, bool headline, timing *measured) {
    const timing_plan plan = {.body = cross,
                              .before = is_managed(c) ? send_pages_back : NULL,
                              .state = c,
                              .clock = CLOCK_OF_HOST,
                              .sample_seconds = 5e-4,
                              .seconds = headline ? 0.12 : 0.005,
                              .min_samples = headline && !c->work->quick ? 5 : 3};
    TRY(spoil_destinations(c));
    TRY(task_time(c->work, &plan, measured));
    return verify(c);
}
