/* A program or library on disk: its functions, its unwind table and its debugging information.
 * Each is read when first needed, and only ever from local files. Addresses are the file's own. */
#ifndef APP_PROFILE_CODE_FILE_H
#define APP_PROFILE_CODE_FILE_H

#include "results/pool.h"

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

typedef struct code_range {
    uint64_t start, end;
    const void *what;
    int order; /* among those that start together, the highest is found */
} code_range;
typedef LIST_OF(code_range) range_list;

void ranges_sort(range_list *ranges);

/* The last range that starts at or before the address, if it reaches it. */
const code_range *ranges_find(const range_list *ranges, uint64_t address);

typedef struct code_file {
    pool *memory;
    const char *path;
    Elf *elf; /* NULL if the file could not be read; all below then finds nothing */
    struct stat status;
    Elf *debug_elf;
    Dwarf *dwarf;
    Dwarf_CFI *unwind_table;
    bool sought_debug_file, read_functions, read_units;
    range_list functions, units;
} code_file;

/* `memory` and `path` outlive it. A file is refused if it has changed since `since`, a time of day,
 * and is no longer the `inode` that was mapped. */
void code_file_open(code_file *file, pool *memory, const char *path, uint64_t inode, time_t since);
void code_file_close(code_file *file);

/* Whether it has been written over in place. If so, it is only fit to be closed. */
bool code_file_changed(const code_file *file);

/* The address at which that byte of the file is meant to be loaded. */
uint64_t code_file_address(const code_file *file, uint64_t offset);

/* The symbol of the function that holds the address, or NULL. */
const char *code_file_symbol(code_file *file, uint64_t address);

/* Where that function starts, by the unwind table; 0 if it is not there. */
uint64_t code_file_function_start(code_file *file, uint64_t address);

/* How to find the caller, for the caller to free; or NULL. */
Dwarf_Frame *code_file_frame(code_file *file, uint64_t address);

/* From the file itself or a separate one; or NULL. */
Dwarf *code_file_dwarf(code_file *file);

#endif
