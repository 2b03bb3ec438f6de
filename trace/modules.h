/* Where a process has had code mapped. The process keeps a log in its file, which outlives it, and
 * the profiler keeps another for libraries that it meets before the process has noted them.
 *
 * An address can change hands only at a dlclose, so each of those begins a new epoch. */
#ifndef TRACE_MODULES_H
#define TRACE_MODULES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define VDSO_PATH "[vdso]"

enum { MAX_MODULES = 768, MODULE_PATH_BYTES = 64 << 10 };

typedef struct mapped_module {
    uint64_t start, end, offset, inode;
    uint32_t path; /* an index into `paths` */
    uint32_t first_epoch;
    _Atomic uint32_t last_epoch;
} mapped_module;

/* Zeroed, it is empty. It only grows, so it can be read while it is written. */
typedef struct module_log {
    _Atomic uint32_t epoch; /* the process's present one */
    _Atomic uint32_t count;
    uint32_t noted_epoch, path_bytes;
    mapped_module modules[MAX_MODULES];
    char paths[MODULE_PATH_BYTES];
    char unread[8192]; /* a buffer, since the writer may have little stack */
} module_log;

/* Notes the code that a file in the form of /proc/PID/maps lists, as far as there is room.
 * Async-signal-safe, for one writer at a time. False if the file cannot be opened. */
bool modules_note(module_log *log, const char *maps_path, uint32_t epoch);

#endif
