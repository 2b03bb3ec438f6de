/* The debug device's memory. All debug devices of a process share it, under one lock that the
 * caller holds. */
#ifndef LIB_DEVICE_DEBUG_REGION_H
#define LIB_DEVICE_DEBUG_REGION_H

#include <headroom/device.h>
#include <stdbool.h>

/* When a 4-byte word was last touched, on the checker's clock. */
typedef struct hr_shadow {
    uint64_t written, read;
} hr_shadow;

enum {
    HR_POISON = 0xff, /* NaN in every floating type, and -1 in every signed one */
    HR_WORD = 4,
    HR_NEVER = 0,    /* in `written`: nothing has written it */
    HR_LONG_AGO = 1, /* in `written`: before any launch that is running */
    HR_DEBUG_OVERHEAD = 1 + sizeof(hr_shadow) / HR_WORD
};

typedef struct hr_region {
    char *base;
    uint64_t bytes, guard; /* the guard is on each side */
    hr_memory_kind kind;
    bool freed; /* its addresses stay reserved, so that a late use is recognised */
    hr_shadow *shadow;
} hr_region;

hr_status hr_region_alloc(hr_memory_kind kind, uint64_t bytes, void **memory);
void hr_region_free(void *memory);

/* Makes the host's own pages a mapped region, with no guard, and undoes that. */
hr_status hr_region_adopt(void *memory, uint64_t bytes);
void hr_region_disown(void *memory);

/* Gives back the addresses of freed regions. */
void hr_regions_forget_freed(void);

/* The region that holds `address`, or whose guard pages do; NULL if there is none. */
hr_region *hr_region_find(const void *address);

/* NULL if the range is usable, and otherwise what is wrong with it. */
const char *hr_region_fault(const hr_region *region, const void *address, uint64_t bytes);

/* Device memory is mapped only while work runs, so that a host access faults as on a GPU. */
void hr_regions_expose(bool exposed);

/* Notes a copy or fill. Words that come from unwritten device memory stay unwritten. */
void hr_region_note_move(void *to, const void *from, uint64_t bytes);

#endif
