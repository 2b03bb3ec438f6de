#include "profile/code_places.h"

#include "profile/own_code.h"
#include "profile/source_lines.h"
#include "support/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLACES = 1 << 16, MAX_FILES = 2048 };

static void forget_places(place_table *table) {
    for (size_t k = 0; k < table->places.count; k++)
        free(table->places.items[k]->rules);
    pool_destroy(&table->memory);
    *table = (place_table){table->since, table->file_memory, .files = table->files};
}

void places_destroy(place_table *table) {
    forget_places(table);
    for (size_t k = 0; k < table->files.count; k++)
        code_file_close(&table->files.items[k]->code);
    pool_destroy(&table->file_memory);
    *table = (place_table){.since = table->since};
}

void places_trim(place_table *table) {
    if (table->files.count > MAX_FILES)
        places_destroy(table);
    else if (table->places.count > MAX_PLACES)
        forget_places(table);
}

void places_check_files(place_table *table) {
    for (size_t k = 0; k < table->files.count; k++)
        if (!table->files.items[k]->library && code_file_changed(&table->files.items[k]->code))
            places_destroy(table);
}

known_file *places_file(place_table *table, const char *path, uint64_t inode) {
    pool *memory = &table->file_memory;
    path = pool_text(memory, path);
    void **slot = POOL_SLOT(memory, path, pool_intern(memory, &inode, sizeof inode));
    if (!*slot) {
        known_file *file = *slot = pool_alloc(memory, sizeof *file);
        code_file_open(&file->code, memory, path, inode, table->since);
        file->name = basename(path);
        file->library = is_library_file(path);
        file->openmp = is_openmp_file(path);
        file->system = is_system_file(path);
        LIST_ADD(memory, table->files, file);
    }
    return *slot;
}

static const char *function_name(pool *memory, const code_place *place, const char *symbol) {
    if (!symbol) {
        const uint64_t start = code_file_function_start(&place->file->code, place->address);
        return start ? pool_format(memory, "%s+0x%" PRIx64, place->file->name, start)
                     : pool_format(memory, "(unnamed code in %s)", place->file->name);
    }
    char *name = demangle_function(symbol);
    const char *kept = pool_text(memory, name ? name : symbol);
    free(name);
    return kept;
}

static own_frame name_frame(pool *memory, const code_place *place, const source_frame *frame) {
    const char *function = function_name(memory, place, frame->symbol);
    if (!frame->path)
        return (own_frame){function, function};
    const char *file = basename(frame->path);
    const char *site = frame->line ? pool_format(memory, "%s (%s:%d)", function, file, frame->line)
                                   : pool_format(memory, "%s (%s)", function, file);
    if (strcmp(function, UNNAMED_OPENMP_REGION) == 0 || strcmp(function, "operator()") == 0)
        function = pool_format(memory, "%s in %s", function, file);
    return (own_frame){function, site};
}

/* What was inlined from a header, such as an accessor, counts as part of its caller. */
static void find_own_frames(pool *memory, code_place *place) {
    source_frame frames[MAX_INLINED];
    const size_t count = source_frames(&place->file->code, place->address, frames);
    size_t found = 0;
    for (const source_frame *frame = frames; frame < frames + count; frame++) {
        if (is_launch_stub(frame->symbol))
            place->stub = frame->symbol;
        else if (found < COUNT_OF(place->own) && !(frame->inlined && is_header(frame->path)) &&
                 !is_library_function(frame->symbol, frame->path))
            place->own[found++] = name_frame(memory, place, frame);
    }
    place->library_entry = is_library_entry(frames[count - 1].symbol);
}

code_place *places_find(place_table *table, known_file *file, uint64_t offset) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): only a key */
    void **slot = POOL_SLOT(&table->memory, file, (const void *)offset);
    if (!*slot) {
        code_place *place = *slot = pool_alloc(&table->memory, sizeof *place);
        *place = (code_place){.file = file, .address = code_file_address(&file->code, offset)};
        if (!file->library)
            find_own_frames(&table->memory, place);
        LIST_ADD(&table->memory, table->places, place);
    }
    return *slot;
}

const char *place_function(place_table *table, code_place *place) {
    if (!place->function)
        place->function = place->own[0].function;
    if (!place->function)
        place->function = function_name(&table->memory, place,
                                        code_file_symbol(&place->file->code, place->address));
    return place->function;
}

Dwarf_Frame *place_rules(code_place *place) {
    if (!place->sought_rules)
        place->rules = code_file_frame(&place->file->code, place->address);
    place->sought_rules = true;
    return place->rules;
}
