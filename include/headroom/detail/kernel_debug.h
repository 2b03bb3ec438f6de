/* The debug device's variant of a kernel file. It is compiled with -fsanitize=thread, so that the
 * compiler puts a call before every load and store. Those calls are bound here, inside the object,
 * to the library's checker: no sanitizer runtime is linked, and a real one is not disturbed. */
#ifndef HEADROOM_DETAIL_KERNEL_DEBUG_H
#define HEADROOM_DETAIL_KERNEL_DEBUG_H

#define HR_UNCHECKED_ static __attribute__((used, noinline, no_sanitize("thread")))

/* The library runs one debug kernel at a time. */
static const hr_checker_ *hr_checker_now_;

HR_UNCHECKED_ void hr_enter_(const hr_span_ *span) {
    hr_checker_now_ = span->checker;
    __asm__ volatile("" ::: "memory");
}

HR_UNCHECKED_ void hr_note_(const void *address, size_t bytes, int32_t kind) {
    if (hr_checker_now_)
        hr_checker_now_->access(address, bytes, kind);
}

HR_UNCHECKED_ void hr_share_(void *memory, size_t bytes) {
    hr_checker_now_->share(memory, bytes);
}

HR_UNCHECKED_ int32_t hr_next_thread_(int32_t turn, int32_t threads) {
    return hr_checker_now_->next_thread(turn, threads);
}

HR_UNCHECKED_ void hr_nothing_(void) {}

HR_UNCHECKED_ void hr_read_range_(const void *address, size_t bytes) {
    hr_note_(address, bytes, HR_ACCESS_BULK_READ_);
}

HR_UNCHECKED_ void hr_write_range_(const void *address, size_t bytes) {
    hr_note_(address, bytes, HR_ACCESS_WRITE_);
}

/* The volatile stores keep the compiler from turning these loops into calls of themselves. */
HR_UNCHECKED_ void *hr_move_(void *to, const void *from, size_t bytes) {
    hr_read_range_(from, bytes);
    hr_write_range_(to, bytes);
    for (size_t i = 0; i < bytes; i++) {
        const size_t at = (uintptr_t)to < (uintptr_t)from ? i : bytes - 1 - i;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

HR_UNCHECKED_ void *hr_set_(void *to, int value, size_t bytes) {
    hr_write_range_(to, bytes);
    for (size_t i = 0; i < bytes; i++)
        ((volatile char *)to)[i] = (char)value;
    return to;
}

#define HR_BIND_(symbol, function) __asm__(".set " #symbol ", " #function)

#define HR_SIZED_HOOKS_(bytes)                                                                     \
    HR_UNCHECKED_ void hr_read##bytes##_(const void *address) {                                    \
        hr_note_(address, bytes, bytes <= 8 ? HR_ACCESS_READ_ : HR_ACCESS_BULK_READ_);             \
    }                                                                                              \
    HR_UNCHECKED_ void hr_write##bytes##_(const void *address) {                                   \
        hr_note_(address, bytes, HR_ACCESS_WRITE_);                                                \
    }                                                                                              \
    HR_BIND_(__tsan_read##bytes, hr_read##bytes##_);                                               \
    HR_BIND_(__tsan_unaligned_read##bytes, hr_read##bytes##_);                                     \
    HR_BIND_(__tsan_write##bytes, hr_write##bytes##_);                                             \
    HR_BIND_(__tsan_unaligned_write##bytes, hr_write##bytes##_)

HR_SIZED_HOOKS_(1);
HR_SIZED_HOOKS_(2);
HR_SIZED_HOOKS_(4);
HR_SIZED_HOOKS_(8);
HR_SIZED_HOOKS_(16);
HR_BIND_(__tsan_init, hr_nothing_);
HR_BIND_(__tsan_func_entry, hr_nothing_);
HR_BIND_(__tsan_func_exit, hr_nothing_);
HR_BIND_(__tsan_read_range, hr_read_range_);
HR_BIND_(__tsan_write_range, hr_write_range_);
HR_BIND_(__tsan_memcpy, hr_move_);
HR_BIND_(__tsan_memmove, hr_move_);
HR_BIND_(__tsan_memset, hr_set_);
HR_BIND_(memcpy, hr_move_);
HR_BIND_(memmove, hr_move_);
HR_BIND_(memset, hr_set_);

/* Clang instruments an atomic even where it is told to leave a function alone. One thread runs at
 * a time here, so plain operations serve. */
#define HR_LOAD_(at, to) (*(to) = *(at))
#define HR_FETCH_ADD_(at, value)                                                                   \
    __extension__({                                                                                \
        const __typeof__(*(at)) hr_old = *(at);                                                    \
        (void)__builtin_add_overflow(hr_old, value, at);                                           \
        hr_old;                                                                                    \
    })
#define HR_SWAP_(at, expected, next)                                                               \
    (*(at) != *(expected) && *(at) == *(at) ? (*(expected) = *(at), 0) : (*(at) = *(next), 1))

#define HR_ENTER_(span) hr_enter_(span)
#define HR_ATOMIC_ HR_UNCHECKED_
#define HR_NOTE_ATOMIC_(at) hr_note_(at, sizeof *(at), HR_ACCESS_ATOMIC_)
/* Static, because Clang leaves many accesses to a local array unchecked. */
#define HR_SHARED(type, name, extents)                                                             \
    static _Alignas(64) type name extents;                                                         \
    hr_share_(name, sizeof name)
#define HR_FIRST_THREADS_(t, count)                                                                \
    for (int32_t hr_turn_ = 0, t HR_UNUSED_; (t = hr_next_thread_(hr_turn_, count)) >= 0;          \
         hr_turn_++)

#endif
