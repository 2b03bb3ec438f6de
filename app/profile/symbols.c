#include "profile/symbols.h"

#include "profile/code_places.h"
#include "profile/own_code.h"
#include "profile/unwind.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FRAMES = 1024,
    ENTRY_DEPTH = 12 /* how far above a seeming function of the user's a library's entry may be */
};

struct symbols {
    name_table *names;
    place_table places;
};

struct process_symbols {
    symbols *known;
    int32_t pid;
    const module_log *noted; /* by the process, which could have overwritten any of it */
    module_log *seen;        /* by us; NULL until needed */
    int64_t next_look;       /* generated code is in no file, and must not keep us looking */
};

outcome symbols_create(name_table *names, symbols **made) {
    symbols *known = calloc(1, sizeof *known);
    if (!known)
        return OUT_OF_MEMORY();
    *known = (symbols){names, {.since = time(NULL)}};
    *made = known;
    return OUTCOME_OK;
}

void symbols_destroy(symbols *known) {
    if (known)
        places_destroy(&known->places);
    free(known);
}

process_symbols *symbols_open_process(symbols *known, int32_t pid, const module_log *log) {
    places_check_files(&known->places);
    process_symbols *process = calloc(1, sizeof *process);
    if (process)
        *process = (process_symbols){.known = known, .pid = pid, .noted = log};
    return process;
}

void symbols_close_process(process_symbols *process) {
    if (process)
        free(process->seen);
    free(process);
}

/* In a module that was there in some epoch from `first` to `last`; the latest, if several. */
static code_place *search(place_table *places, const module_log *log, uint64_t address,
                          uint32_t first, uint32_t last) {
    const uint32_t count = log ? log->count : 0;
    for (uint32_t k = count < MAX_MODULES ? count : MAX_MODULES; k-- > 0;) {
        const mapped_module *module = &log->modules[k];
        const uint32_t path = module->path;
        if (address >= module->start && address < module->end && module->first_epoch <= last &&
            module->last_epoch >= first && path < MODULE_PATH_BYTES &&
            memchr(log->paths + path, '\0', MODULE_PATH_BYTES - path))
            return places_find(places, places_file(places, log->paths + path, module->inode),
                               address - module->start + module->offset);
    }
    return NULL;
}

static void look_at_maps(process_symbols *process, uint32_t epoch, int64_t sent_at) {
    if (!process->seen && !(process->seen = calloc(1, sizeof *process->seen)))
        return;
    module_log *seen = process->seen;
    if (process->noted->epoch != epoch ||
        (seen->noted_epoch == epoch && sent_at < process->next_look))
        return;
    if (seen->count > MAX_MODULES / 2 && seen->noted_epoch != epoch)
        memset(seen, 0, sizeof *seen);
    const int64_t start = trace_now();
    const uint32_t before = seen->count;
    modules_note(seen, text_format("/proc/%d/maps", process->pid).text, epoch);
    process->next_look = seen->count > before ? start : start + 50 * (trace_now() - start);
    if (process->noted->epoch != epoch)
        memset(seen, 0, sizeof *seen);
}

static code_place *search_logs(process_symbols *process, uint64_t address, uint32_t first,
                               uint32_t last) {
    place_table *places = &process->known->places;
    code_place *place = search(places, process->noted, address, first, last);
    return place ? place : search(places, process->seen, address, first, last);
}

static code_place *place_of(process_symbols *process, const unwinder *at, int64_t sent_at) {
    const uint64_t address = at->state.pc - at->returns_here;
    const uint32_t epoch = at->state.epoch;
    code_place *place = search_logs(process, address, epoch, epoch);
    if (place)
        return place;
    look_at_maps(process, epoch, sent_at);
    place = search_logs(process, address, epoch, epoch);
    /* The process was killed, or sampled within a dlclose, before it could note this epoch. */
    return place ? place : search_logs(process, address, 0, epoch);
}

typedef struct walk {
    code_place *innermost;
    const own_frame *own;
    const char *stub; /* just passed, so the next frame may be its kernel's host function */
    bool left_system, waiting;
} walk;

static void visit(walk *found, const code_place *place) {
    if (place->library_entry)
        found->own = NULL;
    if (found->own)
        return;
    /* The OpenMP runtime spins by itself, or yields and sleeps through the system. */
    found->waiting |= place->file->openmp && !found->left_system;
    found->left_system |= !place->file->system;
    found->stub = place->stub ? place->stub : found->stub;
    const own_frame *own = place->own;
    if (!own->function)
        return;
    own += found->stub && is_kernel_of_stub(own->function, found->stub);
    found->own = own->function ? own : NULL;
    found->stub = NULL;
}

static walk walk_stack(process_symbols *process, unwinder *at, const trace_event *event) {
    const bool in_library = event->kind != EVENT_SAMPLE || event->type != IN_PROGRAM;
    walk found = {0};
    for (int depth = 0, beyond = 0; depth < MAX_FRAMES; depth++) {
        code_place *place = place_of(process, at, event->end);
        if (!place)
            break;
        found.innermost = depth == 0 ? place : found.innermost;
        visit(&found, place);
        beyond = found.own ? beyond + 1 : 0;
        if (beyond > (in_library ? ENTRY_DEPTH : 0) || !place_rules(place) ||
            !unwind_step(at, place->rules))
            break;
    }
    return found;
}

static uint32_t number(symbols *known, const char *text) {
    return text ? names_number(known->names, text, 0) : 0;
}

static void name_sample(symbols *known, const walk *found, trace_event *event) {
    code_place *place = found->innermost;
    const char *function =
        place ? place_function(&known->places, place) : "(code in no known file)";
    const bool waiting = found->waiting;
    /* Regions are too short to set the thread's state. */
    if (place && event->type == IN_PROGRAM && is_profiler_file(place->file->name))
        event->type = IN_PROFILER;
    event->name = number(known, waiting ? OPENMP_WAITING : function);
    event->sample.module = number(known, place ? place->file->name : NULL);
    event->sample.owner = number(known, found->own && !waiting ? found->own->function : NULL);
}

void symbols_locate(process_symbols *process, trace_event *event, const void *payload,
                    size_t bytes) {
    unwinder at = {0};
    if (bytes < sizeof at.state)
        return;
    memcpy(&at.state, payload, sizeof at.state);
    const char *traceback = (const char *)payload + sizeof at.state;
    if (at.state.traceback_bytes > bytes - sizeof at.state)
        return;
    at.stack = (const unsigned char *)traceback + at.state.traceback_bytes;
    at.bytes = bytes - sizeof at.state - at.state.traceback_bytes;
    symbols *known = process->known;
    places_trim(&known->places);
    const walk found = walk_stack(process, &at, event);
    char *python = found.own ? NULL : python_site(traceback, at.state.traceback_bytes);
    event->site = number(known, found.own ? found.own->site : python);
    free(python);
    if (event->kind == EVENT_SAMPLE)
        name_sample(known, &found, event);
}
