#include "profile/own_code.h"

#include "support/demangle.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STUB_MARK "__device_stub_"
#define MATCHES(text, patterns) matches(text, patterns, COUNT_OF(patterns))

static bool matches(const char *text, const char *const *patterns, size_t count) {
    for (size_t k = 0; text && k < count; k++)
        if (fnmatch(patterns[k], text, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static bool is_installed_python(const char *path) {
    static const char *const folders[] = {"*/site-packages/*", "*/dist-packages/*",
                                          "*/lib/python[0-9]*", "*/lib64/python[0-9]*",
                                          "<frozen *"};
    return MATCHES(path, folders);
}

bool is_openmp_file(const char *path) {
    static const char *const names[] = {"lib@(gomp|omp|iomp5|nvomp|craymp)[-.]*"};
    return MATCHES(basename(path), names);
}

bool is_profiler_file(const char *path) {
    return strcmp(basename(path), "libheadroom_trace.so") == 0;
}

bool is_system_file(const char *path) {
    static const char *const names[] = {"\\[vdso]", "ld-*.so*", "lib@(c|dl|rt|pthread)[-.]*"};
    return MATCHES(basename(path), names);
}

bool is_library_file(const char *path) {
    static const char *const names[] = {
        /* The languages' runtimes. */
        "python?([0-9]*)",
        "lib@(m|mvec|gcc_s|stdc++|c++|c++abi|atomic|numa|z|ffi|[atl]san|ubsan)[-.]*",
        "lib@(gfortran|quadmath|flang|ifcore|imf|svml|intlc|irc|nvf|nvc|nvcpumath|tbb)[-.]*",
        "lib@(python[0-9]|headroom|jemalloc|tcmalloc|omptarget|acchost|accdev)*",
        /* MPI and what it stands on. */
        "@(mca_*|lib@(mpi|mpich|mpifort|mpicxx|mpichfort|pmi|pmi2|pmix|fabric|hwloc|event)[-._]*)",
        "lib@(open-pal|open-rte|mca_|uc[cmpst][._]|ibverbs|rdmacm|mlx[45]|psm|hcoll|xpmem|cxi)*",
        /* CUDA, and the frameworks on it. */
        "lib@(cuda|cudart|cupti|nvrtc|nvJitLink|nvToolsExt)[-.]*",
        "lib@(cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nccl|nvidia-|nvperf|nvshmem)*",
        "lib@(torch|c10|kokkos)*",
        /* Numerical and file libraries. */
        "lib@(blas|cblas|openblas|flexiblas|blis|lapack|scalapack|mkl_|sci_|fftw3|hdf5|netcdf)*",
    };
    return MATCHES(basename(path), names) || is_system_file(path) || is_openmp_file(path) ||
           is_installed_python(path);
}

bool is_library_entry(const char *symbol) {
    static const char *const entries[] = {
        "@(hr_|MPI_|PMPI_)*", "@(cublas|cudnn|cufft|curand|cusolver|cusparse|nccl)[A-Z]*"};
    return MATCHES(symbol, entries) && !kernel_of_variant(symbol);
}

bool is_launch_stub(const char *symbol) {
    return symbol && strstr(symbol, STUB_MARK);
}

bool is_library_function(const char *symbol, const char *source_path) {
    static const char *const sources[] = {"/usr/include/*",
                                          "*/include/@(c++|crt|cccl|thrust|cub)/*",
                                          "*/targets/*-linux/*include/*",
                                          "*/cuda_runtime.h",
                                          "*/lib/@(gcc|clang)/*",
                                          "*/include/headroom/region.h",
                                          "*.cudafe1.stub.c"};
    static const char *const anywhere[] = {"@(_start|libcudart_static_*|__cuda*|__headroom_MOD_*)",
                                           "_Z?(Z)?(N?(K))@(St|9__gnu_cxx|6thrust|3cub|6Kokkos)*"};
    /* With a line to go by, cudaCheck may well be the user's. */
    static const char *const without_source[] = {"cuda[A-Z]*", "_Z?(L)+([0-9])?(__)cuda[A-Z]*",
                                                 "_ZN6cudart*"};
    return MATCHES(source_path, sources) || MATCHES(symbol, anywhere) || is_launch_stub(symbol) ||
           is_library_entry(symbol) || (!source_path && MATCHES(symbol, without_source));
}

bool is_kernel_of_stub(const char *function, const char *stub_symbol) {
    const phrase name = bare_name(function);
    /* A stub is named by the kernel's mangled name, and a template's wrapper by its plain one. */
    const char *kernel = strstr(stub_symbol, STUB_MARK) + strlen(STUB_MARK);
    return strncmp(kernel, name.text, strlen(name.text)) == 0 ||
           strstr(kernel, text_format("%zu%s", strlen(name.text), name.text).text);
}

bool is_header(const char *source_path) {
    static const char *const endings[] = {"*.@(h|hh|hpp|hxx|H|cuh|inl|tcc)"};
    return MATCHES(source_path, endings);
}

/* `  File "PATH", line N in FUNCTION`. Cuts the line into those parts. */
static bool split_frame(char *line, char **path, char **number, char **function) {
    static const char opening[] = "  File \"", middle[] = "\", line ", closing[] = " in ";
    if (strncmp(line, opening, strlen(opening)) != 0)
        return false;
    *path = line + strlen(opening);
    char *path_end = strstr(*path, middle);
    char *number_end = path_end ? strstr(path_end + strlen(middle), closing) : NULL;
    if (!number_end)
        return false;
    *number = path_end + strlen(middle);
    *function = number_end + strlen(closing);
    *path_end = *number_end = '\0';
    return true;
}

char *python_site(const char *traceback, size_t bytes) {
    char *text = strndup(traceback, bytes), *site = NULL;
    bool own = false;
    for (char *line = text, *end; line && !own && (end = strchr(line, '\n')); line = end + 1) {
        char *path = NULL, *number = NULL, *function = NULL;
        *end = '\0';
        if (!split_frame(line, &path, &number, &function))
            continue;
        own = !is_installed_python(path);
        if (site && !own)
            continue;
        free(site);
        if (asprintf(&site, "%s (%s:%s)", function, basename(path), number) < 0)
            site = NULL;
    }
    free(text);
    return site;
}
