/* Setting the text that hr_error_message gives. */
#ifndef LIB_CORE_ERROR_H
#define LIB_CORE_ERROR_H

#include <headroom/status.h>

enum { HR_ERROR_TEXT_BYTES = 512 };

/* The arguments may include hr_error_message(). */
void hr_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the text and gives `status`. A macro, so that static analysis sees the status. */
#define HR_FAIL(status, ...) (hr_error_set(__VA_ARGS__), (hr_status)(status))

#define HR_OUT_OF_MEMORY() HR_FAIL(HR_ERROR_MEMORY, "out of host memory")

/* Return on failure. Only for functions that own nothing at that point. */
#define HR_TRY(call)                                                                               \
    do {                                                                                           \
        const hr_status tried_ = (call);                                                           \
        if (tried_ != HR_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#define HR_REQUIRE(pointer)                                                                        \
    HR_TRY((pointer) ? HR_OK : HR_FAIL(HR_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer))

#endif
