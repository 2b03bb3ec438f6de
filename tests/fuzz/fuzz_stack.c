/* Any registers and stack, at any place in the C library's code, give a sample a name. */
#include "fuzz.h"

#include "profile/symbols.h"
#include "stack.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static name_table names;
static module_log own_log;
static symbols *known;
static process_symbols *process;

/* Odd words become addresses of code, and even ones of the stack. */
static uint64_t plausible(uint64_t word) {
    return word % 2 ? (uintptr_t)getppid - (1 << 19) + word / 2 % (1 << 20) : 4096 + word % 512 * 4;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!process && (symbols_create(&names, &known) != OUTCOME_OK ||
                     !(process = symbols_open_process(known, getpid(), &own_log))))
        abort();
    uint64_t *words = size >= sizeof(stack_header) ? malloc(size) : NULL;
    if (!words)
        return 0;
    trace_event event = {.kind = EVENT_SAMPLE};
    symbols_locate(process, &event, data, size);
    memcpy(words, data, size);
    for (size_t k = 0; k < size / sizeof *words; k++)
        words[k] = plausible(words[k]);
    stack_header *header = (stack_header *)words;
    header->address = 4096;
    header->traceback_bytes = header->epoch = event.name = 0;
    symbols_locate(process, &event, words, size);
    if (!event.name)
        abort();
    free(words);
    return 0;
}
