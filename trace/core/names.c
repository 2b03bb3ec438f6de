/* The process's numbered texts. A text is in the ring before any thread can learn its number. */
#include "internal.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SLOTS = 2 * MAX_TRACED_NAMES,
    MOST_TEXT_BYTES = 64 << 20,
    KEPT_FOR_NOTICES = 256 /* so that a full table can still be reported */
};

typedef struct known_name {
    char *text;
    uint32_t parent, length;
} known_name;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_name known[MAX_TRACED_NAMES + 1];
static _Atomic uint32_t slots[SLOTS], count; /* atomic so that a fork sees whole entries */
static size_t text_bytes;

static uint32_t hash_of(const char *text, size_t length, uint32_t parent) {
    uint64_t hash = parent;
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text + at, length - at < 8 ? length - at : 8);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (uint32_t)(hash >> 32);
}

static _Atomic uint32_t *slot_of(const char *text, size_t length, uint32_t parent) {
    for (uint32_t i = hash_of(text, length, parent);; i++) {
        const known_name *name = &known[slots[i % SLOTS]];
        if (name == known || (name->parent == parent && name->length == length &&
                              memcmp(name->text, text, length) == 0))
            return &slots[i % SLOTS];
    }
}

static void send_name(uint32_t number) {
    const name_record head = {number, known[number].parent};
    trace_put(RECORD_NAME, &head, sizeof head, known[number].text, known[number].length + 1, true);
}

static uint32_t add(const char *text, size_t length, uint32_t parent) {
    const int error = errno;
    char *copy = strndup(text, length);
    errno = error;
    if (!copy)
        return 0;
    known[count + 1] = (known_name){copy, parent, (uint32_t)length};
    text_bytes += length;
    send_name(++count);
    return count;
}

/* 0 if the text is new and there is no room. */
static uint32_t number_of(const char *text, uint32_t parent, bool for_notice) {
    const size_t length = strnlen(text, LONGEST_TRACED_NAME);
    pthread_mutex_lock(&lock);
    _Atomic uint32_t *slot = slot_of(text, length, parent);
    const bool fits =
        for_notice ? count < MAX_TRACED_NAMES
                   : count < MAX_TRACED_NAMES - KEPT_FOR_NOTICES && text_bytes < MOST_TEXT_BYTES;
    if (!*slot && fits)
        *slot = add(text, length, parent);
    const uint32_t number = *slot;
    pthread_mutex_unlock(&lock);
    return number;
}

uint32_t hr_trace_name(const char *text, uint32_t parent) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!text || !hr_trace_active())
        return 0;
    const uint32_t number = number_of(text, parent, false);
    if (number)
        return number;
    if (!atomic_flag_test_and_set(&told))
        hr_trace_notice(NOTICE_WARNING,
                        "A process used more names than can be kept apart; the later ones are "
                        "summed as (others).",
                        0);
    return number_of("(others)", 0, true);
}

void hr_trace_notice(notice_type type, const char *text, double amount) {
    if (!hr_trace_active())
        return;
    const int64_t now = trace_now();
    hr_trace_send(&(trace_event){.kind = EVENT_NOTICE,
                                 .type = (uint8_t)type,
                                 .device = ON_HOST,
                                 .start = now,
                                 .end = now,
                                 .name = number_of(text, 0, true),
                                 .amount = amount});
}

void names_forked(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void names_send_all(void) {
    for (uint32_t number = 1; number <= count; number++)
        send_name(number);
}
