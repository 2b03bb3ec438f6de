// Launches kernels of each linkage from known lines.
__global__ void plain(float *) {}
template <class T> __global__ void generic(T *) {}
static __global__ void hidden(float *) {}
namespace inner {
__global__ void nested(float *) {}
} // namespace inner
extern "C" __global__ void unmangled(float *) {}

// With no driver, the runtime would give up before the launch.
extern "C" int __wrap___cudaPushCallConfiguration() {
    return 0;
}
extern "C" int __wrap___cudaPopCallConfiguration() {
    return 0;
}

volatile int launched;

__attribute__((noinline)) void advance(float *x) {
    plain<<<1, 1>>>(x);         // line: plain
    generic<<<1, 1>>>(x);       // line: generic
    hidden<<<1, 1>>>(x);        // line: hidden
    inner::nested<<<1, 1>>>(x); // line: nested
    unmangled<<<1, 1>>>(x);     // line: unmangled
    launched = 1;
}

int main() {
    advance(nullptr);
}
