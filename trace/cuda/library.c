#include "cuda/library.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct cupti_calls cupti;
struct driver_calls driver;

static _Thread_local char failure[512];

bool cupti_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    return false;
}

const char *cupti_failure(void) {
    return failure;
}

static const char *explanation(CUptiResult result) {
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "this machine forbids them to ordinary users; its administrator can load the driver "
               "with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another profiler is attached to the program";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "another process holds the GPU's counters, such as DCGM or another rank";
    case CUPTI_ERROR_NOT_INITIALIZED:
        return CUPTI_FILE " did not start; the driver may be too old for it";
    default:
        return NULL;
    }
}

bool cupti_ok(CUptiResult result, const char *what) {
    if (result == CUPTI_SUCCESS)
        return true;
    if (explanation(result))
        return cupti_fail("%s", explanation(result));
    const char *name = "an unknown error";
    cupti.GetResultString(result, &name);
    return cupti_fail("CUPTI could not %s (%s)", what, name);
}

typedef struct symbol {
    void *slot;
    const char *name;
} symbol;

#define CUPTI_SYMBOL(name) {&cupti.name, "cupti" #name},
#define DRIVER_SYMBOL(name) {&driver.name, "cu" #name},

static const symbol tracing_symbols[] = {EACH_TRACING_CALL(CUPTI_SYMBOL){0}};
static const symbol counting_symbols[] = {EACH_COUNTING_CALL(CUPTI_SYMBOL){0}};
static const symbol driver_symbols[] = {EACH_DRIVER_CALL(DRIVER_SYMBOL){0}};

static bool bind(void *library, const char *file, const symbol *symbols) {
    if (!library)
        return cupti_fail("%s cannot be opened; put its folder in LD_LIBRARY_PATH", file);
    for (const symbol *s = symbols; s->name; s++) {
        void *address = dlsym(library, s->name);
        if (!address)
            return cupti_fail("this %s is too old: it lacks %s", file, s->name);
        memcpy(s->slot, &address, sizeof address);
    }
    return true;
}

/* The toolkit keeps CUPTI in a folder of its own, which the loader seldom searches. */
static void *open_cupti(void) {
    void *library = dlopen(CUPTI_FILE, RTLD_NOW | RTLD_LOCAL);
    return library ? library : dlopen(CUPTI_FOLDER "/" CUPTI_FILE, RTLD_NOW | RTLD_LOCAL);
}

bool cupti_open_tracing(void) {
    static const char driver_file[] = "libcuda.so.1";
    return bind(dlopen(driver_file, RTLD_NOW | RTLD_LOCAL), driver_file, driver_symbols) &&
           bind(open_cupti(), CUPTI_FILE, tracing_symbols);
}

bool cupti_open_counting(void) {
    return cupti_open_tracing() && bind(open_cupti(), CUPTI_FILE, counting_symbols);
}
