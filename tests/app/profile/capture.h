/* A file of all that an observer was told: notes, each a header and the bytes of one struct. It
 * holds for as long as those structs keep their layout. */
#ifndef TESTS_APP_PROFILE_CAPTURE_H
#define TESTS_APP_PROFILE_CAPTURE_H

#include "profile/watch.h"

typedef enum note_kind {
    NOTE_BEGIN,   /* an int64_t */
    NOTE_NAME,    /* the next name's text; `about` is its parent */
    NOTE_PROCESS, /* a watched_process, whenever its rank or its devices change */
    NOTE_EVENT,   /* a trace_event; `about` is its process */
    NOTE_ENDED,   /* a watched_process */
    NOTE_RESULT   /* a watch_result */
} note_kind;

typedef struct note_header {
    uint16_t kind, bytes;
    uint32_t about;
} note_header;

enum { MAX_CAPTURED_PROCESSES = 1024 };

#endif
