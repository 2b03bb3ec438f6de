#include "results/sink.h"

#include "measure/job.h"
#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 2 };

typedef struct destination {
    char *path;
    int descriptor;
    off_t length; /* of the whole lines in it */
    bool merges;  /* every rank was given this same path */
} destination;

struct sink {
    destination files[MAX_FILES];
    size_t file_count;
    FILE *copy;
    char *text;
    size_t bytes;
    pthread_mutex_t lock;
    const destination *broken;
    int error;
};

outcome sink_create(sink **made) {
    sink *lines = *made = calloc(1, sizeof *lines);
    if (!lines)
        return OUT_OF_MEMORY();
    pthread_mutex_init(&lines->lock, NULL);
    lines->copy = open_memstream(&lines->text, &lines->bytes);
    return lines->copy ? OUTCOME_OK : OUT_OF_MEMORY();
}

void sink_destroy(sink *lines) {
    if (!lines)
        return;
    for (destination *file = lines->files; file < lines->files + lines->file_count; file++) {
        if (file->descriptor >= 0)
            close(file->descriptor);
        free(file->path);
    }
    if (lines->copy)
        fclose(lines->copy);
    free(lines->text);
    free(lines);
}

static outcome use_own_part(destination *file, int rank) {
    const char *extension = strrchr(file->path, '.');
    const size_t stem = extension && strcmp(extension, ".jsonl") == 0
                            ? (size_t)(extension - file->path)
                            : strlen(file->path);
    char *part = NULL;
    if (asprintf(&part, "%.*s.rank%d.jsonl", (int)stem, file->path, rank) < 0)
        return OUT_OF_MEMORY();
    free(file->path);
    file->path = part;
    return OUTCOME_OK;
}

static outcome cannot_write(const destination *file, int error) {
    return FAIL(OUTCOME_FAILED, "cannot write %s: %s",
                strcmp(file->path, "-") == 0 ? "standard output" : file->path, strerror(error));
}

static bool is_open_as(const char *path, int descriptor) {
    struct stat a, b;
    return stat(path, &a) == 0 && fstat(descriptor, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

outcome sink_add_file(sink *lines, const char *pattern) {
    const job *me = job_get();
    const bool by_rank = strstr(pattern, "%r"), by_host = strstr(pattern, "%h");
    destination *file = &lines->files[lines->file_count++];
    file->descriptor = -1;
    TRY(job_expand_path(pattern, &file->path));
    if (strcmp(pattern, "-") == 0) {
        /* Launchers cut long lines, so connected ranks leave the writing to rank 0. */
        file->merges = true;
        file->descriptor = me->connected && me->rank != 0 ? -1 : dup(STDOUT_FILENO);
        file->length = -1;
        return OUTCOME_OK;
    }
    file->merges = !by_rank && !by_host;
    if (!by_rank && (by_host ? me->local_rank : me->rank) != 0)
        TRY(use_own_part(file, me->rank));
    if (file != lines->files && is_open_as(file->path, lines->files[0].descriptor))
        return OUTCOME_OK;
    TRY(move_aside(file->path, ""));
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return cannot_write(file, errno);
    file->length = lseek(file->descriptor, 0, SEEK_END);
    return OUTCOME_OK;
}

/* 0, or errno after taking back the part that was written. */
static int append(destination *file, const char *text, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = write(file->descriptor, text + done, bytes - done);
        if (written < 0) {
            const int error = errno;
            return file->length >= 0 && done > 0 && ftruncate(file->descriptor, file->length) != 0
                       ? errno
                       : error;
        }
        done += (size_t)written;
    }
    file->length += file->length >= 0 ? (off_t)bytes : 0;
    return 0;
}

static outcome write_text(sink *lines, const char *text, size_t bytes, bool merging) {
    pthread_mutex_lock(&lines->lock);
    for (size_t i = 0; i < lines->file_count && !lines->broken; i++) {
        destination *file = &lines->files[i];
        if (file->descriptor >= 0 && (file->merges || !merging))
            lines->error = append(file, text, bytes);
        lines->broken = lines->error ? file : NULL;
    }
    const bool copied = fwrite(text, 1, bytes, lines->copy) == bytes;
    pthread_mutex_unlock(&lines->lock);
    if (lines->broken)
        return cannot_write(lines->broken, lines->error);
    return copied ? OUTCOME_OK : OUT_OF_MEMORY();
}

outcome sink_write(sink *lines, json_t *line) {
    char *text = json_dumps(line, JSON_COMPACT);
    json_decref(line);
    if (!text)
        return OUT_OF_MEMORY();
    const size_t length = strlen(text);
    text[length] = '\n';
    const outcome result = write_text(lines, text, length + 1, false);
    free(text);
    return result;
}

bool sink_broken(const sink *lines) {
    return lines->broken != NULL;
}

const char *sink_text(sink *lines, size_t *bytes) {
    fflush(lines->copy);
    *bytes = lines->bytes;
    return lines->text;
}

static outcome take_lines(void *lines, const char *text, size_t bytes) {
    return write_text(lines, text, bytes, true);
}

outcome sink_merge(sink *lines) {
    size_t bytes = 0;
    const char *own = sink_text(lines, &bytes);
    TRY(job_agree(job_collect(own, bytes, take_lines, lines)));
    for (destination *file = lines->files; file < lines->files + lines->file_count; file++)
        if (!job_speaks() && file->merges && file->descriptor >= 0)
            unlink(file->path);
    return OUTCOME_OK;
}
