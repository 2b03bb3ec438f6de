/* Finds the function that one of this layer's stands in front of. */
#include "layer.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A loaded file, which is sought by an address in it, or else by its place in the loader's list. */
typedef struct loaded_file {
    uintptr_t address;
    size_t place, passed;
    uintptr_t first, last; /* of the segment that holds the address */
    char path[PATH_MAX];
} loaded_file;

static int visit(struct dl_phdr_info *info, size_t bytes, void *state) {
    loaded_file *sought = state;
    bool found = !sought->address && sought->passed == sought->place;
    (void)bytes;
    for (int i = 0; sought->address && !found && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &info->dlpi_phdr[i];
        const uintptr_t first = info->dlpi_addr + part->p_vaddr;
        found = part->p_type == PT_LOAD && sought->address - first < part->p_memsz;
        if (found) {
            sought->first = first;
            sought->last = first + part->p_memsz - 1;
        }
    }
    if (found)
        snprintf(sought->path, sizeof sought->path, "%s", info->dlpi_name);
    sought->passed += !found;
    return found;
}

/* Without an address, or with one that is in no file, this is the number of files. */
static size_t place_of(const void *address) {
    loaded_file file = {.address = (uintptr_t)address, .place = SIZE_MAX};
    dl_iterate_phdr(visit, &file);
    return file.passed;
}

static size_t files_at_start = SIZE_MAX;

static __attribute__((constructor)) void count_files(void) {
    files_at_start = place_of(NULL);
}

static bool is_in_this_layer(const void *address) {
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr(&ask, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* In a file, or in those that it depends on. */
static void *symbol_in(const char *path, const char *symbol) {
    void *handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *address = handle ? dlsym(handle, symbol) : NULL;
    if (handle)
        dlclose(handle);
    return address && !is_in_this_layer(address) ? address : NULL;
}

static void *first_loaded(const char *symbol) {
    void *address = NULL;
    for (size_t place = 0; !address; place++) {
        loaded_file file = {.place = place};
        if (!dl_iterate_phdr(visit, &file))
            break;
        address = symbol_in(file.path, symbol);
    }
    return address;
}

/* A definition that the program started with serves every caller. But libraries that are opened
 * with RTLD_LOCAL may each have an MPI of their own, which only an earlier global one overrides. A
 * caller such as libffi has none, and gets whichever there is. */
static void *resolve(const char *symbol, uintptr_t caller, route *made) {
    void *global = dlsym(RTLD_NEXT, symbol);
    const size_t global_place = global ? place_of(global) : SIZE_MAX;
    *made = (route){.last_caller = UINTPTR_MAX};
    if (global_place < files_at_start)
        return global;
    loaded_file file = {.address = caller, .first = caller, .last = caller};
    dl_iterate_phdr(visit, &file);
    *made = (route){.first_caller = file.first, .last_caller = file.last};
    void *own = global_place < file.passed ? NULL : symbol_in(file.path, symbol);
    return own ? own : global ? global : first_loaded(symbol);
}

const route *route_find(const route *_Atomic *routes, const char *symbol, uintptr_t caller) {
    const int kept_errno = errno;
    route found;
    void *address = resolve(symbol, caller, &found);
    route *made = address ? malloc(sizeof *made) : NULL;
    if (made) {
        *made = found;
        memcpy(&made->function, &address, sizeof address);
        made->recorded = library_is_ours(address);
        while (!atomic_compare_exchange_weak(routes, &made->next, made))
            continue;
    }
    dlerror();
    errno = kept_errno;
    return made;
}
