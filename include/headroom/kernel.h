/* Kernels written once, for every device. A file that includes this header is given to the CMake
 * function headroom_add_kernels, which compiles it for each CPU variant, for `debug` and for each
 * GPU. Write it in the C that C++ compilers also take. docs/kernels.md is the guide.
 *
 * Contraction is off: call fma() where you mean it, and every device rounds alike. Indices and
 * blocks run in any order and at once, so none may touch what another writes, but by atomics.
 *
 *   HR_KERNEL(name, args_type, args, i) { ... }
 *       A body for one index. `args` is a `const args_type *`, and `i` an int64_t.
 *
 *   HR_REDUCE_KERNEL(name, args_type, args, i, type, combine, identity) { return ...; }
 *       A body that gives one term, of at most 16 bytes. `combine` is HR_SUM, HR_MIN, HR_MAX or
 *       your own associative and commutative function. Launch it with hr_reduce.
 *
 *   HR_BLOCK_KERNEL(name, args_type, args, block, threads) { ... }
 *       A body for one block of 1 to 1024 threads, made of phases. Code outside the phases is the
 *       same for every thread, and writes only to its local variables. Within it:
 *
 *       HR_THREADS(t) { ... }           a phase: runs for each int32_t t, then a barrier; it may
 *                                       `continue`, but not `break` or `return`
 *       HR_SHARED(type, name, [n][m]);  uninitialised memory that the block's threads share
 *       type v[HR_SLOTS];  v[HR_SLOT(t)]   a value that each thread keeps between phases
 *
 *   hr_atomic_add(pointer, value)            int32_t, uint32_t, int64_t, uint64_t, float, double
 *   hr_atomic_min, hr_atomic_max             the four integer types
 *   hr_atomic_cas(pointer, expected, value)  the four integer types
 *       Each gives the old value, works on device and shared memory, and orders nothing else.
 *
 *   HR_FUNCTION   marks a function that kernels call
 *   HR_CONSTANT   marks a table at file scope that kernels read
 *   HR_UNROLL     stands before a loop of at most 64 turns, to unroll it whole
 *   HR_ON_GPU     is 1 while the file is compiled for a GPU, and otherwise 0 */
#ifndef HEADROOM_KERNEL_H
#define HEADROOM_KERNEL_H

#include <headroom/kernel_abi.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__CUDACC__) || defined(__HIP__)
#include <headroom/detail/kernel_gpu.h>
#else
#include <headroom/detail/kernel_host.h>
#endif

#define HR_SUM(a, b) ((a) + (b))
#define HR_MIN(a, b) ((b) < (a) ? (b) : (a))
#define HR_MAX(a, b) ((b) > (a) ? (b) : (a))

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and declared names. */

#define HR_KERNEL(name, args_type, args, i)                                                        \
    HR_BODY_ void hr_body_##name(const args_type *args, int64_t i);                                \
    HR_INDEX_ENTRY_(name, args_type)                                                               \
    HR_DESCRIBE_(name, args_type, HR_SHAPE_INDEX_, HR_DEFAULT_THREADS_, 0)                         \
    HR_BODY_ void hr_body_##name(HR_UNUSED_ const args_type *args, HR_UNUSED_ int64_t i)

/* The size of the array that hr_threads_ points to carries the block's size into the body as a
 * constant expression. */
#define HR_BLOCK_BODY_(name, args_type, args, block, threads)                                      \
    HR_BODY_ void hr_body_##name(HR_UNUSED_ const args_type *args, HR_UNUSED_ int64_t block,       \
                                 HR_UNUSED_ const hr_span_ *hr_this_span_,                         \
                                 HR_UNUSED_ char(*hr_threads_)[threads])

#define HR_BLOCK_KERNEL(name, args_type, args, block, threads)                                     \
    HR_BLOCK_BODY_(name, args_type, args, block, threads);                                         \
    HR_BLOCK_ENTRY_(name, args_type, threads)                                                      \
    HR_DESCRIBE_(name, args_type, HR_SHAPE_BLOCK_, threads, 0)                                     \
    HR_BLOCK_BODY_(name, args_type, args, block, threads)

/* A reduction is a block kernel that runs twice: over the terms, then over the blocks' results.
 * Thread t combines every 256th term of its block's range, and the threads then combine by halves.
 * Eight terms are fetched before any is combined, which keeps their loads in flight together. */
#define HR_REDUCE_RANGE_(term, type, combine)                                                      \
    for (; hr_at + 8 * HR_DEFAULT_THREADS_ <= hr_end; hr_at += 8 * HR_DEFAULT_THREADS_) {          \
        HR_LANES_(hr_t) {                                                                          \
            type hr_terms[8];                                                                      \
            HR_UNROLL                                                                              \
            for (int hr_k = 0; hr_k < 8; hr_k++) {                                                 \
                const int64_t hr_i = hr_at + hr_k * HR_DEFAULT_THREADS_ + hr_t;                    \
                hr_terms[hr_k] = term;                                                             \
            }                                                                                      \
            HR_UNROLL                                                                              \
            for (int hr_k = 0; hr_k < 8; hr_k++)                                                   \
                hr_own[HR_SLOT(hr_t)] = combine(hr_own[HR_SLOT(hr_t)], hr_terms[hr_k]);            \
        }                                                                                          \
    }                                                                                              \
    for (; hr_at < hr_end; hr_at += HR_DEFAULT_THREADS_) {                                         \
        HR_LANES_(hr_t) {                                                                          \
            const int64_t hr_i = hr_at + hr_t;                                                     \
            if (hr_i < hr_end) {                                                                   \
                const type hr_term = term;                                                         \
                hr_own[HR_SLOT(hr_t)] = combine(hr_own[HR_SLOT(hr_t)], hr_term);                   \
            }                                                                                      \
        }                                                                                          \
    }

#define HR_REDUCE_KERNEL(name, args_type, args, i, type, combine, identity)                        \
    HR_ASSERT_(sizeof(type) <= HR_MAX_RESULT_BYTES_, "a reduction's type is at most 16 bytes");    \
    HR_BODY_ type hr_term_##name(const args_type *args, int64_t i);                                \
    HR_BLOCK_BODY_(name, args_type, hr_args, hr_block, HR_DEFAULT_THREADS_) {                      \
        HR_SHARED(type, hr_all, [HR_DEFAULT_THREADS_]);                                            \
        type hr_own[HR_SLOTS];                                                                     \
        const type *hr_from = (const type *)hr_this_span_->from;                                   \
        int64_t hr_at = hr_block * hr_this_span_->per_block;                                       \
        const int64_t hr_end = HR_MIN(hr_at + hr_this_span_->per_block, hr_this_span_->terms);     \
        HR_LANES_(hr_t) hr_own[HR_SLOT(hr_t)] = identity;                                          \
        if (hr_from) {                                                                             \
            HR_REDUCE_RANGE_(hr_from[hr_i], type, combine)                                         \
        } else {                                                                                   \
            HR_REDUCE_RANGE_(hr_term_##name(hr_args, hr_i), type, combine)                         \
        }                                                                                          \
        HR_THREADS(hr_t)                                                                           \
            hr_all[hr_t] = hr_own[HR_SLOT(hr_t)];                                                  \
        for (int32_t hr_half = HR_DEFAULT_THREADS_ / 2; hr_half > 0; hr_half /= 2) {               \
            HR_FIRST_THREADS_(hr_t, hr_half)                                                       \
            hr_all[hr_t] = combine(hr_all[hr_t], hr_all[hr_t + hr_half]);                          \
        }                                                                                          \
        HR_FIRST_THREADS_(hr_t, 1)((type *)hr_this_span_->to)[hr_block] = hr_all[hr_t];            \
    }                                                                                              \
    HR_BLOCK_ENTRY_(name, args_type, HR_DEFAULT_THREADS_)                                          \
    HR_DESCRIBE_(name, args_type, HR_SHAPE_REDUCE_, HR_DEFAULT_THREADS_, sizeof(type))             \
    HR_BODY_ type hr_term_##name(HR_UNUSED_ const args_type *args, HR_UNUSED_ int64_t i)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
