/* An event's payload: a thread's registers, and then the top of its stack. The profiler unwinds it,
 * so a wrong unwind table or a held lock cannot hurt the program. */
#ifndef TRACE_STACK_H
#define TRACE_STACK_H

#include <stdint.h>

/* By their DWARF numbers. */
#if defined(__x86_64__)
enum { STACK_POINTER = 7, STACK_REGISTERS = 17 };
#elif defined(__aarch64__)
enum { STACK_POINTER = 31, STACK_REGISTERS = 32 };
#else
#error "headroom profile knows the registers of x86-64 and AArch64 alone"
#endif

typedef struct stack_header {
    uint64_t pc, registers[STACK_REGISTERS];
    uint64_t address;         /* of the first byte that was copied */
    uint32_t traceback_bytes; /* of CPython's text, between this and the stack's bytes */
    uint32_t epoch;           /* see modules.h */
} stack_header;

#endif
