/* The texts that NVTX is given. */
#ifndef TRACE_CORE_NVTX_LABELS_H
#define TRACE_CORE_NVTX_LABELS_H

#include "tally.h"

#include <wchar.h>

typedef struct wide_buffer {
    char bytes[1024];
} wide_buffer;

HOT label narrow_label(const char *text) {
    return text ? label_of(text, strlen(text)) : label_of("", 0);
}

/* As UTF-8, whatever the locale, and cut to fit the buffer. */
label wide_label(const wchar_t *text, wide_buffer *buffer);

/* The process's one lasting copy, for a domain or a registered string. When the memory for those is
 * used up, new ones share a copy that says so. */
const label *keep_label(label given);

#endif
