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
    size_t skip;
    uintptr_t first, last;
    char path[PATH_MAX];
} loaded_file;

static int visit(struct dl_phdr_info *info, size_t bytes, void *state) {
    loaded_file *sought = state;
    bool found = !sought->address && sought->skip-- == 0;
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
    return found;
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

/* Libraries that were opened with RTLD_LOCAL may each have an MPI of their own, so the caller's
 * comes first. A caller such as libffi has none, and gets the first that was loaded. */
static void *find_local(const char *symbol, uintptr_t caller, route *made) {
    loaded_file file = {.address = caller, .first = caller, .last = caller};
    void *address = dl_iterate_phdr(visit, &file) ? symbol_in(file.path, symbol) : NULL;
    made->first_caller = file.first;
    made->last_caller = file.last;
    for (size_t index = 0; !address; index++) {
        file.address = 0;
        file.skip = index;
        if (!dl_iterate_phdr(visit, &file))
            break;
        address = symbol_in(file.path, symbol);
    }
    return address;
}

const route *route_find(const route *_Atomic *routes, const char *symbol, uintptr_t caller) {
    const int kept_errno = errno;
    route found = {.last_caller = UINTPTR_MAX};
    void *address = dlsym(RTLD_NEXT, symbol);
    address = address ? address : find_local(symbol, caller, &found);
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
