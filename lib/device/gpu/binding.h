/* What differs between GPU vendors. CUDA's and HIP's module APIs have the same calls with the same
 * arguments, so a binding is mostly their names and a few constants. Every call gives the driver's
 * own code, with 0 for success. */
#ifndef LIB_DEVICE_GPU_BINDING_H
#define LIB_DEVICE_GPU_BINDING_H

#include "device/backend.h"
#include "private/headroom_private.h"

typedef struct hr_gpu_calls {
    int (*error_text)(int code, const char **text);
    int (*device_count)(int *count);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int bytes, int device);
    int (*device_pci)(char *address, int bytes, int device);

    int (*primary_retain)(void **context, int device);
    int (*primary_release)(int device);
    int (*context_current)(void **context);
    int (*context_device)(int *device);
    int (*context_push)(void *context);
    int (*context_pop)(void **context);

    int (*memory_info)(size_t *available, size_t *total);
    int (*alloc_device)(void **memory, size_t bytes);
    int (*alloc_host)(void **memory, size_t bytes, unsigned flags);
    int (*alloc_managed)(void **memory, size_t bytes, unsigned flags);
    int (*free_any)(void *memory);
    int (*host_register)(void *memory, size_t bytes, unsigned flags);
    int (*host_unregister)(void *memory);
    int (*host_address)(void **mapped, void *memory, unsigned flags);
    int (*ipc_export)(hr_gpu_handle *handle, void *memory);
    int (*ipc_import)(void **memory, hr_gpu_handle handle, unsigned flags);
    int (*ipc_release)(void *memory);
    int (*peer_possible)(int *possible, int device, int peer);
    int (*peer_enable)(void *peer_context, unsigned flags);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*fill)(void *to, unsigned char value, size_t bytes, void *stream);
    int (*prefetch)(void *memory, size_t bytes, int device, void *stream);

    int (*stream_create)(void **stream, unsigned flags);
    int (*stream_destroy)(void *stream);
    int (*stream_wait)(void *stream);
    int (*stream_after)(void *stream, void *event, unsigned flags);
    int (*event_create)(void **event, unsigned flags);
    int (*event_destroy)(void *event);
    int (*event_record)(void *event, void *stream);
    int (*event_wait)(void *event);
    int (*event_query)(void *event);
    int (*event_milliseconds)(float *milliseconds, void *start, void *stop);

    int (*capture_begin)(void *stream, int mode);
    int (*capture_end)(void *stream, void **graph);
    int (*capture_status)(void *stream, int *status);
    int (*capture_swap_mode)(int *mode);
    int (*graph_instantiate)(void **runnable, void *graph, unsigned long long flags);
    int (*graph_destroy)(void *graph);
    int (*runnable_launch)(void *runnable, void *stream);
    int (*runnable_destroy)(void *runnable);

    int (*module_load)(void **module, const void *image);
    int (*module_unload)(void *module);
    int (*module_function)(void **function, void *module, const char *name);
    int (*function_get)(int *value, int attribute, void *function);
    int (*function_set)(void *function, int attribute, int value);
    int (*occupancy)(int *blocks, void *function, int threads, size_t shared_bytes);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
} hr_gpu_calls;

typedef struct hr_gpu_binding {
    hr_gpu_calls call;
    struct {
        unsigned host_portable, host_mapped, managed_global, stream_non_blocking;
        unsigned register_mapped, ipc_peer_access, event_untimed, event_sleeping;
        int capture_relaxed, host_as_device, not_ready, peer_already, too_many_peers;
        int dynamic_shared_limit, source_version, binary_version; /* function attributes */
    } constant;
    int64_t max_grid_threads, max_grid_blocks;
    /* The kind of failure that a code is: HR_ERROR_UNAVAILABLE where there is no code to run. */
    hr_status (*classify)(int code);
    const void *(*image)(const hr_module_ *module);
    int (*describe)(int device, hr_gpu_facts *facts, int32_t *units, char architecture[32]);
} hr_gpu_binding;

/* Loads and starts the driver, once, or says why not. */
hr_status hr_cuda_binding(const hr_gpu_binding **binding);

#endif
