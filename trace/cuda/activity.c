/* CUPTI's records of what the GPU did, sent on as events. The structs are the oldest that CUDA 12
 * has; later versions only add to their ends. */
#include "cuda/layer.h"

#include <stdlib.h>

enum { SMALLEST_BUFFER = 8 << 10, LARGEST_BUFFER = 1 << 20 };

/* Work that had not finished when the process ended has no times, nor has a counted kernel. */
static void send_work(trace_event event, uint64_t start, uint64_t end, uint64_t graph_node) {
    event.start = (int64_t)start;
    event.end = (int64_t)end;
    event.flags |= graph_node ? FLAG_IN_GRAPH : 0;
    if (start != 0 && end >= start)
        hr_trace_send(&event);
}

static void on_kernel(const CUpti_ActivityKernel9 *k) {
    const trace_event event = {
        .kind = EVENT_KERNEL,
        .device = (uint8_t)k->deviceId,
        .lane = k->streamId,
        .name = hr_trace_name(k->name ? k->name : "(unnamed)", 0),
        .correlation = k->correlationId,
        .kernel = {.grid = {(uint32_t)k->gridX, (uint32_t)k->gridY, (uint32_t)k->gridZ},
                   .block = {(uint16_t)k->blockX, (uint16_t)k->blockY, (uint16_t)k->blockZ},
                   .registers = k->registersPerThread,
                   .shared_bytes = (uint32_t)(k->staticSharedMemory + k->dynamicSharedMemory)}};
    send_work(event, k->start, k->end, k->graphNodeId);
}

static copy_type direction_of(uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return COPY_ON_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return COPY_PEER;
    default:
        return COPY_ON_DEVICE;
    }
}

static void on_copy(const CUpti_ActivityMemcpy5 *c) {
    const bool pageable = c->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                          c->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    const trace_event event = {.kind = EVENT_COPY,
                               .type = (uint8_t)direction_of(c->copyKind),
                               .flags = pageable ? FLAG_PAGEABLE : 0,
                               .device = (uint8_t)c->deviceId,
                               .lane = c->streamId,
                               .correlation = c->correlationId,
                               .memory.bytes = c->bytes};
    send_work(event, c->start, c->end, c->graphNodeId);
}

static void on_peer_copy(const CUpti_ActivityMemcpyPtoP4 *c) {
    const trace_event event = {.kind = EVENT_COPY,
                               .type = COPY_PEER,
                               .device = (uint8_t)c->deviceId,
                               .lane = c->streamId,
                               .correlation = c->correlationId,
                               .memory.bytes = c->bytes};
    send_work(event, c->start, c->end, c->graphNodeId);
}

static void on_fill(const CUpti_ActivityMemset4 *f) {
    const trace_event event = {.kind = EVENT_FILL,
                               .device = (uint8_t)f->deviceId,
                               .lane = f->streamId,
                               .correlation = f->correlationId,
                               .memory.bytes = f->bytes};
    send_work(event, f->start, f->end, f->graphNodeId);
}

static memory_type memory_type_of(CUpti_ActivityMemoryKind kind) {
    if (kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ||
        kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC)
        return MEMORY_MANAGED;
    return kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED || kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
               ? MEMORY_PINNED
               : MEMORY_DEVICE;
}

static void on_memory(const CUpti_ActivityMemory3 *m) {
    const bool freed = m->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    const trace_event event = {.kind = freed ? EVENT_FREE : EVENT_ALLOCATE,
                               .type = (uint8_t)memory_type_of(m->memoryKind),
                               .device = (uint8_t)m->deviceId,
                               .correlation = m->correlationId,
                               .memory = {.bytes = m->bytes, .device_address = m->address}};
    send_work(event, m->timestamp, m->timestamp, 0);
}

static void on_paging(const CUpti_ActivityUnifiedMemoryCounter2 *p) {
    trace_event event = {.kind = EVENT_PAGING, .device = (uint8_t)p->srcId};
    switch (p->counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
        event.type = PAGING_TO_DEVICE;
        event.device = (uint8_t)p->dstId;
        event.paging.bytes = p->value;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
        event.type = PAGING_TO_HOST;
        event.paging.bytes = p->value;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
        event.type = FAULTS_ON_DEVICE;
        event.paging.faults = p->value;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT: /* one, with no end */
        event.type = FAULTS_ON_HOST;
        event.device = ON_HOST;
        event.paging.faults = 1;
        break;
    default:
        return;
    }
    send_work(event, p->start, event.type == FAULTS_ON_HOST ? p->start : p->end, 0);
}

static void on_record(const void *record) {
    switch (((const CUpti_Activity *)record)->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        on_kernel(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        on_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        on_peer_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        on_fill(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        on_memory(record);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        on_paging(record);
        break;
    default:
        break;
    }
}

/* CUPTI keeps a buffer for as long as any of its work is in flight, which in a busy program is
 * until it is full. So buffers are sized to fill in about a flush period: a crash then loses
 * little. */
static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    static _Thread_local size_t size = SMALLEST_BUFFER;
    static _Thread_local int64_t last;
    const int64_t now = trace_now();
    if (now - last < FLUSH_PERIOD_NS / 4 && size < LARGEST_BUFFER)
        size *= 2;
    else if (now - last > 2 * FLUSH_PERIOD_NS && size > SMALLEST_BUFFER)
        size /= 2;
    last = now;
    *buffer = malloc(size);
    *bytes = *buffer ? size : 0;
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t filled) {
    (void)bytes;
    const uint8_t state = hr_trace_thread.state;
    hr_trace_thread.state = IN_PROFILER;
    CUpti_Activity *record = NULL;
    while (filled > 0 && cupti.ActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS)
        on_record(record);
    free(buffer);
    size_t dropped = 0;
    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0)
        hr_trace_notice(NOTICE_DROPPED, "CUPTI records", (double)dropped);
    hr_trace_thread.state = state;
}

static uint64_t timestamp(void) {
    return (uint64_t)trace_now();
}

static const CUpti_ActivityKind traced[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

enum { TRACED = sizeof traced / sizeof *traced };

bool activity_start(void) {
    static const char what[] = "start tracing";
    if (!cupti_ok(cupti.ActivityRegisterTimestampCallback(timestamp), what) ||
        !cupti_ok(cupti.ActivityRegisterCallbacks(give_buffer, take_buffer), what))
        return false;
    for (size_t i = 0; i < TRACED; i++)

        if (!cupti_ok(cupti.ActivityEnable(traced[i]), what))
            return false;
    return flush_start();
}

void activity_stop(void) {
    for (size_t i = 0; i < TRACED; i++)
        cupti.ActivityDisable(traced[i]);
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void activity_watch_paging(void) {
    static const CUpti_ActivityUnifiedMemoryCounterKind kinds[] = {
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT};
    enum { KINDS = sizeof kinds / sizeof *kinds };
    static const char what[] = "watch managed memory";

    CUpti_ActivityUnifiedMemoryCounterConfig wanted[KINDS];
    for (size_t i = 0; i < KINDS; i++)
        wanted[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
            .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
            .kind = kinds[i],
            .enable = 1};
    if (!cupti_ok(cupti.ActivityConfigureUnifiedMemoryCounter(wanted, KINDS), what) ||
        !cupti_ok(cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER), what))
        layer_report(NOTICE_WARNING, "the paging of managed memory was not recorded");
}
