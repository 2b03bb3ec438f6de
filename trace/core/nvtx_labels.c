#include "nvtx_labels.h"

#include <stdlib.h>

enum { BUCKETS = 4096, MOST_KEPT_BYTES = 16 << 20 };

typedef struct kept_label {
    label head;
    struct kept_label *next;
    char text[];
} kept_label;

static size_t encode(uint32_t point, char *bytes) {
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        point = 0xfffd;
    const size_t count = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = count - 1; i > 0; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3f));
    bytes[0] = (char)(count == 1 ? point : (0xff00U >> count | point) & 0xff);
    return count;
}

label wide_label(const wchar_t *text, wide_buffer *buffer) {
    size_t length = 0;
    for (; text && *text && length + 4 <= sizeof buffer->bytes; text++)
        length += encode((uint32_t)*text, buffer->bytes + length);
    return label_of(buffer->bytes, length);
}

static kept_label *copy_label(label given, kept_label *next) {
    static size_t kept_bytes;
    const size_t length = given.length < LONGEST_TRACED_NAME ? given.length : LONGEST_TRACED_NAME;
    kept_label *made = kept_bytes < MOST_KEPT_BYTES ? malloc(sizeof *made + length) : NULL;
    if (!made)
        return NULL;
    kept_bytes += sizeof *made + length;
    made->head = (label){memcpy(made->text, given.text, length), length, given.hash};
    made->next = next;
    return made;
}

const label *keep_label(label given) {
    static const label too_many = {"(too many NVTX strings)", sizeof "(too many NVTX strings)" - 1,
                                   1};
    static kept_label *_Atomic buckets[BUCKETS];
    kept_label *_Atomic *bucket = &buckets[given.hash % BUCKETS];
    tally_lock();
    kept_label *found = *bucket;
    while (found && found->head.hash != given.hash)
        found = found->next;
    if (!found && (found = copy_label(given, *bucket)))
        *bucket = found;
    tally_unlock();
    return found ? &found->head : &too_many;
}
