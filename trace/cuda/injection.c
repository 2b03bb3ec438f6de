/* The driver calls InitializeInjection as it starts, having found it by CUDA_INJECTION64_PATH. */
#include "cuda/layer.h"

#include <stdio.h>
#include <string.h>

TRACE_EXPORT int InitializeInjection(void);

void layer_report(notice_type type, const char *consequence) {
    char sentence[768];
    snprintf(sentence, sizeof sentence, "%s: %s", consequence, cupti_failure());
    hr_trace_notice(type, sentence, 0);
}

static void on_new_context(CUcontext context) {
    replay_note_context();
    uint32_t ordinal = 0;
    if (cupti.GetDeviceId(context, &ordinal) != CUPTI_SUCCESS)
        return;
    trace_device gpu = {.ordinal = (int32_t)ordinal};
    const struct {
        int32_t *value;
        CUdevice_attribute attribute;
    } wanted[] = {
        {&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&gpu.units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&gpu.clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&gpu.memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {&gpu.memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {&gpu.coherent_link, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES},
        {&gpu.unit_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {&gpu.unit_blocks, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
        {&gpu.unit_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
        {&gpu.unit_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    };
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        driver.DeviceGetAttribute(wanted[i].value, wanted[i].attribute, gpu.ordinal);
    CUuuid uuid = {0};
    size_t bytes = 0;
    driver.DriverGetVersion(&gpu.driver_version);
    driver.DeviceGetName(gpu.model, sizeof gpu.model, gpu.ordinal);
    driver.DeviceGetPCIBusId(gpu.pci_address, sizeof gpu.pci_address, gpu.ordinal);
    driver.DeviceGetUuid_v2(&uuid, gpu.ordinal);
    driver.DeviceTotalMem_v2(&bytes, gpu.ordinal);
    memcpy(gpu.uuid, uuid.bytes, sizeof gpu.uuid);
    gpu.memory_bytes = bytes;
    hr_trace_describe_device(&gpu);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data) {
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        calls_on_driver(id, data);
    else if (domain != CUPTI_CB_DOMAIN_RESOURCE)
        return;
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        on_new_context(((const CUpti_ResourceData *)data)->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        replay_forget(((const CUpti_ResourceData *)data)->context);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        calls_on_graph_node();
}

static bool subscribe(void) {
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                                                 CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED};
    CUpti_SubscriberHandle subscriber = NULL;
    if (!cupti_ok(cupti.Subscribe(&subscriber, on_callback, NULL), "attach to the program"))
        return false;
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        if (!cupti_ok(cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]),
                      "watch contexts"))
            return false;
    return calls_start(subscriber);
}

/* It always gives success: the program must run, traced or not. */
int InitializeInjection(void) {
    if (!hr_trace_active())
        return 1;
    const uint8_t state = hr_trace_thread.state;
    hr_trace_thread.state = IN_PROFILER;
    if (!cupti_open_tracing() || !subscribe() || !activity_start())
        layer_report(NOTICE_NO_GPU_TRACE, "the GPU's work was not recorded");
    hr_trace_thread.state = state;
    return 1;
}
