/* Which driver functions are recorded. They are found by name, so that one table serves every
 * version of each. The runtime's calls are seen as the driver calls that they make. */
#include "cuda/layer.h"

#include <stdio.h>
#include <string.h>

/* The first that matches counts. A name that ends in * is a prefix. */
static const struct rule {
    const char *name;
    call_type type;
    call_form form;
} rules[] = {
    {"cuLaunchKernel", CALL_LAUNCH, FORM_LAUNCH},
    {"cuLaunchCooperativeKernel", CALL_LAUNCH, FORM_LAUNCH},
    {"cuLaunchKernelEx", CALL_LAUNCH, FORM_LAUNCH_CONFIG},
    {"cuGraphLaunch", CALL_GRAPH_LAUNCH, FORM_PLAIN},
    {"cuMemcpyHtoD*", CALL_COPY, FORM_TO_DEVICE},
    {"cuMemcpyDtoH*", CALL_COPY, FORM_TO_HOST},
    {"cuMemcpyDtoD*", CALL_COPY, FORM_UNIFIED},
    {"cuMemcpy", CALL_COPY, FORM_UNIFIED},
    {"cuMemcpyAsync", CALL_COPY, FORM_UNIFIED},
    {"cuMemcpy*", CALL_COPY, FORM_PLAIN},
    {"cuMemset*", CALL_FILL, FORM_PLAIN},
    {"cuCtxSynchronize", CALL_WAIT, FORM_PLAIN},
    {"cuStreamSynchronize", CALL_WAIT, FORM_PLAIN},
    {"cuEventSynchronize", CALL_WAIT, FORM_PLAIN},
    {"cuMemAlloc*", CALL_ALLOCATE, FORM_PLAIN},
    {"cuMemHostAlloc", CALL_ALLOCATE, FORM_PLAIN},
    {"cuMemHostRegister", CALL_ALLOCATE, FORM_PLAIN},
    {"cuMemCreate", CALL_ALLOCATE, FORM_PLAIN},
    {"cuMemFree*", CALL_FREE, FORM_PLAIN},
    {"cuMemHostUnregister", CALL_FREE, FORM_PLAIN},
    {"cuMemRelease", CALL_FREE, FORM_PLAIN},
    {"cuDevicePrimaryCtxRetain", CALL_SET_UP, FORM_NEW_CONTEXT},
    {"cuCtxCreate", CALL_SET_UP, FORM_NEW_CONTEXT},
    {"cuModuleLoad*", CALL_SET_UP, FORM_PLAIN},
    {"cuLibraryLoad*", CALL_SET_UP, FORM_PLAIN},
    {"cuGraphInstantiate*", CALL_SET_UP, FORM_PLAIN},
    {"cuStreamBeginCapture*", CALL_SET_UP, FORM_CAPTURE_BEGIN},
    {"cuStreamEndCapture", CALL_SET_UP, FORM_CAPTURE_END},
};

static bool matches(const char *pattern, const char *name) {
    const size_t length = strcspn(pattern, "*");
    return strncmp(pattern, name, length) == 0 && (pattern[length] || !name[length]);
}

call_kind call_classify(const char *function) {
    call_kind kind = {0};
    snprintf(kind.name, sizeof kind.name, "%.*s", (int)strcspn(function, "_"), function);
    for (const struct rule *r = rules; r < rules + sizeof rules / sizeof *rules; r++) {
        if (!matches(r->name, kind.name))
            continue;
        kind.type = (uint8_t)r->type;
        kind.form = (uint8_t)r->form;
        kind.flags = r->type == CALL_COPY && !strstr(kind.name, "Async") ? FLAG_BLOCKING : 0;
        break;
    }
    /* The first versions of these took 32-bit sizes and addresses. */
    if (matches("cuMemcpyHtoD*", function) || matches("cuMemcpyDto*", function))
        kind.form = strstr(function, "_v2") ? kind.form : FORM_PLAIN;
    return kind;
}
