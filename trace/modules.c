/* Built into both ends. It may run in a signal handler, so it reads the file with no help. */
#include "modules.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static uint64_t take_number(const char **at, unsigned base) {
    static const char digits[] = "0123456789abcdef";
    uint64_t number = 0;
    for (const char *digit; **at && (digit = memchr(digits, **at, base)); ++*at)
        number = number * base + (uint64_t)(digit - digits);
    *at += **at != '\0';
    return number;
}

static const char *next_field(const char *at) {
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

/* "start-end rwxp offset device inode path". Gives the path, or NULL if this is no file's code. */
static const char *parse(const char *line, mapped_module *module) {
    module->start = take_number(&line, 16);
    module->end = take_number(&line, 16);
    if (strnlen(line, 3) < 3 || line[2] != 'x')
        return NULL;
    line = next_field(line);
    module->offset = take_number(&line, 16);
    line = next_field(line);
    module->inode = take_number(&line, 10);
    line += strspn(line, " ");
    return line[0] == '/' || strcmp(line, VDSO_PATH) == 0 ? line : NULL;
}

static mapped_module *still_mapped(module_log *log, const mapped_module *module) {
    for (uint32_t k = 0; k < log->count; k++) {
        mapped_module *old = &log->modules[k];
        if (old->start == module->start && old->end == module->end &&
            old->offset == module->offset && old->inode == module->inode &&
            old->last_epoch >= log->noted_epoch)
            return old;
    }
    return NULL;
}

static void note_line(module_log *log, const char *line, uint32_t epoch) {
    mapped_module module = {.path = log->path_bytes, .first_epoch = epoch, .last_epoch = epoch};
    const char *path = parse(line, &module);
    if (!path)
        return;
    mapped_module *old = still_mapped(log, &module);
    const size_t bytes = strlen(path) + 1;
    if (old) {
        old->last_epoch = epoch;
    } else if (log->count < MAX_MODULES && bytes <= MODULE_PATH_BYTES - log->path_bytes) {
        memcpy(log->paths + log->path_bytes, path, bytes);
        log->path_bytes += (uint32_t)bytes;
        memcpy(&log->modules[log->count], &module, sizeof module);
        log->count++;
    }
}

bool modules_note(module_log *log, const char *maps_path, uint32_t epoch) {
    const int file = open(maps_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char *const text = log->unread;
    size_t kept = 0;
    for (ssize_t got; (got = read(file, text + kept, sizeof log->unread - kept)) > 0;) {
        char *line = text, *const end = text + kept + got;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
            *stop = '\0';
            note_line(log, line, epoch);
        }
        kept = (size_t)(end - line) % sizeof log->unread;
        memmove(text, line, kept);
    }
    close(file);
    log->noted_epoch = epoch;
    return true;
}
