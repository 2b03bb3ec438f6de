/* A library with its own copy of NVTX, and its own domain, as NCCL and cuBLAS have. */
#include <nvtx3/nvToolsExt.h>

__attribute__((visibility("default"))) int library_enter(void), library_leave(void);

static nvtxDomainHandle_t domain;

int library_enter(void) {
    domain = nvtxDomainCreateA("LIB");
    return nvtxDomainRangePushEx(
        domain, &(nvtxEventAttributes_t){
                    .version = NVTX_VERSION,
                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                    .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                    .message.registered = nvtxDomainRegisterStringA(domain, "reduce"),
                });
}

int library_leave(void) {
    return nvtxDomainRangePop(domain);
}
