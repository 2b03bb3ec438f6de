/* NVTX's ranges. Each library that embeds NVTX finds this one through NVTX_INJECTION64_PATH, and
 * has it fill in a table of its own. What is left out of that table does nothing. */
#include "nvtx_labels.h"
#include "nvtx_overlaps.h"
#include "ranges.h"

#include <nvtx3/nvToolsExt.h>

/* A domain's handle, and a registered string's, is a kept label. */
HOT const label *stack_of(nvtxDomainHandle_t domain) {
    return domain ? (const label *)domain : &default_domain;
}

HOT tally_key key_of(const label *stack, label name, uint32_t parent) {
    return (tally_key){.name = name,
                       .domain = stack == &default_domain ? NULL : stack,
                       .parent = parent,
                       .type = SPAN_NVTX};
}

HOT label message_of(const nvtxEventAttributes_t *attributes, wide_buffer *buffer) {
    if (!attributes || attributes->size < offsetof(nvtxEventAttributes_t, message) + sizeof(void *))
        return narrow_label(NULL);
    const nvtxMessageValue_t message = attributes->message;
    switch (attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return narrow_label(message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return wide_label(message.unicode, buffer);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return message.registered ? *(const label *)message.registered : narrow_label(NULL);
    default:
        return narrow_label(NULL);
    }
}

/* ---- Push and pop give the range's level in its domain, from 0 ---- */

HOT int push(const label *stack, label name) {
    tally_thread *thread = tally_thread_here();
    if (RARELY(!thread))
        return NVTX_NO_PUSH_POP_TRACKING;
    const range_frame *outer = range_innermost(thread, stack);
    const int level = (outer ? outer->level + 1 : 0) + (int)thread->too_deep;
    if (!range_has_room(thread, stack))
        return level;
    const uint32_t parent = is_users(stack) ? thread->top->users : outer ? outer->time.of->name : 0;
    const tally_key key = key_of(stack, name, parent);
    range_frame *frame = range_push(thread, stack, name.hash, tally_find(thread, &key));
    if (frame)
        frame->level = level;
    return level;
}

static int pop_in(nvtxDomainHandle_t domain) {
    tally_thread *thread = tally_thread_here();
    if (RARELY(!thread))
        return NVTX_NO_PUSH_POP_TRACKING;
    const int64_t now = read_ticks(tallying.by_counter);
    range_frame *frame = range_innermost(thread, stack_of(domain));
    const int level = frame ? frame->level : -1;
    if (RARELY(thread->too_deep))
        return level + (int)thread->too_deep--;
    if (RARELY(!frame)) {
        range_complain(&default_domain,
                       "An nvtxRangePop was ignored: no range was open on its thread.");
        return -1;
    }
    interval_end(thread, &frame->time, now);
    range_remove(thread, frame);
    return level;
}

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes) {
    wide_buffer buffer;
    return push(stack_of(domain), message_of(attributes, &buffer));
}

static int push_narrow(const char *text) {
    return push(&default_domain, narrow_label(text));
}

static int push_wide(const wchar_t *text) {
    return push_in(NULL, &(nvtxEventAttributes_t){.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                  .messageType = NVTX_MESSAGE_TYPE_UNICODE,
                                                  .message.unicode = text});
}

static int push_described(const nvtxEventAttributes_t *attributes) {
    return push_in(NULL, attributes);
}

static int pop(void) {
    return pop_in(NULL);
}

/* ---- Start and end ---- */

static nvtxRangeId_t start(const label *stack, label name) {
    const tally_key key = key_of(stack, name, 0);
    return overlap_start(&key);
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes) {
    wide_buffer buffer;
    return start(stack_of(domain), message_of(attributes, &buffer));
}

static nvtxRangeId_t start_narrow(const char *text) {
    return start(&default_domain, narrow_label(text));
}

static nvtxRangeId_t start_wide(const wchar_t *text) {
    wide_buffer buffer;
    return start(&default_domain, wide_label(text, &buffer));
}

static nvtxRangeId_t start_described(const nvtxEventAttributes_t *attributes) {
    return start_in(NULL, attributes);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    (void)domain;
    overlap_end(id);
}

/* ---- Domains and strings last as long as the process ---- */

static nvtxDomainHandle_t domain_narrow(const char *text) {
    return (nvtxDomainHandle_t)keep_label(narrow_label(text));
}

static nvtxDomainHandle_t domain_wide(const wchar_t *text) {
    wide_buffer buffer;
    return (nvtxDomainHandle_t)keep_label(wide_label(text, &buffer));
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *text) {
    (void)domain;
    return (nvtxStringHandle_t)domain_narrow(text);
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text) {
    (void)domain;
    return (nvtxStringHandle_t)domain_wide(text);
}

/* The conditional has the compiler compare our function's type with NVTX's. */
#define HANDLER(module, name, function)                                                            \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name,                                      \
            (NvtxFunctionPointer)(1 ? (function) : (nvtx##name##_impl_fntype)NULL)                 \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    HANDLER(CORE, RangePushA, push_narrow),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePushEx, push_described),
    HANDLER(CORE, RangePop, pop),
    HANDLER(CORE, RangeStartA, start_narrow),
    HANDLER(CORE, RangeStartW, start_wide),
    HANDLER(CORE, RangeStartEx, start_described),
    HANDLER(CORE, RangeEnd, overlap_end),
    HANDLER(CORE2, DomainRangePushEx, push_in),
    HANDLER(CORE2, DomainRangePop, pop_in),
    HANDLER(CORE2, DomainRangeStartEx, start_in),
    HANDLER(CORE2, DomainRangeEnd, end_in),
    HANDLER(CORE2, DomainCreateA, domain_narrow),
    HANDLER(CORE2, DomainCreateW, domain_wide),
    HANDLER(CORE2, DomainRegisterStringA, register_narrow),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
};

TRACE_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table);

/* Gives 0 to have NVTX do nothing. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    if (!hr_trace_active() || !callbacks || callbacks->struct_size < sizeof *callbacks)
        return 0;
    for (size_t i = 0; i < sizeof handlers / sizeof handlers[0]; i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(handlers[i].module, &table, &size) &&
            handlers[i].id < size && table[handlers[i].id])
            *table[handlers[i].id] = handlers[i].function;
    }
    return 1;
}
