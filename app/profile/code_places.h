/* What lies at an offset in a file of code, worked out once for all processes. */
#ifndef APP_PROFILE_CODE_PLACES_H
#define APP_PROFILE_CODE_PLACES_H

#include "profile/code_file.h"

typedef struct known_file {
    code_file code;
    const char *name;
    bool library, openmp, system;
} known_file;

/* A function of the user's, and its line. */
typedef struct own_frame {
    const char *function, *site;
} own_frame;

typedef struct code_place {
    known_file *file;
    uint64_t address;
    bool sought_rules;
    Dwarf_Frame *rules;
    const char *function; /* NULL until it is asked for */
    /* The user's functions here, innermost first. A kernel's host function may be the first. */
    own_frame own[2];
    const char *stub; /* the symbol of a launch stub that is here, or NULL */
    bool library_entry;
} code_place;

/* Zeroed but for `since`, the time of day at which the profile began, it is empty. */
typedef struct place_table {
    time_t since;
    pool file_memory, memory;
    LIST_OF(known_file *) files;
    LIST_OF(code_place *) places;
} place_table;

void places_destroy(place_table *table);

/* Forgets what it holds if that has grown large. Until then, files and places stay valid. */
void places_trim(place_table *table);

/* Forgets it all if one of the user's files has been written over. */
void places_check_files(place_table *table);

known_file *places_file(place_table *table, const char *path, uint64_t inode);
code_place *places_find(place_table *table, known_file *file, uint64_t offset);

/* The function that runs there; with no symbol, as "file+0xSTART". */
const char *place_function(place_table *table, code_place *place);

/* How to find its caller, or NULL. */
Dwarf_Frame *place_rules(code_place *place);

#endif
