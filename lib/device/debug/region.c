#include "device/debug/region.h"

#include "device/backend.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A multiple of every page size in use. */
enum { GUARD = 64 << 10 };

static hr_region *regions; /* by address */
static size_t region_count;

static uint64_t whole_pages(uint64_t bytes) {
    return (bytes + GUARD - 1) / GUARD * GUARD;
}

static uint64_t mapped_bytes(const hr_region *region) {
    return region->guard ? whole_pages(region->bytes) + 2 * region->guard : region->bytes;
}

/* The index of the first region that begins above `address`. */
static size_t first_above(const void *address) {
    size_t low = 0, high = region_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)regions[middle].base - regions[middle].guard <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

hr_region *hr_region_find(const void *address) {
    const size_t above = first_above(address);
    if (above == 0)
        return NULL;
    hr_region *region = &regions[above - 1];
    const uint64_t offset = (uintptr_t)address + region->guard - (uintptr_t)region->base;
    return offset < mapped_bytes(region) ? region : NULL;
}

const char *hr_region_fault(const hr_region *region, const void *address, uint64_t bytes) {
    const uint64_t offset = (uintptr_t)address - (uintptr_t)region->base;
    if (region->freed)
        return "memory that has been freed";
    if (offset > region->bytes || bytes > region->bytes - offset)
        return "out of bounds";
    return NULL;
}

static void protect(const hr_region *region, bool open) {
    mprotect(region->base, whole_pages(region->bytes), open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static bool insert(const hr_region *region) {
    hr_region *grown = reallocarray(regions, region_count + 1, sizeof *grown);
    if (!grown)
        return false;
    regions = grown;
    const size_t at = first_above(region->base);
    memmove(&regions[at + 1], &regions[at], (region_count++ - at) * sizeof *regions);
    regions[at] = *region;
    return true;
}

hr_status hr_region_alloc(hr_memory_kind kind, uint64_t bytes, void **memory) {
    HR_TRY(hr_host_can_give(bytes < UINT64_MAX / HR_DEBUG_OVERHEAD ? bytes * HR_DEBUG_OVERHEAD
                                                                   : UINT64_MAX));
    hr_region region = {.bytes = bytes, .guard = GUARD, .kind = kind};
    char *mapping =
        mmap(NULL, mapped_bytes(&region), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return HR_FAIL(HR_ERROR_MEMORY, "debug: cannot map %" PRIu64 " bytes", bytes);
    region.base = mapping + GUARD;
    region.shadow = calloc(bytes / HR_WORD + 1, sizeof *region.shadow);
    if (!region.shadow || !insert(&region)) {
        free(region.shadow);
        munmap(mapping, mapped_bytes(&region));
        return HR_OUT_OF_MEMORY();
    }
    protect(&region, true);
    memset(region.base, HR_POISON, bytes);
    protect(&region, kind != HR_MEMORY_DEVICE);
    *memory = region.base;
    return HR_OK;
}

void hr_region_free(void *memory) {
    hr_region *region = hr_region_find(memory);
    if (!region || region->base != memory || region->freed)
        return;
    protect(region, false);
    madvise(region->base, whole_pages(region->bytes), MADV_DONTNEED);
    free(region->shadow);
    region->shadow = NULL;
    region->freed = true;
}

hr_status hr_region_adopt(void *memory, uint64_t bytes) {
    hr_region region = {.base = memory, .bytes = bytes, .kind = HR_MEMORY_MAPPED};
    region.shadow = calloc(bytes / HR_WORD + 1, sizeof *region.shadow);
    if (region.shadow && insert(&region))
        return HR_OK;
    free(region.shadow);
    return HR_OUT_OF_MEMORY();
}

void hr_region_disown(void *memory) {
    hr_region *region = hr_region_find(memory);
    free(region->shadow);
    region_count--;
    memmove(region, region + 1, (size_t)(regions + region_count - region) * sizeof *region);
}

void hr_regions_forget_freed(void) {
    size_t kept = 0;
    for (size_t i = 0; i < region_count; i++) {
        if (regions[i].freed)
            munmap(regions[i].base - GUARD, mapped_bytes(&regions[i]));
        else
            regions[kept++] = regions[i];
    }
    region_count = kept;
}

void hr_regions_expose(bool exposed) {
    for (size_t i = 0; i < region_count; i++)
        if (regions[i].kind == HR_MEMORY_DEVICE && !regions[i].freed)
            protect(&regions[i], exposed);
}

static hr_shadow *shadow_of(const hr_region *region, const void *address, uint64_t offset) {
    return &region->shadow[((uintptr_t)address - (uintptr_t)region->base + offset) / HR_WORD];
}

void hr_region_note_move(void *to, const void *from, uint64_t bytes) {
    const hr_region *target = hr_region_find(to), *source = hr_region_find(from);
    if (!target || target->kind != HR_MEMORY_DEVICE)
        return;
    const bool tracked = source && source->kind == HR_MEMORY_DEVICE;
    for (uint64_t i = 0; i < bytes; i += HR_WORD - ((uintptr_t)to + i) % HR_WORD) {
        const bool written = !tracked || shadow_of(source, from, i)->written != HR_NEVER;
        shadow_of(target, to, i)->written = written ? HR_LONG_AGO : HR_NEVER;
    }
}
