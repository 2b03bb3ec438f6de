/* Copying the top of a thread's stack, and noting where code lies, for the profiler to unwind. */
#include "stacks.h"

#include "internal.h"
#include "stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    RED_ZONE = 128,
    /* Only the frames of libraries are needed, up to the first of the user's. */
    PROGRAM_BYTES = 8 << 10,
    LIBRARY_BYTES = 24 << 10,
    TRACEBACK_BYTES = 16 << 10
};

/* Where this thread's own stack may be read. A coroutine's lies elsewhere, and is left alone. */
static THREAD_LOCAL uintptr_t stack_low, stack_high;
static atomic_flag noting = ATOMIC_FLAG_INIT;
static _Atomic bool sent_in_epoch;

typedef struct stack_record {
    trace_event event;
    stack_header header;
    char traceback[];
} stack_record;

static void copy_registers(const mcontext_t *machine, stack_header *header) {
#if defined(__x86_64__)
    static const int order[STACK_REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                               REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                               REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int k = 0; k < STACK_REGISTERS; k++)
        header->registers[k] = (uint64_t)machine->gregs[order[k]];
    header->pc = (uint64_t)machine->gregs[REG_RIP];
#else
    for (int k = 0; k < STACK_POINTER; k++)
        header->registers[k] = machine->regs[k];
    header->registers[STACK_POINTER] = machine->sp;
    header->pc = machine->pc;
#endif
}

static bool send(stack_record *record, const ucontext_t *context, size_t most, bool may_wait) {
    const spool_file *file = atomic_load(&trace_file);
    if (!file)
        return false;
    stack_header *header = &record->header;
    copy_registers(&context->uc_mcontext, header);
    atomic_store(&sent_in_epoch, true);
    header->epoch = file->modules.epoch;
    const uintptr_t start = (header->registers[STACK_POINTER] - RED_ZONE) & ~(uintptr_t)7;
    const size_t bytes = start >= stack_low && start < stack_high ? stack_high - start : 0;
    header->address = start;
    return trace_put(RECORD_EVENT, record, sizeof *record + header->traceback_bytes,
                     (const void *)start, /* NOLINT(performance-no-int-to-ptr) */
                     bytes < most ? bytes : most, may_wait);
}

bool stack_send_sample(const trace_event *event, const ucontext_t *context) {
    stack_record record = {.event = *event};
    return send(&record, context, event->type == IN_PROGRAM ? PROGRAM_BYTES : LIBRARY_BYTES, false);
}

void hr_trace_send_with_site(const trace_event *event) {
    const int error = errno;
    stack_record *record = hr_trace_active() ? malloc(sizeof *record + TRACEBACK_BYTES) : NULL;
    ucontext_t context = {0};
    if (record && getcontext(&context) == 0) {
        const size_t text = python_traceback(record->traceback, TRACEBACK_BYTES);
        *record = (stack_record){*event, {.traceback_bytes = (uint32_t)text}};
        /* Where Python gives a line, its frameworks' deep stacks are not worth copying. */
        send(record, &context, text ? LIBRARY_BYTES : MAX_PAYLOAD_BYTES - sizeof record->header,
             true);
    } else {
        hr_trace_send(event);
    }
    free(record);
    errno = error;
}

static void note_modules(void) {
    spool_file *file = atomic_load(&trace_file);
    if (!file || atomic_flag_test_and_set(&noting))
        return;
    const int error = errno;
    int cancelling = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    modules_note(&file->modules, "/proc/self/maps", file->modules.epoch);
    pthread_setcancelstate(cancelling, NULL);
    errno = error;
    atomic_flag_clear(&noting);
}

static void note_modules_if_used(void) {
    if (atomic_exchange(&sent_in_epoch, false))
        note_modules();
}

TRACE_EXPORT int dlclose(void *handle) {
    static int (*next)(void *);
    if (!next)
        FIND_NEXT(next, "dlclose");
    note_modules_if_used();
    const int result = next(handle);
    spool_file *file = atomic_load(&trace_file);
    if (file)
        file->modules.epoch++;
    return result;
}

static void find_stack(void) {
    /* With no limit set, the first thread's stack is said to reach down to the heap. */
    const size_t most = (size_t)16 << 30;
    pthread_attr_t attributes;
    void *low = NULL;
    size_t bytes = 0;
    if (stack_high || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &low, &bytes) == 0) {
        stack_high = ((uintptr_t)low + bytes) & ~(uintptr_t)7;
        stack_low = bytes > most ? stack_high - most : (uintptr_t)low;
    }
    pthread_attr_destroy(&attributes);
}

static void forked(void) {
    atomic_flag_clear(&noting);
}

const trace_part stacks_part = {.process_began = note_modules,
                                .forked = forked,
                                .thread_began = find_stack,
                                .process_ending = note_modules_if_used};
