/* The healthy way: one kernel a step fills the GPU, the next frame travels from pinned memory while
 * this one is in use, and the host runs ahead and waits only at the end. */
#include "faults.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256, FEW_BLOCKS = 24, NARROW_BLOCK = 4, SLICE = 1 << 15, TINY_BYTES = 1 << 15 };
enum { INSPECTED_CELLS = 1 << 21, CELLS_PER_PAGE = 1024 };

#define CHECK(call) check(call, #call)

static void check(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "faults: %s: %s\n", call, cudaGetErrorString(error));
    exit(error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ? 5 : 1);
}

static const problem *part;
static size_t quads; /* of four cells, which share a value of the frame */
static float4 *cells, *decay;
static float *frames[2];
static cudaStream_t compute, upload;
static cudaEvent_t arrived[2], used[2];

__global__ void advance(float4 *cell, const float4 *decay, const float *frame, float gain,
                        size_t first, size_t end) {
    const size_t threads = (size_t)gridDim.x * blockDim.x;
    for (size_t i = first + (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < end; i += threads) {
        const float4 c = cell[i], d = decay[i];
        const float push = gain * frame[i];
        cell[i] =
            make_float4(c.x * d.x + push, c.y * d.y + push, c.z * d.z + push, c.w * d.w + push);
    }
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static void take_step(const float *frame, float gain) {
    const size_t slice = part->fault == LAUNCHES ? SLICE : quads;
    const unsigned block = part->fault == ROOF ? NARROW_BLOCK : BLOCK;
    const unsigned grid = part->fault == PARALLELISM ? FEW_BLOCKS : (slice + block - 1) / block;
    for (size_t first = 0; first < quads; first += slice)
        advance<<<grid, block, 0, compute>>>(cells, decay, frame, gain, first,
                                             smaller(first + slice, quads));
    if (part->fault == WAITS)
        CHECK(cudaStreamSynchronize(compute));
}

static void send_frame(int period) {
    const size_t bytes = quads * sizeof(float);
    const size_t piece = part->fault == TINY_COPIES ? TINY_BYTES : bytes;
    const char *from = (const char *)part->frames[period % FRAMES];
    char *to = (char *)frames[period % 2];
    CHECK(cudaStreamWaitEvent(upload, used[period % 2]));
    for (size_t at = 0; at < bytes; at += piece)
        CHECK(cudaMemcpyAsync(to + at, from + at, smaller(piece, bytes - at),
                              cudaMemcpyHostToDevice, upload));
    CHECK(cudaEventRecord(arrived[period % 2], upload));
}

static void send_decay(void) {
    CHECK(cudaMemcpyAsync(decay, part->decay, quads * sizeof *decay, cudaMemcpyHostToDevice,
                          compute));
}

/* Reading managed memory draws its pages to the host, and the next kernel draws them back. */
static void inspect_on_host(void) {
    CHECK(cudaStreamSynchronize(compute));
    for (size_t i = 0; i < smaller(INSPECTED_CELLS, part->count); i += CELLS_PER_PAGE)
        if (isnan(((const float *)cells)[i]))
            exit(3);
}

static void run_period(int period) {
    if (part->fault == REPEATED_COPIES)
        send_decay();
    CHECK(cudaStreamWaitEvent(compute, arrived[period % 2]));
    for (int step = 0; step < PERIOD; step++)
        take_step(frames[period % 2], gain_of(part, period * PERIOD + step));
    CHECK(cudaEventRecord(used[period % 2], compute));
    send_frame(period + 1);
    if (part->fault == PAGING)
        inspect_on_host();
    if (part->ranks > 1) {
        CHECK(cudaStreamSynchronize(compute));
        meet_other_ranks();
    }
}

static void allocate(void) {
    const size_t bytes = quads * sizeof *cells;
    CHECK(part->fault == PAGING ? cudaMallocManaged(&cells, bytes) : cudaMalloc(&cells, bytes));
    CHECK(cudaMalloc(&decay, bytes));
    CHECK(cudaHostRegister(part->decay, bytes, cudaHostRegisterDefault));
    for (int i = 0; i < FRAMES && part->fault != PAGEABLE; i++)
        CHECK(cudaHostRegister(part->frames[i], quads * sizeof(float), cudaHostRegisterDefault));
    CHECK(cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking));
    for (int i = 0; i < 2; i++) {
        CHECK(cudaMalloc(&frames[i], quads * sizeof(float)));
        CHECK(cudaEventCreateWithFlags(&arrived[i], cudaEventDisableTiming));
        CHECK(cudaEventCreateWithFlags(&used[i], cudaEventDisableTiming));
    }
}

double run_on_gpu(const problem *given) {
    int gpus;
    cudaFuncAttributes loaded;
    part = given;
    quads = part->count / CELLS_PER_FORCING;
    CHECK(cudaGetDeviceCount(&gpus));
    CHECK(cudaSetDevice(part->local_rank % gpus));
    allocate();
    CHECK(cudaMemcpy(cells, part->cells, quads * sizeof *cells, cudaMemcpyDefault));
    send_decay();
    send_frame(0);
    CHECK(cudaFuncGetAttributes(&loaded, advance)); /* keeps its loading out of the loop */
    CHECK(cudaDeviceSynchronize());
    meet_other_ranks();

    const double start = seconds_now();
    for (int period = 0; period < part->periods; period++)
        run_period(period);
    CHECK(cudaDeviceSynchronize());
    const double seconds = seconds_now() - start;

    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(part->cells, cells, quads * sizeof *cells, cudaMemcpyDefault));
    CHECK(cudaDeviceReset());
    return seconds;
}
