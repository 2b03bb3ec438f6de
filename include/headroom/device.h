/* Devices, memory, streams, events, graphs and kernel launches.
 *
 * A device may be shared between threads. A stream, with its graphs, serves one thread at a time.
 * No call is collective, and only hr_device_make_current changes the caller's current GPU context.
 * A call that "queues" may return before the work is done: what it reads and writes must stay
 * valid, and untouched by the host, until the stream has been waited on. Destroy a device's objects
 * before the device.
 *
 * Where a parameter is memory that kernels must reach, a host pointer that the GPU cannot reach is
 * HR_ERROR_ARGUMENT, or on `debug` HR_ERROR_DEVICE from the next wait. Only `debug` checks the
 * pointers within a kernel's arguments, and a page that was reachable until something other than
 * hr_free released it. */
#ifndef HEADROOM_DEVICE_H
#define HEADROOM_DEVICE_H

#include <headroom/kernel_abi.h>
#include <headroom/status.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hr_device hr_device;
typedef struct hr_stream hr_stream;
typedef struct hr_event hr_event;
typedef struct hr_graph hr_graph;

/* ---- Devices ---- */

typedef enum hr_device_kind {
    HR_DEVICE_CPU = 0,
    HR_DEVICE_DEBUG = 1, /* the CPU acting as a hostile GPU, with every access checked */
    HR_DEVICE_CUDA = 2,
    HR_DEVICE_HIP = 3
} hr_device_kind;

/* Set `size` to sizeof(hr_device_options). Zero in any other field means the default. */
typedef struct hr_device_options {
    size_t size;
    /* cpu: "baseline", "avx2" or "avx512". Default: HEADROOM_CPU_ISA, else the best there is. */
    const char *isa;
    /* cpu: threads that run a kernel. Default: OpenMP's. */
    int64_t threads;
} hr_device_options;

/* Set `size` to sizeof(hr_device_info) before asking. The device owns the text. */
typedef struct hr_device_info {
    size_t size;
    hr_device_kind kind;
    int32_t units;            /* CPU threads, or GPU multiprocessors */
    const char *name;         /* "cpu", "debug", "cuda:0" */
    const char *model;        /* "NVIDIA H200" */
    const char *architecture; /* "avx512", "sm_90" */
    const char *pci_address;  /* "0000:3b:00.0", or "" */
    uint64_t memory_total;    /* bytes; on the host, within the cgroup's limit */
    uint64_t memory_free;     /* bytes that could be allocated now */
} hr_device_info;

/* How many devices of a kind this process sees. Where there is none, HR_ERROR_UNAVAILABLE, with a
 * message that says why. Starts the GPU's driver. */
HR_API_ hr_status hr_device_count(hr_device_kind kind, int32_t *count);

/* Opens "cpu", "debug", "cuda:N" or "hip:N". `options` may be NULL. A GPU may be opened more than
 * once. It works in the calling thread's current context if that is on the same GPU, in which case
 * the context must outlive the device, and otherwise in the GPU's primary context. The caller
 * closes the device. Blocks. */
HR_API_ hr_status hr_device_open(const char *name, const hr_device_options *options,
                                 hr_device **device);

/* Makes the device's CUDA context the calling thread's current one, so that an OpenMP or OpenACC
 * runtime which starts later shares its memory and streams. A primary context then lasts as long as
 * the process. HR_ERROR_ARGUMENT if another context of that GPU is current. An AMD GPU becomes the
 * thread's current HIP device. On `cpu` and `debug` it does nothing. */
HR_API_ hr_status hr_device_make_current(hr_device *device);

/* Accepts NULL. Blocks. */
HR_API_ void hr_device_close(hr_device *device);

/* Fills `info` up to its `size`, and lowers that if this library knows fewer fields. Does not wait
 * for queued work. */
HR_API_ hr_status hr_device_describe(hr_device *device, hr_device_info *info);

/* ---- Memory ---- */

typedef enum hr_memory_kind {
    HR_MEMORY_DEVICE = 0, /* for kernels; the host reaches it by copies alone */
    HR_MEMORY_PINNED = 1, /* host memory for fast copies; not for kernels */
    HR_MEMORY_MAPPED = 2, /* host memory that kernels reach too, at the same address */
    HR_MEMORY_MANAGED = 3 /* moves on demand; each at most the free device memory */
} hr_memory_kind;

/* Allocates uninitialised memory, aligned to 256 bytes; NULL for 0 bytes. The caller frees it with
 * hr_free. Every call also takes memory that the caller got elsewhere, from cudaMalloc say, or on
 * `cpu` from malloc. May block. */
HR_API_ hr_status hr_alloc(hr_device *device, hr_memory_kind kind, uint64_t bytes, void **memory);

/* Frees what hr_alloc gave on this device. Accepts NULL. Work that uses the memory must be done. */
HR_API_ void hr_free(hr_device *device, void *memory);

/* Queues a copy between any two ranges, host or device, that do not overlap. May block when one is
 * ordinary (pageable) host memory. */
HR_API_ hr_status hr_copy(hr_stream *stream, void *to, const void *from, uint64_t bytes);

/* Queues the setting of every byte of a range that kernels can reach. */
HR_API_ hr_status hr_fill(hr_stream *stream, void *to, uint8_t value, uint64_t bytes);

/* ---- Streams: work on one runs in order; two are ordered only by events ---- */

/* The caller destroys the stream. It is not ordered against a GPU's default stream. */
HR_API_ hr_status hr_stream_create(hr_device *device, hr_stream **stream);

/* Wraps the caller's cudaStream_t or hipStream_t; NULL is the default stream, and the only value
 * that `cpu` and `debug` take. The caller still owns `native`, and destroys the wrapper first. */
HR_API_ hr_status hr_stream_wrap(hr_device *device, void *native, hr_stream **stream);

/* Waits for the stream's work, then frees it. Accepts NULL. */
HR_API_ void hr_stream_destroy(hr_stream *stream);

/* The cudaStream_t or hipStream_t beneath, still owned as before; NULL on `cpu` and `debug`. */
HR_API_ void *hr_stream_native(const hr_stream *stream);

/* Blocks until the stream's work is done, and reports a fault in that work. */
HR_API_ hr_status hr_stream_wait(hr_stream *stream);

/* Queues a wait: later work on `stream` starts after the latest recording of `event`, which
 * belongs to a device of the same kind. */
HR_API_ hr_status hr_stream_after(hr_stream *stream, hr_event *event);

/* ---- Events ---- */

/* The caller destroys the event. */
HR_API_ hr_status hr_event_create(hr_device *device, hr_event **event);

/* Accepts NULL. Waits already queued still hold. */
HR_API_ void hr_event_destroy(hr_event *event);

/* Queues a mark, after the work so far on a stream of the event's device. */
HR_API_ hr_status hr_event_record(hr_event *event, hr_stream *stream);

/* Blocks until the latest mark has been reached. Returns at once if there is none. */
HR_API_ hr_status hr_event_wait(hr_event *event);

/* Blocks until both marks have been reached, and gives the device's time between them. */
HR_API_ hr_status hr_event_seconds(hr_event *start, hr_event *stop, double *seconds);

/* ---- Graphs: record launches, copies and fills once, and replay them for less ---- */

/* From here to hr_graph_end the stream's work is recorded, not run. Arguments are saved by value.
 * Waits and events are refused meanwhile, and host ranges must come from hr_alloc. */
HR_API_ hr_status hr_graph_begin(hr_stream *stream);

/* Ends the recording. The caller destroys the graph, before its stream. */
HR_API_ hr_status hr_graph_end(hr_stream *stream, hr_graph **graph);

/* Queues the recorded work on the stream that it was recorded from. */
HR_API_ hr_status hr_graph_launch(hr_graph *graph);

/* Accepts NULL. Launches already queued still run; on an AMD GPU it waits for the stream. */
HR_API_ void hr_graph_destroy(hr_graph *graph);

/* ---- Kernels: see headroom/kernel.h ---- */

/* Loads a kernel now, so that its first launch does not. HR_ERROR_UNAVAILABLE if it has no code
 * for this device. A kernel must stay in memory while the device is open. Blocks. */
HR_API_ hr_status hr_kernel_load(hr_device *device, const hr_kernel *kernel);

/* Queues a kernel over `count` indices, or blocks for a block kernel. `args` is a host pointer to
 * its argument struct, which is copied before the call returns; the pointers in it are ones that
 * kernels can reach. */
HR_API_ hr_status hr_launch(hr_stream *stream, const hr_kernel *kernel, int64_t count,
                            const void *args, size_t args_bytes);

/* Queues a reduction kernel over `count` indices, likewise. `result` is memory that kernels can
 * reach. The order of combination depends on `count` alone, so every device and thread count
 * combines alike. */
HR_API_ hr_status hr_reduce(hr_stream *stream, const hr_kernel *kernel, int64_t count,
                            const void *args, size_t args_bytes, void *result, size_t result_bytes);

#endif
