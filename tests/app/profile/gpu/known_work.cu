/* GPU work whose counts are known by construction, to be profiled. The argument picks a case. */
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define CHECK(call) check(call, __LINE__)

static void check(cudaError_t error, int line) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(error));
    exit(1);
}

enum { MIB = 1 << 20, BLOCK = 256 };

template <typename T> static T *on_device(size_t count) {
    T *memory = nullptr;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    CHECK(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

static __device__ size_t thread_index() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

namespace sample {
template <int N> __global__ void add(int *values) {
    values[thread_index()] += N;
}
} // namespace sample

__global__ void empty() {}

static int first_of(const int *values) {
    int value = 0;
    CHECK(cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void launch_in_threads() {
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++)
        threads.emplace_back([] {
            for (int i = 0; i < 2500; i++)
                empty<<<1, 1, 0, cudaStreamPerThread>>>();
            CHECK(cudaStreamSynchronize(cudaStreamPerThread));
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void launch_graph(int *values, void *pinned) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 5; i++)
        sample::add<2><<<4, BLOCK, 0, stream>>>(values);
    CHECK(cudaMemcpyAsync(pinned, values, MIB, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&ready, graph, 0));
    for (int i = 0; i < 20; i++)
        CHECK(cudaGraphLaunch(ready, stream));
    CHECK(cudaStreamSynchronize(stream));
}

static void page_managed_memory() {
    int *managed = nullptr;
    CHECK(cudaMallocManaged(&managed, 8 * MIB));
    memset(managed, 0, 8 * MIB);
    sample::add<3><<<8 * MIB / sizeof(int) / BLOCK, BLOCK>>>(managed);
    CHECK(cudaDeviceSynchronize());
    printf("%d ", *std::min_element(managed, managed + 8 * MIB / sizeof(int)));
    CHECK(cudaFree(managed));
}

static void counts() {
    std::vector<char> pageable(2 * MIB);
    void *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, 4 * MIB));
    int *values = on_device<int>(64 * MIB / sizeof(int));
    for (int i = 0; i < 7; i++)
        CHECK(cudaMemcpy(values, pageable.data(), 2 * MIB, cudaMemcpyHostToDevice));
    nvtxRangePushA("<solve> \"&\"");
    for (int i = 0; i < 1000; i++)
        sample::add<1><<<8, BLOCK>>>(values); /* the launch of add<1> */
    CHECK(cudaDeviceSynchronize());
    nvtxRangePop();
    launch_in_threads();
    launch_graph(values, pinned);
    page_managed_memory();
    printf("%d\n", first_of(values));
}

__global__ void triad(double *a, const double *b, const double *c) {
    const size_t i = thread_index();
    a[i] = fma(3.0, c[i], b[i]);
}

template <typename T> __global__ void chain(T *values, T factor) {
    T value = values[thread_index()];
    for (int i = 0; i < 1000; i++)
        value = value * factor + factor;
    values[thread_index()] = value;
}

__global__ void tiles(const __half *operand, float *sums) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> a;
    fragment<matrix_b, 16, 16, 16, __half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    load_matrix_sync(a, operand, 16);
    load_matrix_sync(b, operand, 16);
    fill_fragment(sum, 0);
    for (int i = 0; i < 500; i++)
        mma_sync(sum, a, b, sum);
    store_matrix_sync(sums + thread_index() / 32 * 256, sum, 16, mem_row_major);
}

__global__ void stencil(float *next, const float *now, size_t row) {
    const size_t i = thread_index() + row;
    next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - row] + now[i + row]);
}

/* It uses 8 bytes of each sector that it fetches. */
__global__ void gather(double *near, const double *far, size_t count) {
    near[thread_index()] = far[thread_index() * 1000003 % count];
}

static void operations() {
    const size_t count = 64 * MIB, threads = 4 * MIB;
    double *a = on_device<double>(3 * count);
    int *values = on_device<int>(threads);
    for (int i = 0; i < 10; i++) {
        triad<<<count / BLOCK, BLOCK>>>(a, a + count, a + 2 * count);
        chain<<<threads / BLOCK, BLOCK>>>(a, 0.5);
        chain<<<threads / BLOCK, BLOCK>>>(reinterpret_cast<float *>(a), 0.5f);
        chain<<<threads / BLOCK, BLOCK>>>(reinterpret_cast<__half2 *>(a),
                                          __floats2half2_rn(0.5f, 0.5f));
        tiles<<<1024, BLOCK>>>(reinterpret_cast<__half *>(a + count), reinterpret_cast<float *>(a));
        sample::add<1><<<threads / BLOCK, BLOCK>>>(values);
        stencil<<<count / BLOCK, BLOCK>>>(reinterpret_cast<float *>(a),
                                          reinterpret_cast<float *>(a + count), 8192);
        gather<<<threads / BLOCK, BLOCK>>>(a, a + count, 2 * count);
    }
    printf("%d\n", first_of(values));
}

static void launch_and_wait() {
    for (int i = 0; i < 100; i++)
        empty<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());
}

/* Prints the median microseconds that a launch takes, with the GPU's work included. */
static void launches(int batches) {
    using clock = std::chrono::steady_clock;
    std::vector<double> times;
    for (int batch = 0; batch < batches; batch++) {
        const clock::time_point start = clock::now();
        for (int i = 0; i < 20000; i++)
            empty<<<1, 1>>>();
        CHECK(cudaDeviceSynchronize());
        times.push_back(std::chrono::duration<double, std::micro>(clock::now() - start).count() /
                        20000);
    }
    std::sort(times.begin(), times.end());
    printf("%.4f\n", times[times.size() / 2]);
}

static void end_by(const char *way) {
    launch_and_wait();
    if (strcmp(way, "kill") == 0) {
        sleep(1);
        raise(SIGKILL);
    } else if (strcmp(way, "reset") == 0) {
        CHECK(cudaDeviceReset());
        launch_and_wait();
    } else if (strcmp(way, "fork") == 0) {
        if (fork() == 0)
            exit(0);
        wait(nullptr);
    } else if (strcmp(way, "exec") == 0) {
        execlp("true", "true", nullptr);
    } else {
        _exit(7);
    }
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "counts") == 0)
        counts();
    else if (argc == 2 && strcmp(argv[1], "operations") == 0)
        operations();
    else if (argc == 3 && strcmp(argv[1], "launches") == 0)
        launches(std::max(1, atoi(argv[2])));
    else if (argc == 3 && strcmp(argv[1], "end") == 0)
        end_by(argv[2]);
    else
        return 2;
    return 0;
}
