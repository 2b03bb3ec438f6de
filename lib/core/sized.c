#include "core/sized.h"

#include "core/error.h"

#include <string.h>

static hr_status read_size(const char *type, const void *given, size_t *size) {
    memcpy(size, given, sizeof *size);
    if (*size < sizeof *size)
        return HR_FAIL(HR_ERROR_ARGUMENT, "set %s.size to the struct's size", type);
    return HR_OK;
}

hr_status hr_sized_read(const char *type, const void *given, size_t index, void *whole,
                        size_t bytes) {
    size_t size = 0;
    memset(whole, 0, bytes);
    if (!given)
        return HR_OK;
    HR_TRY(read_size(type, given, &size));
    const char *element = (const char *)given + index * size;
    memcpy(whole, element, size < bytes ? size : bytes);
    for (size_t i = bytes; i < size; i++)
        if (element[i] != 0)
            return HR_FAIL(HR_ERROR_UNAVAILABLE, "in %s, an option is set that Headroom %s lacks",
                           type, hr_version());
    return HR_OK;
}

hr_status hr_sized_write(const char *type, void *given, const void *whole, size_t bytes) {
    size_t size = 0;
    HR_TRY(read_size(type, given, &size));
    size = size < bytes ? size : bytes;
    memcpy(given, whole, size);
    memcpy(given, &size, sizeof size);
    return HR_OK;
}
