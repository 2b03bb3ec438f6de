#include "support/output_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome cannot_write(const char *path) {
    return FAIL(OUTCOME_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static FILE *open_stream(const char *path, output_file *file) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    const bool in_place = strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode));
    /* Through a link, replace the file and keep the link. */
    file->path = exists && !in_place ? realpath(path, NULL) : strdup(path);
    if (!file->path)
        return NULL;
    if (in_place)
        return strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (asprintf(&file->temporary, "%s.%ld.part", file->path, (long)getpid()) < 0) {
        file->temporary = NULL;
        return NULL;
    }
    return fopen(file->temporary, "wxe");
}

outcome output_open(const char *path, output_file *file) {
    *file = (output_file){0};
    file->stream = open_stream(path, file);
    if (file->stream)
        return OUTCOME_OK;
    const outcome result = cannot_write(path);
    output_discard(file);
    return result;
}

outcome output_commit(output_file *file) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    if (written && file->stream != stdout) {
        written = fclose(file->stream) == 0;
        file->stream = NULL;
    }
    written = written && (!file->temporary || rename(file->temporary, file->path) == 0);
    const outcome result = written ? OUTCOME_OK : cannot_write(file->path);
    output_discard(file);
    return result;
}

void output_discard(output_file *file) {
    if (file->temporary)
        unlink(file->temporary);
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    free(file->temporary);
    free(file->path);
    *file = (output_file){0};
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *folder_of(const char *path, char folder[PATH_MAX]) {
    snprintf(folder, PATH_MAX, "%.*s.", (int)(last_name(path) - path), path);
    return folder;
}

static bool stat_folder(const char *path, struct stat *status) {
    char folder[PATH_MAX];
    return stat(folder_of(path, folder), status) == 0;
}

outcome output_check(const char *path) {
    char folder[PATH_MAX];
    struct stat status;
    if (stat(path, &status) != 0)
        return access(folder_of(path, folder), W_OK | X_OK) == 0 ? OUTCOME_OK : cannot_write(path);
    errno = EISDIR;
    return S_ISDIR(status.st_mode) ? cannot_write(path) : OUTCOME_OK;
}

bool is_results_name(const char *path) {
    return fnmatch("*.jsonl?(.+([0-9]))", path, FNM_EXTMATCH) == 0;
}

bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool same_destination(const char *one, const char *other) {
    struct stat a, b;
    if (strcmp(one, "-") == 0 || strcmp(other, "-") == 0)
        return false;
    const bool comparable = stat(one, &a) == 0 && stat(other, &b) == 0
                                ? S_ISREG(a.st_mode)
                                : strcmp(last_name(one), last_name(other)) == 0 &&
                                      stat_folder(one, &a) && stat_folder(other, &b);
    return comparable && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

outcome keep_apart(const char *option, const char *path, const char *role, const char *other) {
    if (!path || !other || !same_destination(path, other))
        return OUTCOME_OK;
    return FAIL(OUTCOME_BAD_INPUT, "--%s and %s both name %s: give each its own file", option, role,
                path);
}

outcome move_aside(const char *path, const char *suffix) {
    struct stat status;
    /* /dev/stdout and its like may lead to a file, but are not ours to rename. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        strncmp(path, "/dev/std", 8) == 0 || strstr(path, "/fd/"))
        return OUTCOME_OK;
    char other[PATH_MAX + 32];
    unsigned number = 0;
    do
        snprintf(other, sizeof other, "%.*s.%u%s", (int)(strlen(path) - strlen(suffix)), path,
                 ++number, suffix);
    while (lstat(other, &status) == 0);
    if (rename(path, other) != 0)
        return cannot_write(path);
    print_notice("the earlier %s is kept as %s", path, other);
    return OUTCOME_OK;
}

outcome make_folders(const char *path) {
    char *prefix = strdup(path);
    bool made = prefix != NULL;
    for (size_t end = 1; made && end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        prefix[end] = '\0';
        made = mkdir(prefix, 0777) == 0 || errno == EEXIST;
        prefix[end] = path[end];
    }
    const outcome result =
        made ? OUTCOME_OK
             : FAIL(OUTCOME_FAILED, "cannot create the folder %s: %s", path, strerror(errno));
    free(prefix);
    return result;
}
