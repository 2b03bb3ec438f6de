/* The least that traces a program with CUPTI, as a peer for counts and for overhead. Named in
 * CUDA_INJECTION64_PATH, it prints how many kernels and copies it saw. With BARE_CUPTI_CALLS set it
 * also traces the driver's calls. */
#include <cupti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 8 << 20 };

static atomic_long kernels, copies;

static void give(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = BUFFER_BYTES;
    *most_records = 0;
}

static void take(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t filled) {
    (void)context, (void)stream, (void)bytes;
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        copies += record->kind == CUPTI_ACTIVITY_KIND_MEMCPY;
    }
    free(buffer);
}

static void report(void) {
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    fprintf(stderr, "bare CUPTI: %ld kernels, %ld copies\n", (long)kernels, (long)copies);
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void) {
    cuptiActivityRegisterCallbacks(give, take);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET);
    if (getenv("BARE_CUPTI_CALLS"))
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER);
    return atexit(report) == 0;
}
