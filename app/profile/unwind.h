/* From a frame to its caller's, in a copy of a stack. */
#ifndef APP_PROFILE_UNWIND_H
#define APP_PROFILE_UNWIND_H

#include "stack.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct unwinder {
    stack_header state; /* `pc` and the registers are those of the present frame */
    bool returns_here;  /* `pc` follows a call, so the frame is at the byte before */
    const unsigned char *stack;
    size_t bytes;
} unwinder;

/* False at the outermost frame, at the end of the copy, or if the rules make no sense. */
bool unwind_step(unwinder *at, Dwarf_Frame *rules);

#endif
