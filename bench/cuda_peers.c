/* What plain CUDA does on the first GPU, for bench/gpu.py to set beside a survey. Prints a name and
 * a figure, in base units, on each line. */
#include "measure/common_kernels.h"
#include "support/statistics.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <headroom_private.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 101, BATCH = 100, COPY_BYTES = 256 << 20 };

#define CHECK(call) check((int)(call), #call)

static void check(int code, const char *call) {
    if (code == 0)
        return;
    fprintf(stderr, "cuda_peers: %s gave %d. %s\n", call, code, hr_error_message());
    exit(EXIT_FAILURE);
}

static double time_batch(hr_stream *stream, CUfunction function) {
    empty_args args = {NULL};
    hr_span_ span = {.end = 1};
    void *arguments[] = {&args, &span};
    CUstream native = hr_stream_native(stream);
    const double start = hr_clock_seconds();
    for (int i = 0; i < BATCH; i++) {
        if (function)
            CHECK(cuLaunchKernel(function, 1, 1, 1, HR_DEFAULT_THREADS_, 1, 1, 0, native, arguments,
                                 NULL));
        else
            CHECK(hr_launch(stream, &empty_kernel, 1, &args, sizeof args));
    }
    const double seconds = (hr_clock_seconds() - start) / BATCH;
    CHECK(hr_stream_wait(stream));
    return seconds;
}

/* One kernel, launched by the driver and by the library in turn. Without a current context, as in a
 * program that makes no CUDA call of its own, the library must also push and pop one. */
static void compare_launches(hr_stream *stream) {
    CUmodule module;
    CUfunction function;
    CUcontext context;
    double driver[SAMPLES], library[SAMPLES], no_context[SAMPLES];
    CHECK(cuModuleLoadData(&module, empty_kernel.module->cuda));
    CHECK(cuModuleGetFunction(&function, module, empty_kernel.gpu_entry));
    for (int i = 0; i < SAMPLES; i++) {
        driver[i] = time_batch(stream, function);
        library[i] = time_batch(stream, NULL);
        CHECK(cuCtxPopCurrent(&context));
        no_context[i] = time_batch(stream, NULL);
        CHECK(cuCtxPushCurrent(context));
    }
    printf("launch.driver %g\n", samples_median(driver, SAMPLES));
    printf("launch.library %g\n", samples_median(library, SAMPLES));
    printf("launch.library_no_context %g\n", samples_median(no_context, SAMPLES));
}

static void time_copies(const char *name, void *to, const void *from, enum cudaMemcpyKind kind) {
    enum { COPIES = 15 };
    double speeds[COPIES];
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (int i = 0; i < COPIES; i++) {
        float milliseconds = 0;
        CHECK(cudaEventRecord(start, NULL));
        CHECK(cudaMemcpyAsync(to, from, COPY_BYTES, kind, NULL));
        CHECK(cudaEventRecord(stop, NULL));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        speeds[i] = COPY_BYTES / (1e-3 * milliseconds);
    }
    printf("%s %g\n", name, samples_median(speeds, COPIES));
}

int main(void) {
    hr_device *device = NULL;
    hr_stream *stream = NULL;
    void *on_device = NULL, *pinned = NULL;
    CHECK(cudaMallocHost(&pinned, COPY_BYTES));
    CHECK(cudaMalloc(&on_device, COPY_BYTES));
    CHECK(hr_device_open("cuda:0", NULL, &device));
    CHECK(hr_stream_create(device, &stream));
    const pattern_args fill = {.values = on_device};
    CHECK(hr_launch(stream, &pattern_fill, COPY_BYTES / 8, &fill, sizeof fill));
    CHECK(hr_stream_wait(stream));
    time_copies("transfer.to_host", pinned, on_device, cudaMemcpyDeviceToHost);
    time_copies("transfer.to_device", on_device, pinned, cudaMemcpyHostToDevice);
    compare_launches(stream);
    hr_stream_destroy(stream);
    hr_device_close(device);
    return EXIT_SUCCESS;
}
