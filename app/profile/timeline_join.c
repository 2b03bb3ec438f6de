/* Joins timelines line by line. Each part's processes get numbers of their own, and its times are
 * moved onto the earliest part's, as nearly as the hosts' wall clocks agree. */
#include "profile/timeline.h"
#include "profile/timeline_file.h"
#include "support/output_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct joiner {
    FILE *out; /* NULL in the first pass, which finds the origin */
    char *line;
    size_t capacity;
    uint64_t origin, written, dropped;
    uint64_t last_pid; /* of the parts so far */
} joiner;

/* Takes `opening` and the number after it. */
static bool take(const char **text, const char *opening, uint64_t *number) {
    const size_t length = strlen(opening);
    if (strncmp(*text, opening, length) != 0 || !isdigit((unsigned char)(*text)[length]))
        return false;
    char *end = NULL;
    *number = strtoull(*text + length, &end, 10);
    *text = end;
    return true;
}

static bool copy_event(joiner *to, uint64_t first_pid, uint64_t shift) {
    const char *rest = to->line;
    uint64_t pid = 0, whole = 0, part = 0;
    if (!take(&rest, EVENT_OPENING, &pid) || !take(&rest, EVENT_TIME, &whole) ||
        !take(&rest, ".", &part))
        return false;
    const char *end = strrchr(rest, '}');
    const uint64_t time = 1000 * whole + part + shift;
    if (!end)
        return false;
    to->last_pid = first_pid + pid > to->last_pid ? first_pid + pid : to->last_pid;
    const int bytes =
        fprintf(to->out, "%s\n" EVENT_OPENING "%" PRIu64 EVENT_TIME "%" PRIu64 ".%03d%.*s",
                to->written ? "," : "", first_pid + pid, time / 1000, (int)(time % 1000),
                (int)(end + 1 - rest), rest);
    to->written += bytes > 0 ? (uint64_t)bytes : 0;
    return true;
}

/* A part is taken whole or not at all. Its numbers may grow longer, by a sixteenth of a line. */
static bool copy_events(joiner *to, FILE *in, uint64_t origin) {
    struct stat status;
    const bool fits = fstat(fileno(in), &status) == 0 &&
                      to->written + (uint64_t)status.st_size / 16 * 17 < TIMELINE_BYTES;
    const uint64_t first_pid = to->last_pid;
    while (getline(&to->line, &to->capacity, in) > 0) {
        if (strcmp(to->line, &TIMELINE_CLOSING[1]) == 0)
            return true;
        if (!fits)
            to->dropped += !strstr(to->line, ",\"ph\":\"M\",");
        else if (!copy_event(to, first_pid, origin - to->origin))
            return false;
    }
    return false;
}

static outcome read_part(joiner *to, const char *path) {
    FILE *in = fopen(path, "re");
    if (!in)
        return FAIL(OUTCOME_FAILED, "cannot read %s: %s", path, strerror(errno));
    const char *opening = getline(&to->line, &to->capacity, in) > 0 ? to->line : "";
    uint64_t origin = 0;
    bool sound = take(&opening, TIMELINE_OPENING, &origin);
    if (sound && to->out)
        sound = copy_events(to, in, origin);
    else if (sound && origin < to->origin)
        to->origin = origin;
    fclose(in);
    return sound ? OUTCOME_OK
                 : FAIL(OUTCOME_BAD_INPUT, "%s is not a whole timeline of Headroom's", path);
}

static outcome join(joiner *to, const char *const *parts, size_t count, output_file *file) {
    for (size_t i = 0; i < count; i++)
        TRY(read_part(to, parts[i]));
    to->out = file->stream;
    fprintf(to->out, TIMELINE_OPENING "%" PRIu64 TIMELINE_AFTER_ORIGIN, to->origin);
    for (size_t i = 0; i < count; i++)
        TRY(read_part(to, parts[i]));
    fputs(TIMELINE_CLOSING, to->out);
    return output_commit(file);
}

outcome timeline_join(const char *const *parts, size_t count, const char *path, uint64_t *dropped) {
    output_file file;
    TRY(output_open(path, &file));
    joiner to = {.origin = UINT64_MAX};
    const outcome result = join(&to, parts, count, &file);
    output_discard(&file);
    free(to.line);
    *dropped = to.dropped;
    return result;
}
