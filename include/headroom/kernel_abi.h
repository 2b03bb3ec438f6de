/* How host code names a kernel, and what compiled kernels and the library agree on. Programs use
 * the three macros and the type hr_kernel. The fields are for headroom/kernel.h alone, as is every
 * name that ends in an underscore. */
#ifndef HEADROOM_KERNEL_ABI_H
#define HEADROOM_KERNEL_ABI_H

#include <headroom/status.h>
#include <stddef.h>
#include <stdint.h>

/* Declares a kernel that a kernel file defines. Launch it as &name. */
#define HR_DECLARE_KERNEL(name) HR_EXTERN_ const hr_kernel name

/* Declares the GPU code of the file STEM.cu, given to headroom_add_kernels. */
#define HR_DECLARE_MODULE(stem) HR_EXTERN_ const hr_module_ hr_module_##stem

/* Initialises an hr_kernel for `extern "C" __global__ void entry(args_type)` in STEM.cu. `entry`
 * is a string literal. hr_launch runs `count` blocks of `threads` threads, each block with
 * `shared_bytes` of dynamic shared memory. */
#define HR_NATIVE_KERNEL(stem, entry, args_type, threads, shared_bytes)                            \
    {                                                                                              \
        sizeof(hr_kernel), entry, entry, &hr_module_##stem, HR_SHAPE_NATIVE_, threads,             \
            sizeof(args_type), shared_bytes, 0, {                                                  \
            NULL, NULL, NULL, NULL                                                                 \
        }                                                                                          \
    }

enum { HR_SHAPE_INDEX_, HR_SHAPE_BLOCK_, HR_SHAPE_REDUCE_, HR_SHAPE_NATIVE_ };
enum { HR_HOST_DEBUG_, HR_HOST_BASELINE_, HR_HOST_AVX2_, HR_HOST_AVX512_, HR_HOST_VARIANTS_ };
enum { HR_ACCESS_READ_, HR_ACCESS_WRITE_, HR_ACCESS_ATOMIC_, HR_ACCESS_BULK_READ_ };
enum { HR_MAX_ARGS_BYTES_ = 2048, HR_MAX_RESULT_BYTES_ = 16, HR_DEFAULT_THREADS_ = 256 };

/* The embedded GPU code of one kernel file; NULL where none was built. */
typedef struct hr_module_ {
    const unsigned char *cuda;
    const unsigned char *hip;
} hr_module_;

/* What a kernel on the debug device tells the library as it runs. */
typedef struct hr_checker_ {
    void (*access)(const void *address, size_t bytes, int32_t kind);
    void (*share)(void *memory, size_t bytes);
    /* Starts turn `turn` of a phase and gives its thread, or ends the phase and gives -1. */
    int32_t (*next_thread)(int32_t turn, int32_t threads);
} hr_checker_;

/* The part of a launch that one call, or one GPU grid, does. */
typedef struct hr_span_ {
    int64_t first, end; /* indices or blocks */
    int64_t terms;      /* reductions: how many there are to combine */
    int64_t per_block;  /* reductions: how many of them each block takes */
    const void *from;   /* reductions: earlier partial results, or NULL to call the body */
    void *to;           /* reductions: one result a block */
    const hr_checker_ *checker;
} hr_span_;

typedef void hr_host_entry_(const void *args, const hr_span_ *span);

typedef struct hr_kernel {
    size_t size;
    const char *name;
    const char *gpu_entry;
    const hr_module_ *module;
    int32_t shape;
    int32_t threads;
    uint32_t args_bytes;
    uint32_t shared_bytes;
    uint32_t result_bytes;
    hr_host_entry_ *host[HR_HOST_VARIANTS_];
} hr_kernel;

#endif
