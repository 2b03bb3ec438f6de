/* headroom/kernel.h as the C compiler sees it. The file is compiled once for each HR_VARIANT_. The
 * library owns the threads and hands each a span, so these objects need no OpenMP runtime. */
#ifndef HEADROOM_DETAIL_KERNEL_HOST_H
#define HEADROOM_DETAIL_KERNEL_HOST_H

/* A tool that reads the file by itself, such as an editor or a linter, gets the baseline. */
#ifndef HR_VARIANT_
#define HR_VARIANT_ baseline
#define HR_VARIANT_baseline_
#define HR_MODULE_ hr_module_needs_headroom_add_kernels
#endif

#define HR_ON_GPU 0
#define HR_UNUSED_ __attribute__((unused))
#define HR_BODY_ static inline __attribute__((always_inline))
#define HR_FUNCTION HR_BODY_ HR_UNUSED_
#define HR_CONSTANT static const
#define HR_ASSERT_ _Static_assert
#ifdef __clang__
#define HR_UNROLL _Pragma("unroll")
#else
#define HR_UNROLL _Pragma("GCC unroll 64")
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and declared names. */

#ifdef HR_VARIANT_debug_
#include <headroom/detail/kernel_debug.h>
#else
#define HR_SHARED(type, name, extents) _Alignas(64) type name extents
#define HR_FIRST_THREADS_(t, count) _Pragma("omp simd") for (int32_t t = 0; t < (count); t++)
#define HR_ENTER_(span) (void)0
#define HR_ATOMIC_ HR_FUNCTION
#define HR_NOTE_ATOMIC_(at) (void)0
#define HR_LOAD_(at, to) __atomic_load(at, to, __ATOMIC_RELAXED)
#define HR_FETCH_ADD_(at, value) __atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define HR_SWAP_(at, expected, next)                                                               \
    __atomic_compare_exchange(at, expected, next, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#endif

#define HR_SLOTS sizeof(*hr_threads_)
#define HR_SLOT(t) (t)
#define HR_THREADS(t) HR_FIRST_THREADS_(t, (int32_t)HR_SLOTS)
#define HR_LANES_(t) HR_THREADS(t)

#define HR_JOIN_(variant, name) hr_##variant##_##name
#define HR_ENTRY_NAME_(variant, name) HR_JOIN_(variant, name)

/* The local copies tell the compiler that the body's stores change neither arguments nor span. */
#define HR_ENTRY_(name, args_type, loop)                                                           \
    __attribute__((visibility("hidden"))) hr_host_entry_ HR_ENTRY_NAME_(HR_VARIANT_, name);        \
    void HR_ENTRY_NAME_(HR_VARIANT_, name)(const void *hr_given_args, const hr_span_ *hr_given) {  \
        HR_ENTER_(hr_given);                                                                       \
        const args_type hr_args = *(const args_type *)hr_given_args;                               \
        const hr_span_ hr_span = *hr_given;                                                        \
        loop                                                                                       \
    }

#define HR_EACH_ for (int64_t hr_i = hr_span.first; hr_i < hr_span.end; hr_i++)
#define HR_INDEX_ENTRY_(name, args_type)                                                           \
    HR_ENTRY_(name, args_type, _Pragma("omp simd") HR_EACH_ hr_body_##name(&hr_args, hr_i);)
#define HR_BLOCK_ENTRY_(name, args_type, threads)                                                  \
    HR_ENTRY_(name, args_type, HR_EACH_ hr_body_##name(&hr_args, hr_i, &hr_span, 0);)

#ifdef __x86_64__
#define HR_VECTOR_ENTRIES_(name) hr_avx2_##name, hr_avx512_##name
#else
#define HR_VECTOR_ENTRIES_(name) NULL, NULL
#endif

/* The baseline object holds the description that ties the variants together. */
#ifdef HR_VARIANT_baseline_
extern const hr_module_ HR_MODULE_;
#define HR_DESCRIBE_(name, args_type, shape, threads, result_bytes)                                \
    HR_ASSERT_(sizeof(args_type) <= HR_MAX_ARGS_BYTES_, "arguments are at most 2048 bytes");       \
    HR_ASSERT_((threads) >= 1 && (threads) <= 1024, "a block has 1 to 1024 threads");              \
    hr_host_entry_ hr_debug_##name, hr_avx2_##name, hr_avx512_##name;                              \
    const hr_kernel name = {sizeof(hr_kernel),                                                     \
                            #name,                                                                 \
                            "hr_gpu_" #name,                                                       \
                            &HR_MODULE_,                                                           \
                            shape,                                                                 \
                            threads,                                                               \
                            sizeof(args_type),                                                     \
                            0,                                                                     \
                            result_bytes,                                                          \
                            {hr_debug_##name, hr_baseline_##name, HR_VECTOR_ENTRIES_(name)}};
#else
#define HR_DESCRIBE_(name, args_type, shape, threads, result_bytes)
#endif

/* An atomic update by compare-and-swap: `update` gives the new value from `old` and `value`. */
#define HR_ATOMIC_UPDATE_(operation, type, update)                                                 \
    HR_ATOMIC_ type hr_atomic_##operation##_##type##_(type *at, type value) {                      \
        type old, next;                                                                            \
        HR_NOTE_ATOMIC_(at);                                                                       \
        HR_LOAD_(at, &old);                                                                        \
        do                                                                                         \
            next = update;                                                                         \
        while (!HR_SWAP_(at, &old, &next));                                                        \
        return old;                                                                                \
    }

#define HR_INTEGER_ATOMICS_(type)                                                                  \
    HR_ATOMIC_ type hr_atomic_add_##type##_(type *at, type value) {                                \
        HR_NOTE_ATOMIC_(at);                                                                       \
        return HR_FETCH_ADD_(at, value);                                                           \
    }                                                                                              \
    HR_ATOMIC_ type hr_atomic_cas_##type##_(type *at, type expected, type value) {                 \
        HR_NOTE_ATOMIC_(at);                                                                       \
        (void)HR_SWAP_(at, &expected, &value);                                                     \
        return expected;                                                                           \
    }                                                                                              \
    HR_ATOMIC_UPDATE_(min, type, value < old ? value : old)                                        \
    HR_ATOMIC_UPDATE_(max, type, value > old ? value : old)

HR_INTEGER_ATOMICS_(int32_t)
HR_INTEGER_ATOMICS_(uint32_t)
HR_INTEGER_ATOMICS_(int64_t)
HR_INTEGER_ATOMICS_(uint64_t)
HR_ATOMIC_UPDATE_(add, float, old + value)
HR_ATOMIC_UPDATE_(add, double, old + value)

/* clang-format off */
#define HR_FOR_INTEGERS_(operation)                                                                \
    int32_t: hr_atomic_##operation##_int32_t_, uint32_t: hr_atomic_##operation##_uint32_t_,        \
    int64_t: hr_atomic_##operation##_int64_t_, uint64_t: hr_atomic_##operation##_uint64_t_
#define hr_atomic_add(at, value)                                                                   \
    _Generic(*(at), HR_FOR_INTEGERS_(add), float: hr_atomic_add_float_,                            \
             double: hr_atomic_add_double_)(at, value)
#define hr_atomic_min(at, value) _Generic(*(at), HR_FOR_INTEGERS_(min))(at, value)
#define hr_atomic_max(at, value) _Generic(*(at), HR_FOR_INTEGERS_(max))(at, value)
#define hr_atomic_cas(at, expected, value)                                                         \
    _Generic(*(at), HR_FOR_INTEGERS_(cas))(at, expected, value)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
