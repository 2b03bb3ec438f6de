/* The lines of source behind an address, through the functions that were inlined there. */
#ifndef APP_PROFILE_SOURCE_LINES_H
#define APP_PROFILE_SOURCE_LINES_H

#include "profile/code_file.h"

enum { MAX_INLINED = 64 };

/* Its texts last as long as the file is open. */
typedef struct source_frame {
    const char *symbol, *path; /* either may be NULL */
    int line;
    bool inlined;
} source_frame;

/* Innermost first. Gives their number: at least 1, as the last is the function that was called. */
size_t source_frames(code_file *file, uint64_t address, source_frame frames[MAX_INLINED]);

#endif
