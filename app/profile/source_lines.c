/* libdw's own searches walk a whole unit for each address, and need a table that Clang leaves out.
 * So units, and the functions of each, are indexed here when they are first met. */
#include "profile/source_lines.h"

#include <dwarf.h>

typedef struct source_unit {
    Dwarf_Die entry;
    pool *memory;
    bool indexed;
    range_list functions;
} source_unit;

static void add_ranges(pool *memory, range_list *list, Dwarf_Die *entry, const void *what) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end) /* code that the linker dropped is left at 0 or 1 */
            LIST_ADD(memory, *list, ((code_range){start, end, what, 0}));
}

static source_unit *find_unit(code_file *file, uint64_t address) {
    if (!file->read_units) {
        Dwarf *dwarf = code_file_dwarf(file);
        Dwarf_Die entry;
        for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &entry, NULL) == 0;) {
            source_unit *unit = pool_alloc(file->memory, sizeof *unit);
            *unit = (source_unit){.entry = entry, .memory = file->memory};
            add_ranges(file->memory, &file->units, &unit->entry, unit);
        }
        ranges_sort(&file->units);
        file->read_units = true;
    }
    const code_range *found = ranges_find(&file->units, address);
    return found ? (source_unit *)found->what : NULL;
}

/* Functions lie within namespaces, modules, classes and other functions. */
static void index_functions(source_unit *unit) {
    enum { DEEPEST = 64 };
    Dwarf_Die path[DEEPEST];
    for (int depth = dwarf_child(&unit->entry, path) == 0 ? 0 : -1; depth >= 0;) {
        Dwarf_Die *entry = &path[depth];
        if (dwarf_tag(entry) == DW_TAG_subprogram)
            add_ranges(unit->memory, &unit->functions, entry, entry->addr);
        if (depth + 1 < DEEPEST && dwarf_child(entry, entry + 1) == 0)
            depth++;
        else
            while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
                depth--;
    }
    ranges_sort(&unit->functions);
    unit->indexed = true;
}

/* Moves to the block or inlined call within `scope` that holds the address. */
static bool descend(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    for (int ended = dwarf_child(scope, &child); !ended; ended = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_haspc(&child, address) == 1) {
            *scope = child;
            return true;
        }
    return false;
}

/* Outermost first. */
static size_t inlined_calls(code_file *file, source_unit *unit, uint64_t address,
                            Dwarf_Die *calls) {
    if (!unit->indexed)
        index_functions(unit);
    const code_range *function = ranges_find(&unit->functions, address);
    Dwarf_Die scope;
    size_t count = 0;
    if (function && dwarf_die_addr_die(file->dwarf, (void *)function->what, &scope))
        while (count + 1 < MAX_INLINED && descend(&scope, address))
            if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
                calls[count++] = scope;
    return count;
}

static const char *symbol_of(Dwarf_Die *call) {
    Dwarf_Attribute value;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &value));
    return symbol ? symbol : dwarf_diename(call);
}

static source_frame caller_of(source_unit *unit, Dwarf_Die *call) {
    Dwarf_Attribute value;
    Dwarf_Word index = 0, line = 0;
    Dwarf_Files *paths = NULL;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &value), &index) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &value), &line) != 0 ||
        dwarf_getsrcfiles(&unit->entry, &paths, NULL) != 0)
        return (source_frame){0};
    return (source_frame){.path = dwarf_filesrc(paths, index, NULL, NULL), .line = (int)line};
}

size_t source_frames(code_file *file, uint64_t address, source_frame frames[MAX_INLINED]) {
    source_unit *unit = find_unit(file, address);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->entry, address) : NULL;
    frames[0] = (source_frame){.path = dwarf_linesrc(line, NULL, NULL)};
    dwarf_lineno(line, &frames[0].line);
    Dwarf_Die calls[MAX_INLINED];
    const size_t count = line ? inlined_calls(file, unit, address, calls) : 0;
    for (size_t k = 0; k < count; k++) {
        frames[k].symbol = symbol_of(&calls[count - 1 - k]);
        frames[k].inlined = true;
        frames[k + 1] = caller_of(unit, &calls[count - 1 - k]);
    }
    frames[count].symbol = code_file_symbol(file, address);
    return count + 1;
}
